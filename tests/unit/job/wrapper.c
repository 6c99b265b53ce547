#include "spank/job/ranks/wrapper.h"

#include "tests/unit/unit.h"

enum manner { SCRIPT, WAITS, SLEEPS, RUNS };

static const struct {
	enum manner parent;
	uint32_t parents_cpu, childs_cpu;
	bool activates, has_own_session, has_workers;
	bool is_wrapper;
} cases[] = {
	{ SCRIPT, 9000, 0, .is_wrapper = true },
	/* time, or a launcher in Python */
	{ WAITS, 20, 0, .is_wrapper = true },
	/* A training run that calls ffmpeg */
	{ WAITS, 9000, 100, .is_wrapper = false },
	/* pixi, after it has installed its environment */
	{ WAITS, 9000, 100, .activates = true, .is_wrapper = true },
	{ SLEEPS, 9000, 0, .activates = true, .is_wrapper = true },
	/* mpirun */
	{ SLEEPS, 5, 3000, .is_wrapper = true },
	/* A program with a monitor, or with busy data loaders */
	{ SLEEPS, 5, 5, .is_wrapper = false },
	{ SLEEPS, 300, 90000, .is_wrapper = false },
	{ RUNS, 300, 0, .activates = true, .is_wrapper = false },
	/* torch.multiprocessing.spawn */
	{ SLEEPS, 50, 9000, .has_workers = true, .is_wrapper = false },
	{ WAITS, 20, 0, .has_workers = true, .is_wrapper = false },
	/* Jupyter, and a kernel of another environment */
	{ SLEEPS, 50, 9000, .activates = true, .has_own_session = true, .is_wrapper = false },
};

START_TEST(wrapper_is_told_from_program)
{
	struct seen_process parent = {
		.process = { .cpu = cases[_i].parents_cpu,
			     .state = cases[_i].parent == RUNS ? 'R' : 'S' },
		.is_script = cases[_i].parent == SCRIPT,
		.waits = cases[_i].parent == WAITS,
		.has_workers = cases[_i].has_workers,
	};
	struct seen_process child = { .process = { .cpu = cases[_i].childs_cpu,
						   .session = cases[_i].has_own_session } };

	list_add(&parent.environment, "PATH=/usr/bin:/bin");
	list_add(&child.environment, "PATH=%s/usr/bin:/bin", cases[_i].activates ? "/venv:" : "");
	ck_assert_int_eq(wrapper_of(&parent, &child), cases[_i].is_wrapper);
	list_free(&parent.environment);
	list_free(&child.environment);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, wrapper_is_told_from_program, cases);
}
