#include "helper/find/places.h"

#include "tests/unit/unit.h"

static char *names[] = { "gpu07", "GPU08", "n1", "n1.ib", "batch" };
static const struct list nodes = { names, COUNT_OF(names) };

static const struct {
	const char *text, *node, *purpose;
} good[] = {
	{ "gpu07", "gpu07", "ssh" },
	{ "gpu08", "GPU08", "ssh" },
	{ "n1.ib.host", "n1.ib", "host" },
	{ "HOST.n1", "n1", "host" },
	{ "step2", "", "step=2" },
	{ "interactive", "", "step=interactive" },
	{ "rank5.step0", "", "rank=5,0" },
	{ "rank5.host", "", "host" },
	{ "n1.n1", "n1", "ssh" },
	{ "Container", "", "container" },
	{ "step2.container.n1", "n1", "container,step=2" },
};

static const struct {
	const char *text;
	enum status status;
} bad[] = {
	{ "", STATUS_NO_JOB },
	{ "gpu0", STATUS_NO_JOB },
	{ "gpu07.", STATUS_NO_JOB },
	{ "rank", STATUS_NO_JOB },
	{ "rank-1", STATUS_NO_JOB },
	{ "rank1x", STATUS_NO_JOB },
	{ "rank4294967295", STATUS_NO_JOB },
	{ "step4294967291", STATUS_NO_JOB },
	{ "hosts", STATUS_NO_JOB },
	{ "2", STATUS_NO_JOB },
	{ "batch", STATUS_AMBIGUOUS },
	{ "gpu07.n1", STATUS_AMBIGUOUS },
	{ "host.container", STATUS_AMBIGUOUS },
	{ "rank1.rank2", STATUS_AMBIGUOUS },
};

START_TEST(places_are_read)
{
	struct places places = PLACES_NONE;
	struct purpose again;
	struct error err;

	ck_assert_int_eq(places_parse(&places, good[_i].text, &nodes, &err), STATUS_OK);
	ck_assert_str_eq(places.node, good[_i].node);
	ck_assert(purpose_parse(&again, good[_i].purpose));

	const struct purpose purpose = places_purpose(&places);

	ck_assert(purpose.kind == again.kind && purpose.step == again.step &&
		  purpose.rank == again.rank && purpose.needs_container == again.needs_container);
}
END_TEST

START_TEST(nothing_is_guessed)
{
	struct places places = PLACES_NONE;
	struct error err;

	ck_assert_int_eq(places_parse(&places, bad[_i].text, &nodes, &err), bad[_i].status);
	ck_assert(!*places.node && places.rank == RANK_NONE);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, places_are_read, good);
	ADD_TABLE(tests, nothing_is_guessed, bad);
}
