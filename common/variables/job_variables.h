/*
 * A session has its task's variables, which sbatch and srun would take for options or hand on. So
 * it also gets a mark, by which those that it began with can be told from what the user has set
 * since. A client that finds the mark has devssh-resolve say what to change.
 */
#pragma once

#include <stdbool.h>

#include "common/util/list.h"

/* It begins with SLURM_, so devssh's own steps, which drop all those, are left as they are. */
#define JOB_VARIABLES_MARK "SLURM_DEVSSH_SESSION"

/* The job's id, in its sessions and the steps that they start: srun --export drops no SLURM_ name. */
#define JOB_VARIABLES_SESSION_OF "SLURM_DEVSSH_SESSION_OF"

/* The running program, for a session and for exec --all. */
#define JOB_VARIABLES_PID "DEVSSH_PID"

/* The option. It prints NAME=VALUE to set and NAME to unset, each with a NUL, and in order. */
#define JOB_VARIABLES_OPTION "environment-for"
#define JOB_VARIABLES_FOR_JOB "job"
#define JOB_VARIABLES_FOR_STEP "step"
#define JOB_VARIABLES_FAILURE "devssh: the variables of this session's task stay in force: %s"

/* For the environment with which a session begins. */
void job_variables_mark(struct list *environment);

/* Whether srun would run in the session's own job. */
bool job_variables_name_own_job(const struct list *environment);

/* Whether they are those of a step that srun made, and not the batch script's or salloc's. */
bool job_variables_are_of_step(const struct list *environment);

/*
 * These add the changes that give the login node's variables, or the batch script's. `script` is
 * that script's environment, or empty; then the second takes out only what is a rank's.
 */
void job_variables_as_login(struct list *changes, const struct list *environment,
			    const struct list *script);
void job_variables_as_script(struct list *changes, const struct list *environment,
			     const struct list *script);

/* For a step whose script is out of sight: `record` is from script_variables_load(). */
void job_variables_as_record(struct list *changes, const struct list *environment,
			     const struct list *record);

/* Gives a step's program the variables of Slurm and of launchers that `script` has, and no others. */
void job_variables_take_from(struct list *environment, const struct list *script);

/* Takes out what devssh itself gives a session's shell. */
void job_variables_drop_session(struct list *environment);

/* Makes one change: NAME=VALUE sets, and NAME unsets. */
void job_variables_change(struct list *environment, const char *change);
