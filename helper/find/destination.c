#include "destination.h"

#include "common/slurm/cluster.h"
#include "common/slurm/guard.h"
#include "common/slurm/step.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/words.h"

void destination_add_steps(struct list *words, const struct steps *steps)
{
	for (size_t i = 0; i < steps->count; i++)
		if (!steps->items[i].is_ours && steps->items[i].id != STEP_EXTERN)
			list_add(words, "%s", places_step_word(steps->items[i].id).text);
}

void destination_name_places(struct error *err, const struct job *job, const struct steps *steps)
{
	AUTO_LIST struct list words = { 0 };

	list_add(&words, "%.200s", job->nodes);
	destination_add_steps(&words, steps);

	AUTO_FREE char *all = words_join(&words, ", ");

	error_add_remedy(
		err,
		"the places of job %s are %.350s, host, and rankN for each rank that devssh ps shows",
		job_label(job).text, all);
}

static const char *nodes_of_step(const struct job *job, const struct steps *steps,
				 const struct places *places, struct error *err)
{
	const struct running_step *step = step_find(steps, places->step);
	const char *nodes = step && !step->is_ours ? step->nodes : "";
	const char *node = places->node;

	if (*node ? cluster_lists_node(nodes, node) : *nodes != '\0')
		return nodes;
	error_set(err, "step %s of job %s does not run on %.200s", step_text(places->step).text,
		  job_label(job).text, *node ? node : job->nodes);
	if (*nodes)
		error_add_remedy(err, "leave out --node, or choose from %.200s", nodes);
	else
		destination_name_places(err, job, steps);
	return NULL;
}

int destination_choose(struct destination *destination, const struct job *job,
		       const struct steps *steps, const struct places *places,
		       const char *preferred, struct error *err)
{
	const char *node = *places->node ? places->node : preferred;

	if (*places->node && !cluster_lists_node(job->nodes, node))
		return error_set(err, "job %s does not run on %.100s; give --node one of %.400s",
				 job_label(job).text, node, job->nodes);

	const char *nodes =
		places->step != STEP_NONE ? nodes_of_step(job, steps, places, err) : job->nodes;

	if (!nodes)
		return -1;
	*destination = (struct destination){ .job = job->id, .restart = job->restarts };
	if (*node && cluster_lists_node(nodes, node) ?
		    text_copy(destination->node, sizeof(destination->node), node) :
		    cluster_first_node(destination->node, sizeof(destination->node), nodes))
		return 0;
	return error_set(err, "job %s has no node to connect to; see squeue --me",
			 job_label(job).text);
}

bool destination_has_attach_step(const struct destination *destination, struct error *err)
{
	AUTO_STEPS struct steps steps = { 0 };

	if (cluster_load_steps(&steps, destination->job, err) < 0) {
		guard_explain(err);
		return false;
	}
	for (size_t i = 0; i < steps.count; i++)
		if (steps.items[i].is_attach &&
		    cluster_lists_node(steps.items[i].nodes, destination->node))
			return true;
	error_set(
		err,
		"job %u has no devssh server on %.100s; if one failed to start, a \"devssh:\" line in the job's stderr says why",
		destination->job, destination->node);
	return false;
}
