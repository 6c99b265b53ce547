#include "common/slurm/comment_tag.h"

#include "common/slurm/step.h"
#include "common/util/memory.h"
#include "tests/unit/unit.h"

#define TAG "devssh=gpu07:52001,job=12,restart=0,step=batch"
#define OF_JOB ",job=1,restart=0,step=0"
#define OLD_TAG "devssh=gpu01:52999,job=12,restart=0,step=3"

static const struct comment_tag ours = {
	.node = "gpu07",
	.port = 52001,
	.job = 12,
	.step = STEP_BATCH,
};

static void assert_same(const struct comment_tag *got, const struct comment_tag *expected)
{
	ck_assert_str_eq(got->node, expected->node);
	ck_assert_str_eq(got->address, expected->address);
	ck_assert_uint_eq(got->port, expected->port);
	ck_assert_int_eq(got->starting, expected->starting);
	ck_assert_uint_eq(got->job, expected->job);
	ck_assert_uint_eq(got->restart, expected->restart);
	ck_assert_uint_eq(got->step, expected->step);
}

static const struct {
	const char *word;
	struct comment_tag tag;
} good_words[] = {
	{ TAG, { "gpu07", "", 52001, false, 12, 0, STEP_BATCH, .earlier.port = 0 } },
	{ "devssh=a-1.b_c:65535,step=4,restart=2,job=4294967295",
	  { "a-1.b_c", "", 65535, false, UINT32_MAX, 2, 4, .earlier.port = 0 } },
	{ "devssh=n:22,job=1,restart=2,step=3,addr=2001:db8::1,state=starting",
	  { "n", "2001:db8::1", 22, true, 1, 2, 3, .earlier.port = 0 } },
	{ "devssh=n:22,new=a=b,job=1,restart=2,step=3,state=new,empty=",
	  { "n", "", 22, false, 1, 2, 3, .earlier.port = 0 } },
};

START_TEST(tag_is_read_and_unknown_keys_are_skipped)
{
	const char *word = good_words[_i].word;
	struct comment_tag tag;

	ck_assert(comment_tag_parse(&tag, word, strlen(word)));
	assert_same(&tag, &good_words[_i].tag);
}
END_TEST

static const char *const bad_words[] = {
	"",
	"devssh",
	"devssh=n:22",
	"devssh=n:22,job=1,restart=0",
	"devssh=n:22,job=1,step=0",
	"devssh=n:22,restart=0,step=0",
	"devssh=" OF_JOB,
	"devssh=n" OF_JOB,
	"devssh=n:" OF_JOB,
	"devssh=:22" OF_JOB,
	"devssh=n:0" OF_JOB,
	"devssh=n:65536" OF_JOB,
	"devssh=n:+22" OF_JOB,
	"devssh=n:22x" OF_JOB,
	"Devssh=n:22" OF_JOB,
	"xdevssh=n:22" OF_JOB,
	"devssh=-e:22" OF_JOB,
	"devssh=$(id):22" OF_JOB,
	"devssh=a;b:22" OF_JOB,
	"devssh=n\x1b:22" OF_JOB,
	"devssh=n:22" OF_JOB ",",
	"devssh=n:22" OF_JOB ",job",
	"devssh=n:22" OF_JOB ",job=",
	"devssh=n:22" OF_JOB ",job=-1",
	"devssh=n:22" OF_JOB ",job=4294967296",
	"devssh=n:22" OF_JOB ",restart=x",
	"devssh=n:22" OF_JOB ",step=first",
	"devssh=n:22" OF_JOB ",earlier=1",
	"devssh=n:22" OF_JOB ",earlier=1@n",
	"devssh=n:22" OF_JOB ",earlier=x@n:22",
	"devssh=n:22" OF_JOB ",earlier=1@-n:22",
	"devssh=n:22" OF_JOB ",addr=",
	"devssh=n:22" OF_JOB ",addr=-x",
	"devssh=n:22" OF_JOB ",key=two words",
	"devssh=n:22" OF_JOB "\n",
};

START_TEST(bad_tag_is_refused)
{
	struct comment_tag tag = ours;

	ck_assert(!comment_tag_parse(&tag, bad_words[_i], strlen(bad_words[_i])));
	assert_same(&tag, &ours);
}
END_TEST

/* Each format pads with zeros. */
static const struct {
	const char *format;
	int longest;
} limits[] = {
	{ "devssh=%0*d:22" OF_JOB, sizeof(ours.node) - 1 },
	{ "devssh=n:22" OF_JOB ",addr=%0*d", sizeof(ours.address) - 1 },
	{ "devssh=n:22" OF_JOB ",x=%0*d", COMMENT_MAX - (sizeof("devssh=n:22" OF_JOB ",x=") - 1) },
};

START_TEST(one_byte_past_a_limit_is_refused)
{
	AUTO_FREE char *fits = memory_format(limits[_i].format, limits[_i].longest, 0);
	AUTO_FREE char *too_long = memory_format(limits[_i].format, limits[_i].longest + 1, 0);
	struct comment_tag tag;

	ck_assert(comment_tag_parse(&tag, fits, strlen(fits)));
	ck_assert(!comment_tag_parse(&tag, too_long, strlen(too_long)));
}
END_TEST

/* The port that job 12 has in its first run, or 0 for none. */
static const struct {
	const char *comment;
	uint16_t port;
} searches[] = {
	{ TAG, 52001 },
	{ "  before\t" TAG "\nafter", 52001 },
	{ OLD_TAG " " TAG, 52001 },
	{ TAG " devssh=n:9,job=13,restart=0,step=0", 52001 },
	{ TAG " devssh=broken", 52001 },
	{ "", 0 },
	{ " \n", 0 },
	{ "x" TAG, 0 },
	{ "devssh=n:9", 0 },
	{ "devssh=n:9,job=12,restart=0", 0 },
	{ "devssh=n:9,job=120,restart=0,step=0", 0 },
	{ "devssh=n:9,job=12,restart=1,step=0", 0 },
};

START_TEST(only_this_run_of_this_job_is_believed)
{
	struct comment_tag tag = { 0 };

	ck_assert_int_eq(comment_tag_find(&tag, searches[_i].comment, 12, 0),
			 searches[_i].port != 0);
	ck_assert_uint_eq(tag.port, searches[_i].port);
}
END_TEST

static const char *const users_texts[] = {
	"mine",
	"two  spaces",
	" leading",
	"trailing ",
	" ",
	"tab\t",
	"line\nline\r\n",
	"\"quotes\" 'and' $(more) %s %n \\",
	"caf\xc3\xa9 \xff\xfe \x1b[2J",
	"{\"run\": 4, \"a\": [1]}",
	"devssh=",
	"about devssh=on",
	"my-devssh=n:22",
};

START_TEST(users_text_is_kept_byte_for_byte)
{
	AUTO_FREE char *expected = memory_format("%s " TAG, users_texts[_i]);
	AUTO_FREE char *once = comment_tag_replace(users_texts[_i], &ours);
	AUTO_FREE char *twice = comment_tag_replace(once, &ours);
	AUTO_FREE char *removed = comment_tag_replace(twice, NULL);

	ck_assert_str_eq(once, expected);
	ck_assert_str_eq(twice, expected);
	ck_assert_str_eq(removed, users_texts[_i]);
}
END_TEST

static const struct {
	const char *before, *after;
} replacements[] = {
	{ "", TAG },
	{ OLD_TAG, TAG },
	{ "a " OLD_TAG, "a " TAG },
	{ OLD_TAG " b", "b " TAG },
	{ "a " OLD_TAG " b", "a b " TAG },
	{ "a " OLD_TAG "\nb", "a\nb " TAG },
	{ OLD_TAG " " OLD_TAG, TAG },
	{ "a devssh=n:9,job=7,restart=1,step=0 devssh=n:9", "a devssh=n:9 " TAG },
};

START_TEST(new_tag_replaces_every_old_one)
{
	AUTO_FREE char *comment = comment_tag_replace(replacements[_i].before, &ours);

	ck_assert_str_eq(comment, replacements[_i].after);
}
END_TEST

START_TEST(what_is_written_is_read_back)
{
	const struct comment_tag written = { "n", "192.0.2.1", 65535, true,
					     9,	  8,	       7,     .earlier.port = 0 };
	AUTO_FREE char *comment = comment_tag_replace("text", &written);
	struct comment_tag found;

	ck_assert(comment_tag_find(&found, comment, 9, 8));
	assert_same(&found, &written);
}
END_TEST

START_TEST(what_is_known_of_the_job_outlasts_the_server_that_wrote_it)
{
	static const char word[] = "devssh=n:1,job=12,restart=0,step=4,earlier=batch@m:2,seen=1700"
				   ",place=host,container=yes";
	struct comment_tag tag;

	ck_assert(comment_tag_parse(&tag, word, strlen(word)));
	ck_assert(comment_tag_fall_back(&tag));

	AUTO_FREE char *written = comment_tag_replace("", &tag);

	ck_assert_str_eq(
		written,
		"devssh=m:2,job=12,restart=0,step=batch,seen=1700,place=host,container=yes");
}
END_TEST

START_TEST(earlier_server_is_kept_and_fallen_back_on)
{
	static const char word[] = "devssh=n:1,job=12,restart=0,step=4,earlier=batch@gpu07:52001";
	struct comment_tag tag;

	ck_assert(comment_tag_parse(&tag, word, strlen(word)));

	AUTO_FREE char *written = comment_tag_replace("", &tag);

	ck_assert_str_eq(written, word);
	ck_assert(comment_tag_fall_back(&tag));
	assert_same(&tag, &ours);
	ck_assert(!comment_tag_fall_back(&tag));
	assert_same(&tag, &ours);
}
END_TEST

/* Step 2 runs, and so does step 4 of another job. */
static const struct {
	const char *tag;
	uint32_t except;
	uint16_t port; /* of the live server; 0 for none */
} lives[] = {
	{ "devssh=n:1,job=12,restart=0,step=batch", STEP_NONE, 1 },
	{ "devssh=n:1,job=12,restart=0,step=batch", STEP_BATCH, 0 },
	{ "devssh=n:1,job=12,restart=0,step=2,earlier=batch@n:2", STEP_NONE, 1 },
	{ "devssh=n:1,job=12,restart=0,step=2,earlier=batch@n:2", 2, 2 },
	{ "devssh=n:1,job=12,restart=0,step=4", STEP_NONE, 0 },
	{ "devssh=n:1,job=12,restart=0,step=4,earlier=2@n:2", STEP_NONE, 2 },
	{ "devssh=n:1,job=12,restart=0,step=4,earlier=2@n:2", 2, 0 },
	{ "devssh=n:1,job=12,restart=0,step=4,earlier=1@n:2", STEP_NONE, 0 },
};

START_TEST(live_server_is_the_newest_whose_step_runs)
{
	struct running_step running[] = { { .job = 12, .id = 2 }, { .job = 13, .id = 4 } };
	const struct steps steps = { running, COUNT_OF(running) };
	struct comment_tag tag;

	ck_assert(comment_tag_parse(&tag, lives[_i].tag, strlen(lives[_i].tag)));

	const bool live = comment_tag_keep_live(&tag, &steps, lives[_i].except);

	ck_assert_uint_eq(live ? tag.port : 0, lives[_i].port);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, live_server_is_the_newest_whose_step_runs, lives);
	ADD_TABLE(tests, tag_is_read_and_unknown_keys_are_skipped, good_words);
	ADD_TABLE(tests, bad_tag_is_refused, bad_words);
	ADD_TABLE(tests, one_byte_past_a_limit_is_refused, limits);
	ADD_TABLE(tests, only_this_run_of_this_job_is_believed, searches);
	ADD_TABLE(tests, users_text_is_kept_byte_for_byte, users_texts);
	ADD_TABLE(tests, new_tag_replaces_every_old_one, replacements);
	tcase_add_test(tests, earlier_server_is_kept_and_fallen_back_on);
	tcase_add_test(tests, what_is_known_of_the_job_outlasts_the_server_that_wrote_it);
	tcase_add_test(tests, what_is_written_is_read_back);
}
