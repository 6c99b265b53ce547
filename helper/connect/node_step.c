#include "node_step.h"

#include "common/proto/node.h"
#include "common/site/site.h"
#include "common/slurm/step.h"

int node_step_start(struct launcher *launcher, const struct node_step *step, struct error *err)
{
	struct launcher_request request = step->request;
	AUTO_LIST struct list argv = { 0 };

	if (site_check_denial(err) < 0)
		return -1;
	list_add(&argv, "%s", NODE_PROGRAM);
	list_add(&argv, "%s", step->verb);
	list_add(&argv, "%u", request.job);
	list_add(&argv, "%s",
		 step->ranks_step == STEP_NONE ? NODE_NUMBERED_STEPS :
						 step_text(step->ranks_step).text);
	list_add(&argv, "--");
	list_add_all(&argv, step->words);
	request.argv = argv.items;
	return launcher_start(launcher, &request, err);
}
