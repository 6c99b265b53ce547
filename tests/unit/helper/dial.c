#include <sys/socket.h>

#include "common/auth/dial.h"
#include "common/stream/line.h"
#include "common/util/fd.h"
#include "tests/unit/unit.h"

static const struct cluster cannot_sign[] = {
	{ .uses_munge = false },
	{ .uses_munge = true, .munge_socket = "/dev/null/munge.socket" },
};

START_TEST(hello_goes_unsigned_and_leaves_the_stream_unread)
{
	static const char answer[] =
		"devssh-1 0123456789abcdef0123456789abcdef\nunsigned\nSSH-2.0\n";
	struct hello hello = { .job = 1 };
	struct hello_line line;
	struct error err;
	int ends[2];

	ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);

	AUTO_CLOSE int client = ends[0];
	AUTO_CLOSE int server = ends[1];

	ck_assert_int_eq(fd_write_all(server, answer, strlen(answer)), 0);
	ck_assert_int_eq(dial_greet(client, &hello, &cannot_sign[_i], &err), 0);
	ck_assert_int_eq(line_read(server, line.text, sizeof(line.text), 0), 0);
	ASSERT_CONTAINS(line.text, hello.client_nonce.text);
	ck_assert_int_eq(line_read(server, line.text, sizeof(line.text), 0), 0);
	ck_assert_str_eq(line.text, HELLO_UNSIGNED);
	ck_assert_int_eq(line_read(client, line.text, sizeof(line.text), 0), 0);
	ck_assert_str_eq(line.text, "SSH-2.0");
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, hello_goes_unsigned_and_leaves_the_stream_unread, cannot_sign);
}
