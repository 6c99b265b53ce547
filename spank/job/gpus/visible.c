#include "visible.h"

#include <string.h>

#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"

enum { CUDA, ROCR };

static const char *const names[] = { [CUDA] = "CUDA_VISIBLE_DEVICES",
				     [ROCR] = "ROCR_VISIBLE_DEVICES",
				     "GPU_DEVICE_ORDINAL",
				     "ZE_AFFINITY_MASK" };

/* Returns the new value, for the caller to free; or NULL if there is none. */
static char *translate(const char *value, struct gpus its, struct gpus ours)
{
	const uint64_t its_visible = its.devices & ~its.hidden;
	const uint64_t our_visible = ours.devices & ~its.hidden;
	const struct gpus_text all = gpus_text(gpus_first(gpus_count(its_visible)));
	AUTO_FREE char *entries = memory_format("%s", value ? value : all.text);
	AUTO_FREE char *result = memory_format("%s", "");

	if (!value && !its.known)
		return NULL;
	for (char *rest = *entries ? entries : NULL; rest;) {
		const char *entry = strsep(&rest, ",");
		uint32_t number;
		const char *tile = text_scan_number(entry + strspn(entry, " "), &number);
		struct gpus_text position = { "" };

		/* What is no number, such as a UUID, means the same everywhere. */
		if (tile) {
			if (!its.known || !ours.known)
				return NULL;
			/* As for CUDA, a number that is too high ends the list. */
			if (number >= gpus_count(its_visible))
				break;

			const uint64_t device = gpus_at(its_visible, (uint64_t)1 << number);

			if (!(device & our_visible))
				return NULL;
			position = gpus_text(gpus_positions(our_visible, device));
		}
		memory_append(&result, "%s%s%s", *result ? "," : "", position.text,
			      tile ? tile : entry);
	}
	return memory_format("%s", result);
}

bool visible_translate(struct list *environment, struct gpus its, struct gpus ours,
		       enum gpu_maker maker)
{
	const size_t main_name = maker == GPU_MAKER_AMD ? ROCR : CUDA;
	AUTO_FREE char *main_value =
		translate(variables_get(environment, names[main_name]), its, ours);

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *value = variables_get(environment, names[i]);

		if (i != main_name && (!value || maker == GPU_MAKER_AMD))
			continue;

		AUTO_FREE char *translated = main_value ? translate(value, its, ours) : NULL;

		variables_set(environment, names[i], translated ? translated : "");
	}
	/* The new numbers are in Slurm's order. By itself, CUDA puts the fastest GPU first. */
	if (main_value && *main_value && maker != GPU_MAKER_AMD)
		variables_set(environment, "CUDA_DEVICE_ORDER", "PCI_BUS_ID");
	return main_value;
}

bool visible_is_within(const struct list *environment, unsigned int count)
{
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *next = variables_get(environment, names[i]);

		for (uint32_t number; next && (next = text_scan_number(next, &number));
		     next += *next == ',')
			if (number >= count)
				return false;
	}
	return true;
}
