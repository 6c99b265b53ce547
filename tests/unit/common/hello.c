#include <sys/socket.h>

#include "common/auth/hello.h"
#include "common/slurm/step.h"
#include "common/stream/line.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "tests/unit/unit.h"

#define ONE "0123456789abcdef0123456789abcdef"
#define OTHER "ffffffffffffffff0000000000000000"

static const struct hello example = {
	.job = 12,
	.purpose = { PURPOSE_STEP, 3 },
	.client_nonce = { ONE },
	.server_nonce = { OTHER },
	.client_end = { "192.0.2.1:40000" },
	.server_end = { "192.0.2.2:52001" },
};

static const struct {
	const char *line;
	enum hello_side side;
	struct purpose purpose;
} good[] = {
	{ "devssh-1 " ONE, HELLO_SERVER, { .kind = PURPOSE_SSH } },
	{ "devssh-1 " ONE " ssh", HELLO_CLIENT, { .kind = PURPOSE_SSH } },
	{ "devssh-1 " ONE " host", HELLO_CLIENT, { .kind = PURPOSE_HOST } },
	{ "devssh-1 " ONE " step=7", HELLO_CLIENT, { PURPOSE_STEP, .step = 7 } },
	{ "devssh-1 " ONE " step=batch", HELLO_CLIENT, { PURPOSE_STEP, .step = STEP_BATCH } },
	{ "devssh-1 " ONE " check", HELLO_CLIENT, { .question = QUESTION_CHECK } },
	{ "devssh-1 " ONE " check,host",
	  HELLO_CLIENT,
	  { PURPOSE_HOST, .question = QUESTION_CHECK } },
	{ "devssh-1 " ONE " check,step=7",
	  HELLO_CLIENT,
	  { PURPOSE_STEP, 7, .question = QUESTION_CHECK } },
	{ "devssh-1 " ONE " log", HELLO_CLIENT, { .question = QUESTION_LOG } },
	{ "devssh-1 " ONE " container", HELLO_CLIENT, { .needs_container = true } },
	{ "devssh-1 " ONE " container,step=7",
	  HELLO_CLIENT,
	  { PURPOSE_STEP, 7, .needs_container = true } },
	{ "devssh-1 " ONE " ready", HELLO_CLIENT, { .question = QUESTION_READY } },
	{ "devssh-1 " ONE " ready,container",
	  HELLO_CLIENT,
	  { .question = QUESTION_READY, .needs_container = true } },
	{ "devssh-1 " ONE " check,container,rank=4294967289,interactive",
	  HELLO_CLIENT,
	  { PURPOSE_RANK, STEP_INTERACTIVE, 4294967289, .question = QUESTION_CHECK,
	    .needs_container = true } },
	{ "devssh-1 " ONE " refusal=65535",
	  HELLO_CLIENT,
	  { .question = QUESTION_REFUSAL, .port = 65535 } },
};

START_TEST(opening_is_read_and_written_alike)
{
	const bool client = good[_i].side == HELLO_CLIENT;
	struct hello hello = { 0 };
	struct error err;

	ck_assert_int_eq(hello_parse_opening(&hello, good[_i].side, good[_i].line, &err), 0);
	ck_assert_str_eq(hello.client_nonce.text, client ? ONE : "");
	ck_assert_str_eq(hello.server_nonce.text, client ? "" : ONE);
	ck_assert_int_eq(hello.purpose.kind, good[_i].purpose.kind);
	ck_assert_uint_eq(hello.purpose.step, good[_i].purpose.step);
	ck_assert_uint_eq(hello.purpose.rank, good[_i].purpose.rank);
	ck_assert_int_eq(hello.purpose.question, good[_i].purpose.question);
	ck_assert_int_eq(hello.purpose.needs_container, good[_i].purpose.needs_container);
	ck_assert_uint_eq(hello.purpose.port, good[_i].purpose.port);

	const struct hello_line written = hello_opening(&hello, good[_i].side);

	ck_assert_str_eq(written.text, good[_i].line);
}
END_TEST

static const struct {
	enum hello_side side;
	const char *line, *cause;
} bad[] = {
	{ HELLO_CLIENT, "devssh-1 " OTHER " container,host", "does not know" },
	{ HELLO_CLIENT, "devssh-1 " OTHER " checkhost", "does not know" },
	{ HELLO_CLIENT, "devssh-1 " OTHER " check,", "does not know" },
	{ HELLO_CLIENT, "devssh-1 " OTHER " check,ssh", "does not know" },
	{ HELLO_CLIENT, "devssh-1 " OTHER " check,ready", "does not know" },
	{ HELLO_CLIENT, "devssh-1 " OTHER " container,check", "does not know" },
	{ HELLO_CLIENT, "devssh-1 " OTHER " ssh,host", "does not know" },
	{ HELLO_CLIENT, "devssh-1 " OTHER " ready,log", "does not know" },
	{ HELLO_CLIENT, "devssh-1 " OTHER " log,host", "does not know" },
	{ HELLO_CLIENT, "devssh-1 " OTHER " rank=1", "does not know" },
	{ HELLO_CLIENT, "devssh-1 " OTHER " refusal=1,container", "does not know" },
	{ HELLO_CLIENT, "devssh-1 " OTHER " refusal=65536", "does not know" },
	{ HELLO_CLIENT, "", "not a devssh-1 hello" },
	{ HELLO_CLIENT, "SSH-2.0-OpenSSH_9.2", "not a devssh-1 hello" },
	{ HELLO_CLIENT, "devssh-1", "not a devssh-1 hello" },
	{ HELLO_CLIENT, "devssh-2 " OTHER " ssh", "not a devssh-1 hello" },
	{ HELLO_CLIENT, "devssh-1  " OTHER " ssh", "not a devssh-1 hello" },
	{ HELLO_CLIENT, "devssh-1 " OTHER "0 ssh", "not a devssh-1 hello" },
	{ HELLO_CLIENT, "devssh-1 0123456789abcdef0123456789abcde ssh", "not a devssh-1 hello" },
	{ HELLO_CLIENT, "devssh-1 0123456789ABCDEF0123456789ABCDEF ssh", "not a devssh-1 hello" },
	{ HELLO_CLIENT, "devssh-1 " OTHER, "does not know" },
	{ HELLO_CLIENT, "devssh-1 " OTHER " ", "does not know" },
	{ HELLO_CLIENT, "devssh-1 " OTHER " sshd", "does not know" },
	{ HELLO_CLIENT, "devssh-1 " OTHER " ssh\r", "does not know" },
	{ HELLO_CLIENT, "devssh-1 " OTHER " ssh host", "does not know" },
	{ HELLO_CLIENT, "devssh-1 " OTHER " step=", "does not know" },
	{ HELLO_CLIENT, "devssh-1 " OTHER " step=-1", "does not know" },
	{ HELLO_SERVER, "devssh-1 " ONE " ssh", "does not know" },
	{ HELLO_SERVER, "refused no", "not a devssh-1 hello" },
};

START_TEST(bad_opening_is_refused_and_changes_nothing)
{
	const struct hello_line before = hello_statement(&example, HELLO_CLIENT);
	struct hello hello = example;
	struct error err;

	ck_assert_int_eq(hello_parse_opening(&hello, bad[_i].side, bad[_i].line, &err), -1);
	ASSERT_CONTAINS(err.text, bad[_i].cause);

	const struct hello_line after = hello_statement(&hello, HELLO_CLIENT);

	ck_assert_str_eq(after.text, before.text);
}
END_TEST

/* Running jobs outlive upgrades, so these may never change. */
static const char *const statements[] = {
	[HELLO_CLIENT] =
		"devssh-1 client 12 " ONE " " OTHER " 192.0.2.1:40000 192.0.2.2:52001 step=3",
	[HELLO_SERVER] =
		"devssh-1 server 12 " ONE " " OTHER " 192.0.2.1:40000 192.0.2.2:52001 step=3",
};

START_TEST(statement_names_side_job_nonces_ends_and_purpose)
{
	const struct hello_line statement = hello_statement(&example, (enum hello_side)_i);

	ck_assert_str_eq(statement.text, statements[_i]);
}
END_TEST

START_TEST(each_hello_has_a_new_nonce)
{
	struct hello first = { 0 };
	struct hello second = { 0 };
	struct error err;

	ck_assert_int_eq(hello_begin(&first, HELLO_CLIENT, -1, &err), 0);
	ck_assert_int_eq(hello_begin(&second, HELLO_CLIENT, -1, &err), 0);
	ck_assert_uint_eq(strspn(first.client_nonce.text, "0123456789abcdef"), 32);
	ck_assert_str_ne(first.client_nonce.text, second.client_nonce.text);
}
END_TEST

START_TEST(long_line_is_cut_to_what_the_peer_reads)
{
	struct hello_line line;
	int ends[2];

	ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
	ck_assert_int_eq(hello_send(ends[0], "%0*d", 2 * HELLO_LINE_MAX, 0), 0);
	ck_assert_int_eq(hello_send(ends[0], "next"), 0);

	ck_assert_int_ge(line_read(ends[1], line.text, sizeof(line.text), NEVER), 0);
	ck_assert_uint_eq(strlen(line.text), HELLO_LINE_MAX - 1);
	ck_assert_int_ge(line_read(ends[1], line.text, sizeof(line.text), NEVER), 0);
	ck_assert_str_eq(line.text, "next");
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, opening_is_read_and_written_alike, good);
	ADD_TABLE(tests, bad_opening_is_refused_and_changes_nothing, bad);
	ADD_TABLE(tests, statement_names_side_job_nonces_ends_and_purpose, statements);
	tcase_add_test(tests, each_hello_has_a_new_nonce);
	tcase_add_test(tests, long_line_is_cut_to_what_the_peer_reads);
}
