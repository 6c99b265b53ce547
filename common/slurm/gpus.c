#include "gpus.h"

#include <stdio.h>

#include "common/util/text.h"
#include "common/util/variables.h"

bool gpus_are_same(struct gpus one, struct gpus other)
{
	if (one.known || other.known)
		return one.known == other.known && one.devices == other.devices;
	return one.step == other.step && one.local_id == other.local_id;
}

const char *gpus_scan(const char *text, uint64_t *set)
{
	uint32_t first;

	*set = 0;
	for (const char *next; (next = text_scan_number(text, &first));) {
		uint32_t last = first;

		if (*next == '-')
			next = text_scan_number(next + 1, &last);
		if (!next || last < first || last >= GPUS_MAX)
			return NULL;
		*set |= gpus_first(last + 1) & ~gpus_first(first);
		if (*next != ',')
			return next;
		text = next + 1;
	}
	return *set ? NULL : text;
}

struct gpus_text gpus_text(uint64_t set)
{
	struct gpus_text out = { "" };
	size_t used = 0;

	for (; set; set &= set - 1)
		used += (size_t)snprintf(out.text + used, sizeof(out.text) - used, "%s%d",
					 used ? "," : "", __builtin_ctzll(set));
	return out;
}

unsigned int gpus_count(uint64_t set)
{
	return (unsigned int)__builtin_popcountll(set);
}

uint64_t gpus_first(uint64_t count)
{
	return count >= GPUS_MAX ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

static uint64_t lowest(uint64_t set)
{
	return set & ~(set - 1);
}

uint64_t gpus_at(uint64_t set, uint64_t positions)
{
	uint64_t members = 0;

	for (; set; set &= set - 1, positions >>= 1)
		if (positions & 1)
			members |= lowest(set);
	return members;
}

uint64_t gpus_positions(uint64_t set, uint64_t members)
{
	uint64_t positions = 0;

	for (uint64_t position = 1; set; set &= set - 1, position <<= 1)
		if (members & lowest(set))
			positions |= position;
	return positions;
}

static const char *value_of(const struct list *environment, const char *name)
{
	return text_or_empty(variables_get(environment, name));
}

struct gpus_text gpus_label(const struct list *environment)
{
	const char *of_step = value_of(environment, "SLURM_STEP_GPUS");
	struct gpus_text label = { "" };
	uint32_t on_node;
	uint64_t listed;

	if (!text_to_number(value_of(environment, "SLURM_GPUS_ON_NODE"), &on_node) ||
	    !gpus_scan(*of_step ? of_step : value_of(environment, "SLURM_JOB_GPUS"), &listed))
		return label;
	if (gpus_count(listed) >= on_node)
		return gpus_text(listed);
	/* Slurm lists the same for each task that it has bound to some of its step's GPUs. */
	snprintf(label.text, sizeof(label.text), "task %.16s.%.16s",
		 value_of(environment, "SLURM_STEP_ID"), value_of(environment, "SLURM_LOCALID"));
	return label;
}
