/* Step ids, as Slurm numbers and names them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define STEP_INTERACTIVE 0xfffffffaU
#define STEP_BATCH 0xfffffffbU
#define STEP_EXTERN 0xfffffffcU

/* The name of the steps that `devssh-resolve --connect` starts. */
#define ATTACH_STEP_NAME "devssh"

struct step_text {
	char text[16];
};

struct step_text step_text(uint32_t step);

/* Takes a number, "batch", "interactive" or "extern". */
bool step_parse(uint32_t *step, const char *text);

/* True if `one` began after `other`. The named steps come before the numbered ones. */
bool step_is_newer(uint32_t one, uint32_t other);
