/* Step ids, as Slurm numbers and names them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define STEP_INTERACTIVE 0xfffffffaU
#define STEP_BATCH 0xfffffffbU
#define STEP_EXTERN 0xfffffffcU
#define STEP_NONE UINT32_MAX
#define RANK_NONE UINT32_MAX

/* devssh's own steps: to connect, for --devssh-idle, to ask each node, and for the sessions. */
#define ATTACH_STEP_NAME "devssh"
#define IDLE_STEP_NAME "devssh-idle"
#define NODE_STEP_NAME "devssh-node"
#define SESSION_STEP_NAME "devssh-session"

struct steps {
	struct running_step {
		uint32_t job, id;
		int64_t age;	      /* seconds */
		int64_t seconds_left; /* until its own time limit; -1 if it has none */
		bool is_attach;	      /* it is named ATTACH_STEP_NAME */
		bool is_ours;	      /* it is any of devssh's own steps */
		uint32_t tasks;
		char *nodes;
	} * items;
	size_t count;
};

struct step_text {
	char text[16];
};

struct step_text step_text(uint32_t step);

/* Takes a number, "batch", "interactive" or "extern". */
bool step_parse(uint32_t *step, const char *text);

/* True if `one` began after `other`. The named steps come before the numbered ones. */
bool step_is_newer(uint32_t one, uint32_t other);

/* True for the named steps, which last as long as their job. */
bool step_is_named(uint32_t step);

/* NULL if that step does not run. `steps` are of one job. */
const struct running_step *step_find(const struct steps *steps, uint32_t step);

/* `steps` may be empty if `step` is a named one. */
bool step_runs(const struct steps *steps, uint32_t job, uint32_t step);
