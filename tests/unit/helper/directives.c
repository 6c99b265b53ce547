#include "helper/submit/directives.h"

#include "common/util/memory.h"
#include "tests/unit/unit.h"

static const struct {
	const char *script, *clusters;
} scripts[] = {
	{ "", NULL },
	{ "#!/bin/sh\n#SBATCH --clusters=a,b\ntrue\n", "a,b" },
	{ "#SBATCH --clusters a", "a" },
	{ "#SBATCH --cluster=a", "a" },
	{ "#SBATCH -Ma", "a" },
	{ "\n # why\n#SBATCH -t 5\t-M 'a' # -M b\n", "a" },
	{ "#SBATCH -M a# -M b", "a" },
	{ "#SBATCH -M a\n#SBATCH -M \"b\"\r\n", "b" },
	{ "#SBATCH -M", NULL },
	{ "#SBATCH --comment='x -M a'", NULL },
	{ "#SBATCH --comment=x\\ -Ma \\", NULL },
	{ "#SBATCH --cluster-constraint=a", NULL },
	{ "##SBATCH -M a\n #SBATCH -M a", NULL },
	{ "true\n#SBATCH -M a", NULL },
};

START_TEST(clusters_are_read_as_sbatch_does)
{
	AUTO_FREE char *clusters = directives_clusters(scripts[_i].script);

	ck_assert_pstr_eq(clusters, scripts[_i].clusters);
}
END_TEST

static const struct {
	const char *script, *idle;
} idle_times[] = {
	{ "#!/bin/sh\n#SBATCH --devssh\nsleep 1\n", NULL },
	{ "#SBATCH --devssh-idle=2h", "2h" },
	{ "#SBATCH -t 5 --devssh-id never", "never" },
	{ "##SBATCH --devssh-idle=2h", NULL },
	{ "true\n#SBATCH --devssh-idle=2h", NULL },
	{ "echo --devssh-idle=2h\nsrun true # --devssh-idle=3h", NULL },
	{ "exec /usr/bin/srun -n1 \\\n  --devssh-idle=2h sleep inf", "2h" },
};

START_TEST(idle_time_is_found_where_it_takes_effect)
{
	AUTO_FREE char *idle = directives_idle(idle_times[_i].script);

	ck_assert_pstr_eq(idle, idle_times[_i].idle);
}
END_TEST

static const struct {
	const char *script;
	bool is_in_container;
} idle_places[] = {
	{ "#SBATCH --container-image=a", true },
	{ "#SBATCH --container-name a --devssh-idle=2h", true },
	{ "srun --container-image=a true", false },
	{ "#SBATCH --devssh-idle=2h\nsrun --container-image=a true", false },
	{ "srun --container-image=a --devssh-idle=2h true", true },
};

START_TEST(idle_time_may_be_that_of_a_task_in_a_container)
{
	ck_assert_int_eq(directives_idle_is_in_container(idle_places[_i].script),
			 idle_places[_i].is_in_container);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, idle_time_may_be_that_of_a_task_in_a_container, idle_places);
	ADD_TABLE(tests, idle_time_is_found_where_it_takes_effect, idle_times);
	ADD_TABLE(tests, clusters_are_read_as_sbatch_does, scripts);
}
