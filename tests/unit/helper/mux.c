#include "common/stream/mux.h"

#include <sys/socket.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "tests/unit/unit.h"

#define TURNS 100

static struct mux near, far;
static int accepted; /* the outer end of the far side's newest channel */
static bool refuses;

static void make_pair(int pair[2])
{
	ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair), 0);
}

static int accept_channel(void *unused)
{
	int pair[2];

	(void)unused;
	if (refuses)
		return -1;
	make_pair(pair);
	accepted = pair[1];
	return pair[0];
}

static void set_up(void)
{
	int link[2];

	make_pair(link);
	refuses = false;
	near = (struct mux){ .input = link[0], .output = link[0] };
	far = (struct mux){ .input = link[1], .output = link[1], .accept = accept_channel };
}

static void tear_down(void)
{
	mux_free(&near);
	mux_free(&far);
}

static void settle(void)
{
	for (int i = 0; i < TURNS; i++) {
		ck_assert_int_eq(mux_turn(&near, -1, 0), MUX_QUIET);
		ck_assert_int_eq(mux_turn(&far, -1, 0), MUX_QUIET);
	}
}

struct ends {
	int near, far;
};

static struct ends open_channel(void)
{
	int pair[2];

	make_pair(pair);
	mux_open(&near, pair[0]);
	settle();
	return (struct ends){ pair[1], accepted };
}

/* Writes a pattern until nothing more goes. Returns how much did. */
static size_t fill(int fd)
{
	unsigned char data[251 * 256];
	size_t total = 0;

	for (size_t i = 0; i < sizeof(data); i++)
		data[i] = (unsigned char)(i % 251);
	for (ssize_t sent; (sent = write(fd, data + total % 251, sizeof(data) - 251)) > 0; settle())
		total += (size_t)sent;
	return total;
}

/* Reads that pattern to its end. */
static size_t drain(int fd)
{
	unsigned char data[1 << 16];
	size_t total = 0;
	bool intact = true;
	ssize_t got;

	for (; (got = read(fd, data, sizeof(data))) > 0; settle())
		for (ssize_t i = 0; i < got; i++)
			intact &= data[i] == total++ % 251;
	ck_assert(intact);
	ck_assert_int_eq(got, 0);
	return total;
}

static void assert_carries(int from, int to)
{
	char got[8] = "";

	ck_assert_int_eq(write(from, "hello", 5), 5);
	settle();
	ck_assert_int_eq(read(to, got, sizeof(got)), 5);
	ck_assert_str_eq(got, "hello");
}

START_TEST(each_direction_ends_by_itself)
{
	const struct ends ends = open_channel();

	assert_carries(ends.near, ends.far);
	shutdown(ends.near, SHUT_WR);
	settle();
	ck_assert_uint_eq(drain(ends.far), 0);
	assert_carries(ends.far, ends.near);
	close(ends.far);
	settle();
	ck_assert_uint_eq(drain(ends.near), 0);
	ck_assert_uint_eq(near.count + far.count, 0);
}
END_TEST

START_TEST(stalled_channel_holds_up_no_other_and_loses_nothing)
{
	const struct ends stalled = open_channel();
	const struct ends other = open_channel();
	const size_t up = fill(stalled.near);
	const size_t down = fill(stalled.far);

	ck_assert_uint_gt(up, MUX_WINDOW);
	assert_carries(other.near, other.far);
	assert_carries(other.far, other.near);
	shutdown(stalled.near, SHUT_WR);
	shutdown(stalled.far, SHUT_WR);
	ck_assert_uint_eq(drain(stalled.far), up);
	ck_assert_uint_eq(drain(stalled.near), down);
	ck_assert_uint_eq(near.count + far.count, 2);
}
END_TEST

START_TEST(full_channel_goes_once_both_users_have)
{
	const struct ends ends = open_channel();

	fill(ends.near);
	fill(ends.far);
	close(ends.near);
	close(ends.far);
	settle();
	ck_assert_uint_eq(near.count + far.count, 0);
}
END_TEST

START_TEST(refused_channel_ends)
{
	refuses = true;

	const struct ends ends = open_channel();

	ck_assert_uint_eq(drain(ends.near), 0);
	close(ends.near);
	settle();
	ck_assert_uint_eq(near.count + far.count, 0);
}
END_TEST

START_TEST(frame_may_come_byte_by_byte)
{
	static const char frame[] = "D\0\0\0\1\0\0\0\2hi";
	const struct ends ends = open_channel();
	char got[4] = "";

	for (size_t i = 0; i < sizeof(frame) - 1; i++) {
		ck_assert_int_eq(write(near.output, frame + i, 1), 1);
		settle();
	}
	ck_assert_int_eq(read(ends.far, got, sizeof(got)), 2);
	ck_assert_str_eq(got, "hi");
}
END_TEST

static const char bad_frames[][19] = {
	"srun: error",
	"O\0\0\0\1\0\0\0\0",		       /* open already */
	"D\0\0\0\1\0\0\0\0",		       /* empty */
	"D\0\0\0\1\0\0\x80\1",		       /* too long */
	"A\0\0\0\1\0\0\0\1",		       /* more than was sent */
	"E\0\0\0\1\0\0\0\0D\0\0\0\1\0\0\0\1x", /* data after the end */
};

START_TEST(bad_frame_ends_the_link)
{
	open_channel();
	ck_assert_int_eq(fd_write_all(near.output, bad_frames[_i], _i == 5 ? 19 : 9), 0);
	ck_assert_int_eq(mux_turn(&far, -1, 0), MUX_ENDED);
}
END_TEST

START_TEST(data_beyond_the_window_ends_the_link)
{
	static const char frame[9 + MUX_DATA_MAX] = "D\0\0\0\1\0\0\x80\0";
	enum mux_event event = MUX_QUIET;

	open_channel();
	for (int i = 0; i < 10 * TURNS && event == MUX_QUIET; i++) {
		ck_assert_int_eq(fd_write_all(near.output, frame, sizeof(frame)), 0);
		event = mux_turn(&far, -1, 0);
	}
	ck_assert_int_eq(event, MUX_ENDED);
}
END_TEST

START_TEST(caller_and_closed_link_are_reported)
{
	int other[2];

	make_pair(other);
	close(other[1]);
	ck_assert_int_eq(mux_turn(&near, other[0], 0), MUX_CALLED);
	close(far.input);
	ck_assert_int_eq(mux_turn(&near, -1, 0), MUX_ENDED);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_test(tests, each_direction_ends_by_itself);
	tcase_add_test(tests, stalled_channel_holds_up_no_other_and_loses_nothing);
	tcase_add_test(tests, full_channel_goes_once_both_users_have);
	tcase_add_test(tests, refused_channel_ends);
	tcase_add_test(tests, frame_may_come_byte_by_byte);
	ADD_TABLE(tests, bad_frame_ends_the_link, bad_frames);
	tcase_add_test(tests, data_beyond_the_window_ends_the_link);
	tcase_add_test(tests, caller_and_closed_link_are_reported);
}
