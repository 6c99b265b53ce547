#include "binding.h"

#include <stdlib.h>
#include <string.h>

#include "common/slurm/step.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "visible.h"

#define NOT_KNOWN 0 /* as positions: Slurm binds every task to at least one GPU */

/* A variable that is not set lists none. */
static bool set_in(uint64_t *set, const struct list *environment, const char *name)
{
	const char *text = variables_get(environment, name);
	const char *end = gpus_scan(text ? text : "", set);

	return end && !*end;
}

/* The entry for a task in a list such as 1*2,0x3, which starts again when it runs out. */
static bool entry_for(uint64_t *entry, const char *list, uint64_t local_id)
{
	for (const char *next = list;;) {
		char *end;
		uint32_t repeats = 1;

		*entry = strtoull(next, &end, 0);
		if (end == next)
			return false;
		next = *end == '*' ? text_scan_number(end + 1, &repeats) : end;
		if (!next || repeats == 0)
			return false;
		if (local_id < repeats)
			return true;
		local_id -= repeats;
		next = *next == ',' ? next + 1 : list;
	}
}

/* Later releases leave "_gpu" out of the rule's name. */
static const char *after_rule(const char *text, const char *name)
{
	const char *rest = text_after(text, name);

	if (!rest)
		return NULL;
	return *rest == ':' ? rest + 1 : text_after(rest, "_gpu:");
}

static uint64_t one_position(uint64_t position)
{
	return position < GPUS_MAX ? (uint64_t)1 << position : NOT_KNOWN;
}

/* Where the task's GPUs stand among those of its step. */
static uint64_t positions_by_rule(const struct binding_facts *facts, uint64_t local_id,
				  uint32_t on_node)
{
	const char *binding = variables_get(facts->environment, "SLURMD_TRES_BIND");
	const char *rule = binding ? strstr(binding, "gpu:") : NULL;
	const char *value;
	uint32_t count;
	uint64_t entry;

	if (!rule)
		return NOT_KNOWN;
	rule += strlen("gpu:");
	if (text_after(rule, "verbose,"))
		rule += strlen("verbose,");
	if ((value = after_rule(rule, "map")) && entry_for(&entry, value, local_id))
		return one_position(entry);
	if ((value = after_rule(rule, "mask")) && entry_for(&entry, value, local_id))
		return entry;
	if ((value = after_rule(rule, "per_task")) && text_scan_number(value, &count) &&
	    !(facts->has_topology && facts->per_task_follows_cpus))
		return gpus_first((local_id + 1) * count) & ~gpus_first(local_id * count);
	/* Releases differ in where surplus tasks go, unless each task has a GPU to itself. */
	if ((value = after_rule(rule, "single")) && text_scan_number(value, &count) &&
	    !facts->has_topology && count > 0)
		return one_position(count == 1 ? local_id % on_node : local_id / count);
	return NOT_KNOWN;
}

/* As many of the step's GPUs as are certain, from its lowest up. */
static uint64_t start_of_step(const struct binding_facts *facts, uint64_t first, uint32_t on_node)
{
	const uint64_t of_job = facts->of_job.devices;
	const uint64_t later = of_job & ~gpus_first(GPUS_MAX - (uint64_t)__builtin_clzll(first));
	const uint32_t missing = on_node - gpus_count(first);

	if (gpus_count(of_job) == on_node)
		return of_job;
	/* Slurm takes the lowest free GPUs. Only two earlier steps can leave a gap among those. */
	if (gpus_count(later) == missing || (facts->step <= 1 && !facts->has_topology))
		return first | gpus_at(later, gpus_first(missing));
	return first;
}

unsigned int binding_count(const struct list *environment)
{
	uint64_t listed;

	return set_in(&listed, environment, "SLURM_STEP_GPUS") ? gpus_count(listed) : 0;
}

struct gpus binding_gpus(const struct binding_facts *facts)
{
	const struct list *environment = facts->environment;
	const bool has_all = step_is_named(facts->step);
	const uint32_t on_node = variables_number(environment, "SLURM_GPUS_ON_NODE", 0);
	struct gpus gpus = { .step = facts->step,
			     .local_id = variables_number(environment, "SLURM_LOCALID", 0) };
	uint64_t listed;

	if (!set_in(&listed, environment, has_all ? "SLURM_JOB_GPUS" : "SLURM_STEP_GPUS"))
		return gpus;
	if (has_all || listed == 0 || gpus_count(listed) >= on_node) {
		gpus.devices = listed;
		gpus.known = true;
		return gpus;
	}

	/* Under --gres-flags=allow-task-sharing it can open them all, and its variables choose. */
	const uint64_t positions = visible_is_within(environment, gpus_count(listed)) ?
					   positions_by_rule(facts, gpus.local_id, on_node) :
					   UINT64_MAX;
	const uint64_t valid = positions & gpus_first(on_node);
	const uint64_t devices = gpus_at(start_of_step(facts, listed, on_node), valid);

	gpus.known = valid != NOT_KNOWN && gpus_count(devices) == gpus_count(valid);
	gpus.devices = gpus.known ? devices : 0;
	return gpus;
}
