#include "helper/find/choice.h"

#include "tests/unit/unit.h"

#define JOB(number, title, stage)                                                                  \
	.id = (number), .name = (title), .phase = (stage), .nodes = "n1", .reason = "Priority"
#define TASK(array, task) .array_id = (array), .array_task = (task)
#define QUEUED_TASKS(array, tasks) TASK(array, JOB_NO_PART), .queued_tasks = (tasks)
#define PART(whole, offset) .het_id = (whole), .het_offset = (offset)

static const struct job queue[] = {
	{ JOB(1, "train", PHASE_ENDED) },
	{ JOB(2, "train", PHASE_RUNNING) },
	{ JOB(3, "train", PHASE_QUEUED) },
	{ JOB(4, "train", PHASE_SUSPENDED) },
	{ JOB(5, "Train", PHASE_QUEUED) },
	{ JOB(6, "Eval", PHASE_RUNNING) },
	{ JOB(7, "eval", PHASE_ENDED) },
	{ JOB(8, "2", PHASE_RUNNING) },
	{ JOB(9, "2024", PHASE_RUNNING) },
	{ JOB(10, "twin", PHASE_RUNNING) },
	{ JOB(11, "twin", PHASE_RUNNING) },
	{ JOB(12, "twin", PHASE_QUEUED) },
	{ JOB(13, "later", PHASE_QUEUED) },
	{ JOB(14, "later", PHASE_QUEUED) },
	{ JOB(15, "done", PHASE_ENDED) },
	{ JOB(16, "done", PHASE_ENDED) },
	{ JOB(17, "Mixed", PHASE_RUNNING) },
	{ JOB(18, "MIXED", PHASE_RUNNING) },
	{ JOB(19, "1", PHASE_RUNNING) },
	{ JOB(20, "sweep", PHASE_QUEUED), QUEUED_TASKS(20, "2,5-7,10-20:5%2") },
	{ JOB(21, "sweep", PHASE_RUNNING), TASK(20, 0) },
	{ JOB(22, "sweep", PHASE_RUNNING), TASK(20, 1) },
	{ JOB(30, "pair", PHASE_RUNNING), TASK(30, 1) },
	{ JOB(31, "pair", PHASE_RUNNING), TASK(30, 0) },
	{ JOB(40, "tail", PHASE_ENDED), TASK(40, 1) },
	{ JOB(41, "tail", PHASE_RUNNING), TASK(40, 0) },
	{ JOB(50, "het", PHASE_RUNNING), PART(50, 0) },
	{ JOB(51, "het", PHASE_RUNNING), PART(50, 1) },
	{ JOB(60, "9_9", PHASE_RUNNING) },
	{ JOB(61, "fresh", PHASE_QUEUED) },
	{ JOB(62, "fresh", PHASE_STARTING) },
	{ JOB(70, "odd", PHASE_QUEUED), QUEUED_TASKS(70, "1-9:0") },
};

static const struct {
	const char *typed;
	enum status status;
	const char *said; /* the label of the chosen job, or part of the message */
} cases[] = {
	{ "train", STATUS_OK, "2" },
	{ "Train", STATUS_OK, "5" },
	{ "TRAIN", STATUS_OK, "2" },
	{ "eval", STATUS_OK, "6" },
	{ "fresh", STATUS_OK, "62" },
	{ "done", STATUS_OK, "16" },
	{ "Mixed", STATUS_OK, "17" },
	{ "2", STATUS_OK, "2" },
	{ "1", STATUS_OK, "1" },
	{ "2024", STATUS_OK, "9" },
	{ "9_9", STATUS_OK, "60" },
	{ "11", STATUS_OK, "11" },
	{ "20_1", STATUS_OK, "20_1" },
	{ "22", STATUS_OK, "20_1" },
	{ "20_2", STATUS_OK, "20_2" },
	{ "20_5", STATUS_OK, "20_5" },
	{ "20_7", STATUS_OK, "20_7" },
	{ "20_15", STATUS_OK, "20_15" },
	{ "30", STATUS_OK, "30_1" },
	{ "40", STATUS_OK, "40_0" },
	{ "40_1", STATUS_OK, "40_1" },
	{ "50", STATUS_OK, "50+0" },
	{ "50+0", STATUS_OK, "50+0" },
	{ "50+1", STATUS_OK, "50+1" },
	{ "51", STATUS_OK, "50+1" },
	{ "twin", STATUS_AMBIGUOUS, "2 jobs: 10 (n1), 11 (n1);" },
	{ "mixed", STATUS_AMBIGUOUS, "17 (n1), 18 (n1);" },
	{ "sweep", STATUS_AMBIGUOUS, "2 jobs: 20_0 (n1), 20_1 (n1);" },
	{ "20", STATUS_AMBIGUOUS, "2 jobs: 20_0 (n1), 20_1 (n1);" },
	{ "het", STATUS_AMBIGUOUS, "50+0 (n1), 50+1 (n1);" },
	{ "later", STATUS_NOT_READY, "all queued: 13 (Priority), 14 (Priority);" },
	{ "trai", STATUS_NO_JOB, "no job named \"trai\"" },
	{ "99", STATUS_NO_JOB, "no job with the id or name \"99\"" },
	{ "0", STATUS_NO_JOB, "no job" },
	{ "2_0", STATUS_NO_JOB, "no job" },
	{ "2+0", STATUS_NO_JOB, "no job" },
	{ "20_3", STATUS_NO_JOB, "no job" },
	{ "20_11", STATUS_NO_JOB, "no job" },
	{ "20_25", STATUS_NO_JOB, "no job" },
	{ "50+2", STATUS_NO_JOB, "no job" },
	{ "70_1", STATUS_NO_JOB, "no job" },
};

static enum status choose(struct job *chosen, const struct jobs *jobs, const char *typed,
			  struct error *err)
{
	struct specifier specifier;

	ck_assert_int_eq(specifier_parse(&specifier, typed, "", err), 0);
	return choice_make(chosen, jobs, &specifier, err);
}

START_TEST(job_is_chosen)
{
	struct job items[COUNT_OF(queue)];
	const struct jobs jobs = { .items = items, .count = COUNT_OF(items) };
	struct job chosen = { 0 };
	struct error err;

	memcpy(items, queue, sizeof(items));
	ck_assert_int_eq(choose(&chosen, &jobs, cases[_i].typed, &err), cases[_i].status);

	const struct job_label label = job_label(&chosen);

	ck_assert_str_eq(label.text, cases[_i].status == STATUS_OK ? cases[_i].said : "0");
	if (cases[_i].status != STATUS_OK)
		ASSERT_CONTAINS(err.text, cases[_i].said);
}
END_TEST

START_TEST(long_list_is_cut_and_keeps_its_remedy)
{
	static struct job items[1000];
	const struct jobs jobs = { .items = items, .count = COUNT_OF(items) };
	struct job chosen;
	struct error err;

	for (uint32_t i = 0; i < COUNT_OF(items); i++)
		items[i] = (struct job){ JOB(1000 + i, "many", PHASE_RUNNING) };
	ck_assert_int_eq(choose(&chosen, &jobs, "many", &err), STATUS_AMBIGUOUS);
	ASSERT_CONTAINS(err.text, "fits 1000 jobs: 1000 (n1), 1001 (n1)");
	ASSERT_CONTAINS(err.text, "1036 (n1) and 963 more; use one of these ids");
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, job_is_chosen, cases);
	tcase_add_test(tests, long_list_is_cut_and_keeps_its_remedy);
}
