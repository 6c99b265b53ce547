#include "helper/connect/node_step.h"

#include "common/site/site.h"
#include "common/slurm/cluster.h"
#include "common/util/clock.h"
#include "common/util/memory.h"
#include "helper/base/words.h"
#include "helper/connect/slurmd_check.h"
#include "spank/ipc/node.h"

int node_step_explain_left_out(struct error *err)
{
	return error_set(
		err,
		"slurmd there is down or hangs; see sinfo for the node's state, and try again");
}

int node_step_start(struct launcher *launcher, const struct node_step *step, struct list *left_out,
		    struct error *err)
{
	struct launcher_request request = step->request;
	AUTO_LIST struct list nodes = { 0 };
	AUTO_LIST struct list argv = { 0 };

	if (site_check_denial(err) < 0)
		return -1;
	cluster_list_nodes(&nodes, request.nodes);
	/* This host's slurm.conf does not have the addresses of another cluster's nodes. */
	if (!request.cluster)
		slurmd_check(&nodes, left_out, request.job, clock_now() + NODE_STEP_START_MS);
	if (nodes.count == 0)
		return node_step_explain_left_out(err);

	AUTO_FREE char *answering = words_join(&nodes, ",");

	list_add(&argv, "%s", NODE_PROGRAM);
	list_add(&argv, "%s", step->verb);
	list_add(&argv, "%u", request.job);
	list_add(&argv, "%s",
		 step->ranks_step == STEP_NONE ? NODE_NUMBERED_STEPS :
						 step_text(step->ranks_step).text);
	list_add(&argv, "--");
	list_add_all(&argv, step->words);
	request.argv = argv.items;
	if (left_out->count > 0)
		request.nodes = answering;
	return launcher_start(launcher, &request, err);
}
