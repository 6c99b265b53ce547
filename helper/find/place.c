#include "helper/find/place.h"

#include "common/slurm/cluster.h"
#include "common/slurm/guard.h"
#include "common/slurm/step.h"
#include "common/util/memory.h"
#include "common/util/text.h"

static const char *nodes_of_step(const struct job *job, const struct steps *steps,
				 const struct specifier *specifier, struct error *err)
{
	const char *node = specifier->node;
	const char *nodes = "";

	for (size_t i = 0; i < steps->count; i++)
		if (steps->items[i].id == specifier->purpose.step)
			nodes = steps->items[i].nodes;
	if (*node ? cluster_lists_node(nodes, node) : *nodes != '\0')
		return nodes;
	error_set(err, "step %s of job %s does not run on %.200s; %s%.200s",
		  step_text(specifier->purpose.step).text, job_label(job).text,
		  *node ? node : job->nodes,
		  *nodes ? "leave out --node, or choose from " :
			   "squeue --steps shows those that do",
		  nodes);
	return NULL;
}

int place_choose(struct place *place, const struct job *job, const struct steps *steps,
		 const struct specifier *specifier, const char *preferred, struct error *err)
{
	const char *node = *specifier->node ? specifier->node : preferred;

	if (*specifier->node && !cluster_lists_node(job->nodes, node))
		return error_set(err, "job %s does not run on %.100s; give --node one of %.400s",
				 job_label(job).text, node, job->nodes);

	const char *nodes = specifier->purpose.kind == PURPOSE_STEP ?
				    nodes_of_step(job, steps, specifier, err) :
				    job->nodes;

	if (!nodes)
		return -1;
	*place = (struct place){ .job = job->id,
				 .restart = job->restarts,
				 .het_id = job->het_id,
				 .het_offset = job->het_offset,
				 .booking = job->booking };
	if (*node && cluster_lists_node(nodes, node) ?
		    text_copy(place->node, sizeof(place->node), node) :
		    cluster_first_node(place->node, sizeof(place->node), nodes))
		return 0;
	return error_set(err, "job %s has no node to connect to; see squeue --me",
			 job_label(job).text);
}

bool place_has_attach_step(const struct place *place, struct error *err)
{
	AUTO_STEPS struct steps steps = { 0 };

	if (cluster_load_steps(&steps, place->job, err) < 0) {
		guard_explain(err);
		return false;
	}
	for (size_t i = 0; i < steps.count; i++)
		if (steps.items[i].is_attach &&
		    cluster_lists_node(steps.items[i].nodes, place->node))
			return true;
	error_set(
		err,
		"job %u has no devssh server on %.100s; if one failed to start, a \"devssh:\" line in the job's stderr says why",
		place->job, place->node);
	return false;
}

void place_learn_gres(struct place *place)
{

	AUTO_FREE char *gres = cluster_node_gres(place->job, place->node);

	if (gres)
		text_copy(place->gres, sizeof(place->gres), gres);
}
