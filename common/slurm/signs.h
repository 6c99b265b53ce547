/*
 * The signs, in a script, a command or an environment, that a job uses a container. A false sign
 * costs a refusal that names JOB.host, and a missed one a session on the host; so a doubtful
 * sign counts.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* As in "--container-image" or "apptainer exec". Empty if there is none. */
struct sign {
	char text[80];
};

struct script_signs {
	struct sign container; /* the first */
	bool runs_srun;
};

struct script_signs signs_in_script(const char *script);

/* In the command line of a process. */
struct sign signs_in_command(pid_t pid);

/* `environment` ends with NULL, or is NULL. */
struct sign signs_in_environment(char *const *environment);
