#include "job_variables.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "common/proto/lend.h"
#include "common/slurm/gpus.h"
#include "common/slurm/step.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"

/* Who sets a variable, from the outside in. OF_EITHER is the user or an option of srun. */
enum origin { OF_USER, OF_EITHER, OF_JOB, OF_TORCHRUN, OF_STEP, OF_RANK };

/* clang-format off */
/* The first match counts. Slurm's other variables are only read by it, so they are the user's. */
static const struct {
	enum origin origin;
	const char *patterns;
} origins[] = {
	{ OF_JOB, "SLURM_*_HET_GROUP_* SLURM_*_PACK_GROUP_*" },
	{ OF_RANK, "RANK LOCAL_RANK GROUP_RANK ROLE_RANK ROLE_NAME ROLE_WORLD_SIZE GROUP_WORLD_SIZE "
		   "LOCAL_WORLD_SIZE TORCHELASTIC_* PMI_FD PMI_JOBID PMI_PORT PMI_RANK PMI_SIZE "
		   "PMI_CONTROL_PORT PMI_SPAWNED PMI_SHARED_SECRET PMIX_RANK PMIX_NAMESPACE "
		   "PMIX_SERVER_* PMIX_DSTORE_* PMIX_SYSTEM_TMPDIR PMIX_HOSTNAME PMIX_VERSION "
		   "PMIX_*_MODULE PMIX_SECURITY_MODE PMIX_BFROP_* OMPI_COMM_WORLD_* "
		   "OMPI_MCA_orte_precondition_transports MPI_LOCALRANKID MPI_LOCALNRANKS" },
	{ OF_STEP, "SLURM_STEP_* SLURM_STEPID SLURM_SRUN_COMM_* SLURM_SRUN_TLS_CERT SLURM_PTY_* "
		   "SLURM_LAUNCH_NODE_IPADDR SLURM_PROCID SLURM_LOCALID SLURM_NODEID SLURM_GTIDS "
		   "SLURM_TASK_PID SLURM_NTASKS SLURM_NPROCS SLURM_NTASKS_PER_* SLURM_NNODES "
		   "SLURM_TASKS_PER_NODE SLURM_NODELIST SLURM_JOB_NODELIST SLURM_JOB_NUM_NODES "
		   "SLURM_JOB_NAME SLURM_CPUS_PER_* SLURM_THREADS_PER_CORE SLURM_CPU_BIND* "
		   "SLURM_MEM_PER_* SLURM_GPUS SLURM_GPUS_PER_* SLURM_TRES_* SLURMD_TRES_* "
		   "SLURM_LABELIO SLURM_STD*MODE SLURM_UNBUFFEREDIO SLURM_UMASK SLURM_PRIO_PROCESS "
		   "SLURM_PMI_* SLURM_PMI2_* SLURM_PMIX_MAPPING_SERV SLURM_PMIXP_ABORT_AGENT_* "
		   "SLURM_DISTRIBUTION SLURM_DIST_* SLURMD_DEBUG SRUN_DEBUG _SLURM_SPANK_OPTION_* "
		   JOB_GPUS_VARIABLE },
	{ OF_TORCHRUN, "WORLD_SIZE MASTER_ADDR MASTER_PORT" },
	{ OF_JOB, "SLURM_JOB_* SLURM_JOBID SLURM_ARRAY_* SLURM_HET_* SLURM_PACK_* SLURM_SUBMIT_* "
		  "SLURM_*_ON_NODE SLURM_NODE_ALIASES SLURM_TOPOLOGY_* SLURM_CLUSTER_NAME "
		  "SLURM_WORKING_CLUSTER SLURM_RESTART_COUNT SLURM_STEPMGR SLURM_RLIMIT_* "
		  "SLURM_ARBITRARY_NODELIST SLURM_OVERCOMMIT "
		  "SLURM_MEM_BIND* SBATCH_MEM_BIND_[LPST]* SLURM_GPU_* SLURM_CPU_FREQ_REQ "
		  "SLURM_EXPORT_ENV SLURM_GET_USER_ENV SLURM_OPEN_MODE SLURM_ACCTG_FREQ "
		  "SLURM_PROFILE SLURM_NETWORK SLURM_OOM_KILL_STEP SLURM_CONTAINER* "
		  "SLURM_SCRIPT_CONTEXT SLURM_SPANK_* SLURMD_NODENAME CUDA_VISIBLE_DEVICES "
		  "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE ROCR_VISIBLE_DEVICES GPU_DEVICE_ORDINAL "
		  "ZE_AFFINITY_MASK" },
	{ OF_EITHER, "SLURM_MPI_TYPE" },
};
/* clang-format on */

static char *name_of(const char *item)
{
	return memory_format("%.*s", (int)strcspn(item, "="), item);
}

/* `item` is NAME or NAME=VALUE. */
static enum origin origin_of(const char *item)
{
	AUTO_FREE char *name = name_of(item);

	for (size_t i = 0; i < COUNT_OF(origins); i++) {
		AUTO_FREE char *patterns = memory_format("%s", origins[i].patterns);

		for (char *rest = patterns; rest;)
			if (fnmatch(strsep(&rest, " "), name, 0) == 0)
				return origins[i].origin;
	}
	return OF_USER;
}

/* The mark holds the hash of each NAME and of each NAME=VALUE, since a value may be long. */
#define HASH_FORMAT "%08x."

static bool has_hash(const char *mark, const char *text)
{
	AUTO_FREE char *hash = memory_format(HASH_FORMAT, text_hash(text));

	return strstr(mark, hash);
}

void job_variables_mark(struct list *environment)
{
	AUTO_FREE char *mark = memory_format("%s", "");

	for (size_t i = 0; i < environment->count; i++) {
		AUTO_FREE char *name = name_of(environment->items[i]);

		if (origin_of(name) != OF_USER)
			memory_append(&mark, HASH_FORMAT HASH_FORMAT, text_hash(name),
				      text_hash(environment->items[i]));
	}
	variables_set(environment, JOB_VARIABLES_MARK, mark);
	variables_set(environment, JOB_VARIABLES_SESSION_OF,
		      variables_get(environment, "SLURM_JOB_ID"));
}

/* False if the user has set, changed or unset the variable since the session began. */
static bool is_as_it_began(const struct list *environment, const char *name)
{
	const char *mark = variables_get(environment, JOB_VARIABLES_MARK);
	const char *value = variables_get(environment, name);
	AUTO_FREE char *item = value ? memory_format("%s=%s", name, value) : NULL;

	return mark && (item ? has_hash(mark, item) : !has_hash(mark, name));
}

bool job_variables_name_own_job(const struct list *environment)
{
	return variables_get(environment, "SLURM_JOB_ID") &&
	       is_as_it_began(environment, "SLURM_JOB_ID");
}

bool job_variables_are_of_step(const struct list *environment)
{
	/* A session beside an MPI rank has only this older name. */
	const char *text = variables_get(environment, "SLURM_STEPID");
	uint32_t step;

	return text && step_parse(&step, text) && !step_is_named(step);
}

/* Puts back the user's own value of `name` in place of our hook, unless they have set another. */
static void take_hook_out(struct list *changes, const struct list *environment, const char *name)
{
	AUTO_FREE char *own_name = memory_format(HOOK_OWN "%s", name);
	const char *own = variables_get(environment, own_name);
	const char *hooks = variables_get(environment, HOOK_DIRECTORY);
	const char *value = variables_get(environment, name);

	if (hooks && value && (text_after(value, hooks) || strstr(value, HOOK_DIRECTORY)))
		list_add(changes, "%s%s%s", name, own ? "=" : "", own ? own : "");
	if (own)
		list_add(changes, "%s", own_name);
}

/* Adds the changes that take out what devssh itself gives a session's shell. */
static void leave_session(struct list *changes, const struct list *environment)
{
	static const char *const hooked[] = { "BASH_ENV", "ENV", "PROMPT_COMMAND", "SHELL",
					      "ZDOTDIR" };

	for (size_t i = 0; i < COUNT_OF(hooked); i++)
		take_hook_out(changes, environment, hooked[i]);
	list_add_all(changes,
		     (char *const[]){ "VSCODE_CLI", "TMUX_TMPDIR", LEND_SOCKET, HOOK_DIRECTORY,
				      HOOK_TERMINAL, JOB_VARIABLES_PID, NULL });
}

void job_variables_drop_session(struct list *environment)
{
	AUTO_LIST struct list changes = { 0 };

	leave_session(&changes, environment);
	for (size_t i = 0; i < changes.count; i++)
		job_variables_change(environment, changes.items[i]);
}

static void unset_from(struct list *changes, const struct list *environment, enum origin outermost)
{
	/* Without torchrun, it is scripts that set these, for the steps that they start. */
	const bool has_torchrun = variables_get(environment, "TORCHELASTIC_RUN_ID");

	for (size_t i = 0; i < environment->count; i++) {
		AUTO_FREE char *name = name_of(environment->items[i]);
		const enum origin origin = origin_of(name);

		if ((origin >= outermost || (origin == OF_TORCHRUN && has_torchrun)) &&
		    is_as_it_began(environment, name))
			list_add(changes, "%s", name);
	}
	leave_session(changes, environment);
}

/* Sets those of `source` that come from no further in than `innermost`. */
static void set_up_to(struct list *changes, const struct list *environment,
		      const struct list *source, enum origin innermost)
{
	for (size_t i = 0; i < source->count; i++) {
		AUTO_FREE char *name = name_of(source->items[i]);
		const enum origin origin = origin_of(name);

		if (origin != OF_USER && origin <= innermost && is_as_it_began(environment, name))
			list_add(changes, "%s", source->items[i]);
	}
}

void job_variables_as_login(struct list *changes, const struct list *environment,
			    const struct list *script)
{
	unset_from(changes, environment, script->count > 0 ? OF_EITHER : OF_JOB);
	set_up_to(changes, environment, script, OF_EITHER);
}

void job_variables_as_script(struct list *changes, const struct list *environment,
			     const struct list *script)
{
	unset_from(changes, environment, script->count > 0 ? OF_EITHER : OF_RANK);
	set_up_to(changes, environment, script, OF_STEP);
}

void job_variables_as_record(struct list *changes, const struct list *environment,
			     const struct list *record)
{
	unset_from(changes, environment, OF_STEP);
	set_up_to(changes, environment, record, OF_STEP);
}

void job_variables_take_from(struct list *environment, const struct list *script)
{
	struct list merged = { 0 };

	for (size_t i = 0; i < environment->count; i++)
		if (origin_of(environment->items[i]) == OF_USER)
			list_add(&merged, "%s", environment->items[i]);
	for (size_t i = 0; i < script->count; i++)
		if (origin_of(script->items[i]) != OF_USER)
			list_add(&merged, "%s", script->items[i]);
	list_free(environment);
	*environment = merged;
}

void job_variables_change(struct list *environment, const char *change)
{
	AUTO_FREE char *name = name_of(change);
	const char *equals = strchr(change, '=');

	variables_set(environment, name, equals ? equals + 1 : NULL);
}
