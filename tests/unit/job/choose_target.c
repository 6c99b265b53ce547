#include "spank/job/choose_target.h"

#include <unistd.h>

#include "common/util/fd.h"
#include "spank/job/container/evidence.h"
#include "spank/job/container/find.h"
#include "tests/unit/unit.h"

enum { OWN_STEP = 1, CONTAINER_STEP, SECOND_CONTAINER_STEP, HOST_STEP, ABSENT_STEP };

static const struct row {
	size_t containers; /* that a search finds */
	const char *refusal;
	struct purpose purpose;
	uint32_t step;
	enum place_option said;
	bool has_sign, controller_is_silent, may_come;
	bool task_in_container, attach, other_step_on_host;
	bool in_tasks_container, ends_with_target;
} rows[] = {
	{ .step = OWN_STEP },
	{ .other_step_on_host = true, .step = OWN_STEP },
	{ .attach = true, .other_step_on_host = true, .step = HOST_STEP },
	{ .task_in_container = true, .containers = 2, .step = OWN_STEP, .in_tasks_container = true },
	{ .task_in_container = true,
	  .purpose = { .kind = PURPOSE_STEP, .step = OWN_STEP },
	  .step = OWN_STEP,
	  .in_tasks_container = true },
	{ .task_in_container = true, .purpose = { PURPOSE_HOST }, .step = OWN_STEP },
	{ .containers = 1, .step = CONTAINER_STEP, .ends_with_target = true },
	{ .containers = 2, .purpose = { PURPOSE_HOST }, .step = OWN_STEP },
	{ .containers = 2,
	  .refusal = "several containers on gpu07: step 2 (python), step 3 (python);" },
	{ .other_step_on_host = true,
	  .purpose = { .kind = PURPOSE_STEP, .step = HOST_STEP },
	  .step = HOST_STEP,
	  .ends_with_target = true },
	{ .purpose = { .kind = PURPOSE_STEP, .step = ABSENT_STEP },
	  .refusal = "step 5 of job 12 does not run on gpu07",
	  .may_come = true },
	{ .attach = true,
	  .purpose = { .kind = PURPOSE_STEP, .step = OWN_STEP },
	  .refusal = "step 1 of job 12 does not run on gpu07",
	  .may_come = true },
	{ .has_sign = true,
	  .refusal = "job 12 uses a container (a sign), but none",
	  .may_come = true },
	{ .has_sign = true, .containers = 1, .step = CONTAINER_STEP, .ends_with_target = true },
	{ .has_sign = true, .purpose = { PURPOSE_HOST }, .step = OWN_STEP },
	{ .has_sign = true,
	  .purpose = { .kind = PURPOSE_STEP, .step = OWN_STEP },
	  .step = OWN_STEP },
	{ .has_sign = true, .said = SAID_HOST, .containers = 1, .step = OWN_STEP },
	{ .said = SAID_HOST, .task_in_container = true, .step = OWN_STEP },
	{ .said = SAID_HOST,
	  .purpose = { .needs_container = true },
	  .task_in_container = true,
	  .step = OWN_STEP,
	  .in_tasks_container = true },
	{ .purpose = { .needs_container = true },
	  .refusal = "job 12 has no container on gpu07",
	  .may_come = true },
	{ .purpose = { .kind = PURPOSE_STEP, .step = OWN_STEP, .needs_container = true },
	  .refusal = "step 1 of job 12 has no container",
	  .may_come = true },
	{ .controller_is_silent = true, .refusal = "controller has not told", .may_come = true },
	{ .controller_is_silent = true,
	  .containers = 1,
	  .step = CONTAINER_STEP,
	  .ends_with_target = true },
};
static const struct row *row;

static struct job_process process_in(uint32_t step)
{
	return (struct job_process){ .process = { .pid = getpid(), .name = "python" },
				     .step = step };
}

struct found find_containers(const struct job_context *job, struct purpose purpose)
{
	struct found found = { .containers = { process_in(CONTAINER_STEP),
					       process_in(SECOND_CONTAINER_STEP) },
			       .count = row->containers };

	(void)job;
	(void)purpose;
	if (row->other_step_on_host)
		found.on_host = process_in(HOST_STEP);
	return found;
}

struct evidence evidence_so_far(const struct job_context *job)
{
	struct evidence evidence = { row->said, "a sign", !row->controller_is_silent };

	(void)job;
	if (!row->has_sign)
		*evidence.reason = '\0';
	return evidence;
}

struct evidence evidence_gather(const struct job_context *job)
{
	return evidence_so_far(job);
}

void evidence_add_container(const struct job_context *job)
{
	(void)job;
}

void evidence_add_variable(const struct job_context *job, struct sign variable)
{
	(void)job;
	(void)variable;
}

START_TEST(session_lands_where_it_should_or_is_refused)
{
	struct job_context job = { .id = 12, .step = OWN_STEP, .node = "gpu07" };
	struct target target;

	row = &rows[_i];
	job.attach = row->attach;
	job.environment = fd_from_bytes("", 0);
	target_init(&job.task.target);
	job.task.target.facts.in_container = row->task_in_container;
	choose_target(&target, &job, row->purpose, 0);
	ck_assert_int_eq(target.facts.may_come, row->may_come);
	if (row->refusal) {
		ASSERT_CONTAINS(target.facts.refusal.text, row->refusal);
		return;
	}
	ck_assert_str_eq(target.facts.refusal.text, "");
	ck_assert_uint_eq(target.facts.step, row->step);
	ck_assert_int_eq(target.facts.in_container, row->in_tasks_container);
	ck_assert_int_eq(target.facts.ends_with_it, row->ends_with_target);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, session_lands_where_it_should_or_is_refused, rows);
}
