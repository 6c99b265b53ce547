#include "launch.h"

#include <unistd.h>

#include "common/proto/launch.h"
#include "common/slurm/step.h"
#include "common/util/fd.h"
#include "common/util/list.h"
#include "task_end.h"
#include "task_hold.h"

static void describe_task(struct list *argv, spank_t spank, const struct request *request)
{
	uint32_t job = 0;
	uint32_t step = 0;
	uint32_t task = 0;
	char node[256] = "";

	spank_get_item(spank, S_JOB_ID, &job);
	spank_get_item(spank, S_JOB_STEPID, &step);
	spank_get_item(spank, S_TASK_GLOBAL_ID, &task);
	spank_getenv(spank, "SLURMD_NODENAME", node, sizeof(node));
	list_add(argv, "--job=%u", job);
	if (step == STEP_BATCH || step == STEP_INTERACTIVE)
		list_add(argv, "--step=%s", step == STEP_BATCH ? "batch" : "interactive");
	else
		list_add(argv, "--step=%u", step);
	list_add(argv, "--node=%s", node);
	if (request->values[OPTION_HOLD]) {
		list_add(argv, "--holder=%d", getppid());
		list_add(argv, "--task=%u", task);
	}
	if (request->inherited)
		list_add(argv, "--inherited");
	request_add_arguments(argv);
}

int launch_server(spank_t spank, const struct request *request, int setting_count, char **settings,
		  struct error *err)
{
	AUTO_CLOSE int hold = request->values[OPTION_HOLD] ? task_hold_failed(spank, err) : -1;
	AUTO_LIST struct list arguments = { 0 };
	char **variables = NULL;

	if (request->values[OPTION_HOLD] && hold < 0)
		return -1;
	describe_task(&arguments, spank, request);
	list_add(&arguments, "--");
	for (int i = 0; i < setting_count; i++)
		list_add(&arguments, "%s", settings[i]);
	spank_get_item(spank, S_JOB_ENV, &variables);

	const struct launch launch = { arguments.items, variables, false, hold, task_end_socket() };

	return launch_run(&launch, &(int){ -1 }, err);
}
