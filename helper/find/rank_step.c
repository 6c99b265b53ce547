#include "rank_step.h"

#include "common/slurm/guard.h"
#include "common/util/memory.h"

static int load(struct jobs *jobs, struct steps *steps, const struct outcome *found,
		struct error *err)
{
	if (cluster_load_job(jobs, found->destination.job, err) < 0 ||
	    cluster_load_steps(steps, found->destination.job, err) < 0)
		return guard_explain(err);
	return jobs->count > 0 ? 0 : error_set(err, "job %s has ended", found->label.text);
}

/* Returns how many steps fit, and one of them. */
static size_t find_steps(const struct running_step **chosen, const struct steps *steps,
			 uint32_t wanted)
{
	size_t count = 0;

	for (size_t i = 0; i < steps->count; i++) {
		const struct running_step *step = &steps->items[i];

		if (wanted == STEP_NONE ? !step_is_named(step->id) && !step->is_ours :
					  step->id == wanted) {
			*chosen = step;
			count++;
		}
	}
	return count;
}

static bool find_script(const struct running_step **script, const struct steps *steps)
{
	return find_steps(script, steps, STEP_BATCH) || find_steps(script, steps, STEP_INTERACTIVE);
}

static size_t find_rank_steps(const struct running_step **chosen, const struct steps *steps,
			      uint32_t wanted)
{
	const size_t count = find_steps(chosen, steps, wanted);

	if (count > 0 || wanted != STEP_NONE)
		return count;
	return find_script(chosen, steps);
}

enum status rank_step_choose(struct rank_step *step, const struct outcome *found,
			     enum rank_step_need need, struct error *err)
{
	const struct places *places = &found->places;
	const struct running_step *chosen = NULL;
	AUTO_JOBS struct jobs jobs = { 0 };
	AUTO_STEPS struct steps steps = { 0 };

	if (load(&jobs, &steps, found, err) < 0)
		return STATUS_FAILED;

	const size_t count = find_rank_steps(&chosen, &steps, places->step);

	if (count == 0 && need != NEEDS_NO_STEP) {
		error_set(err, "job %s runs no step, so it has no ranks", found->label.text);
		error_add_remedy(err, "start one with srun");
		return STATUS_NOT_READY;
	}
	if (count > 1 && need == NEEDS_ONE_STEP) {
		error_set(err, "job %s runs %zu steps, so name one, as in %s.%s", found->label.text,
			  count, found->label.text, places_step_word(chosen->id).text);
		destination_name_places(err, jobs.items, &steps);
		return STATUS_AMBIGUOUS;
	}

	const bool is_narrow = count == 1 && (need != NEEDS_NO_STEP || places->step != STEP_NONE);
	const struct running_step *script = NULL;

	step->id = count == 1 && step_is_named(chosen->id) ? chosen->id : places->step;
	step->nodes = memory_format("%s", *places->node ? places->node :
					  is_narrow	? chosen->nodes :
							  jobs.items->nodes);
	/* mpirun starts the ranks of the script's node itself, and a step for the other nodes. */
	if (step->id == STEP_NONE && !*places->node && find_script(&script, &steps) &&
	    !cluster_lists_node(step->nodes, script->nodes))
		memory_append(&step->nodes, ",%s", script->nodes);
	return STATUS_OK;
}

int rank_step_summarize(struct rank_step_summary *summary, const struct outcome *found,
			struct error *err)
{
	const struct running_step *chosen = NULL;
	AUTO_STEPS struct steps steps = { 0 };

	if (cluster_load_steps(&steps, found->destination.job, err) < 0)
		return guard_explain(err);
	*summary = (struct rank_step_summary){
		.count = find_steps(&chosen, &steps, found->places.step), .id = STEP_NONE
	};
	if (!chosen)
		return 0;
	summary->id = chosen->id;
	summary->tasks = chosen->tasks;
	cluster_first_node(summary->first_node, sizeof(summary->first_node), chosen->nodes);
	summary->is_on_destination = cluster_lists_node(chosen->nodes, found->destination.node);
	return 0;
}

int rank_step_add_places(struct list *places, const struct outcome *found, struct error *err)
{
	AUTO_JOBS struct jobs jobs = { 0 };
	AUTO_STEPS struct steps steps = { 0 };

	if (load(&jobs, &steps, found, err) < 0)
		return -1;
	cluster_list_nodes(places, jobs.items->nodes);
	destination_add_steps(places, &steps);
	list_add(places, "host");
	return 0;
}
