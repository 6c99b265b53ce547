#include "step.h"

#include <stdio.h>
#include <string.h>

#include "common/util/text.h"

static const char *const names[] = { "interactive", "batch", "extern" };

bool step_is_named(uint32_t step)
{
	return step >= STEP_INTERACTIVE && step <= STEP_EXTERN;
}

struct step_text step_text(uint32_t step)
{
	struct step_text out;

	if (step_is_named(step))
		snprintf(out.text, sizeof(out.text), "%s", names[step - STEP_INTERACTIVE]);
	else
		snprintf(out.text, sizeof(out.text), "%u", step);
	return out;
}

bool step_parse(uint32_t *step, const char *text)
{
	uint32_t number;

	for (uint32_t i = 0; i < COUNT_OF(names); i++) {
		if (strcmp(text, names[i]) == 0) {
			*step = STEP_INTERACTIVE + i;
			return true;
		}
	}
	if (!text_to_number(text, &number) || number >= STEP_INTERACTIVE)
		return false;
	*step = number;
	return true;
}

bool step_is_newer(uint32_t one, uint32_t other)
{
	return !step_is_named(one) && (step_is_named(other) || one > other);
}

const struct running_step *step_find(const struct steps *steps, uint32_t step)
{
	for (size_t i = 0; i < steps->count; i++)
		if (steps->items[i].id == step)
			return &steps->items[i];
	return NULL;
}

bool step_runs(const struct steps *steps, uint32_t job, uint32_t step)
{
	for (size_t i = 0; i < steps->count; i++)
		if (steps->items[i].job == job && steps->items[i].id == step)
			return true;
	return step_is_named(step);
}
