#include "gpus.h"

#include <fcntl.h>
#include <regex.h>
#include <stdlib.h>
#include <unistd.h>

#include "binding.h"
#include "common/slurm/cluster.h"
#include "common/slurm/step.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "common/util/worker.h"
#include "device_files.h"
#include "spank/job/process/cgroup.h"
#include "spank/job/process/processes.h"
#include "spank/job/process/snapshot.h"
#include "visible.h"

#define CONF_MAX ((size_t)16 << 20)

/* A task of Slurm's, all of whose processes can open the same devices. */
struct slurm_task {
	struct list environment; /* as Slurm made it; empty if the task has dropped it */
	uint32_t step;
	pid_t pid; /* 0 for the one that we were forked from */
};

struct question {
	const struct job_context *job;
	uint32_t step;
	struct gpus answer;
};

static bool conf_matches(const char *name, const char *pattern)
{
	AUTO_FREE char *path = cluster_conf_path(name);
	AUTO_FREE char *text = fd_read_path(AT_FDCWD, path, CONF_MAX, NULL);
	regex_t regex;

	if (!text ||
	    regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE | REG_NEWLINE | REG_NOSUB) != 0)
		return false;

	const bool matches = regexec(&regex, text, 0, NULL, 0) == 0;

	regfree(&regex);
	return matches;
}

/* Elsewhere every process can open every GPU, and a number means the same to all. */
static bool site_constrains_devices(void)
{
	AUTO_FREE char *cgroup = cgroup_directory("devices");

	return cgroup && conf_matches("cgroup.conf", "^[^#]*ConstrainDevices\\s*=\\W*[ytu1]");
}

static bool site_has_topology(void)
{
	return conf_matches("gres.conf", "^[^#]*\\b((Cores|CPUs|AutoDetect)\\s*=|Include\\s)");
}

static struct device_files list_device_files(void)
{
	AUTO_CLOSE int root = open("/", O_PATH | O_CLOEXEC);

	return device_files_list(root, conf_matches("gres.conf", "^[^#]*AutoDetect\\s*=\\W*nvml"));
}

static bool is_of_step(const struct list *environment, uint32_t step)
{
	const char *id = variables_get(environment, "SLURM_STEP_ID");
	uint32_t its_step;

	if (step_is_named(step))
		return variables_get(environment, "SLURM_JOB_ID");
	return id && step_parse(&its_step, id) && its_step == step;
}

/* devssh-node is a task itself. devsshd has a bare environment, and keeps its task's. */
static struct slurm_task own_task(const struct job_context *job)
{
	const char *step = getenv("SLURM_STEP_ID");
	struct slurm_task task = { .step = job->step };

	if (step && step_parse(&task.step, step))
		list_add_all(&task.environment, environ);
	else
		list_read(&task.environment, job->environment);
	return task;
}

/* The topmost process that has Slurm's variables has had the least chance to change them. */
static struct slurm_task task_above(const struct target *target)
{
	struct slurm_task task = { .step = target->facts.step, .pid = target->facts.pid };
	struct process process = { .parent = task.pid };

	while (process.parent > 1 && process_describe(&process, process.parent)) {
		AUTO_LIST struct list environment = { 0 };

		if (!snapshot_environment(&environment, process.pid) ||
		    !is_of_step(&environment, task.step))
			continue;
		list_free(&task.environment);
		list_add_all(&task.environment, environment.items);
		task.pid = process.pid;
	}
	/* Of a task that is held, only the environment is left. */
	if (target->facts.program_has_ended && task.environment.count == 0)
		list_read(&task.environment, target->fds[TARGET_ENVIRONMENT]);
	if (!is_of_step(&task.environment, task.step))
		list_free(&task.environment);
	return task;
}

static void answer_from_record(void *data)
{
	struct question *question = data;
	const uint32_t job = question->job->id;
	AUTO_JOBS struct jobs jobs = { 0 };
	struct cluster cluster;
	struct error unused;

	cluster_open(&cluster);
	if (cluster_load_job_detail(&jobs, job, &unused) < 0 || jobs.count == 0)
		return;

	const struct gres gres = cluster_gres_on(jobs.items, question->job->node);

	if (question->step == STEP_NONE || cluster_step_has_all_gpus(jobs.items, question->step))
		question->answer = (struct gpus){ .devices = gres.gpus, .known = true };
}

/* The GPUs that a step's tasks have on this node, or with STEP_NONE those that the job has. */
static struct gpus ask_controller(const struct job_context *job, uint32_t step)
{
	struct question question = { job, step, { .step = step, .local_id = RANK_NONE } };

	worker_run(answer_from_record, &question, sizeof(question),
		   clock_now() + CONTROLLER_BRIEF_MS);
	return question.answer;
}

/* Most steps of ours have all that the job has on the node, which spares the controller. */
static struct gpus gpus_of_job(const struct job_context *job)
{
	struct slurm_task own = own_task(job);
	const char *listed = variables_get(&own.environment, JOB_GPUS_VARIABLE);
	const bool has_all = getenv("SLURM_STEP_ID") || job->attach || step_is_named(own.step);
	struct gpus gpus = { 0 };

	if (has_all && listed && !step_is_named(own.step))
		gpus.known = gpus_scan(listed, &gpus.devices) != NULL;
	else if (has_all)
		gpus = binding_gpus(&(struct binding_facts){ .environment = &own.environment,
							     .step = own.step });
	list_free(&own.environment);
	return gpus.known ? gpus : ask_controller(job, STEP_NONE);
}

static struct gpus gpus_by_binding(const struct job_context *job, const struct slurm_task *task)
{
	struct binding_facts facts = { .environment = &task->environment,
				       .step = task->step,
				       .has_topology = site_has_topology(),
				       .per_task_follows_cpus = cluster_is_since(23, 2) };
	const struct gpus gpus = binding_gpus(&facts);

	if (gpus.known)
		return gpus;
	facts.of_job = gpus_of_job(job);
	return binding_gpus(&facts);
}

/* For a task that has no environment to read. */
static struct gpus gpus_by_record(const struct job_context *job, const struct slurm_task *task)
{
	const struct gpus of_job = gpus_of_job(job);

	if (of_job.known && (of_job.devices == 0 || step_is_named(task->step)))
		return of_job;
	return ask_controller(job, task->step);
}

static struct gpus gpus_of_task(const struct job_context *job, const struct slurm_task *task)
{
	struct gpus gpus =
		task->environment.count ? gpus_by_binding(job, task) : gpus_by_record(job, task);

	if (gpus.known)
		return gpus;

	/* Only the task itself can try the devices, but one that uses them holds them open. */
	const struct device_files files = list_device_files();
	const uint64_t found =
		task->pid ? device_files_open_in(&files, task->pid) : device_files_allowed(&files);

	if (found && (task->environment.count == 0 ||
		      gpus_count(found) == binding_count(&task->environment))) {
		gpus.devices = found;
		gpus.known = true;
	}
	return gpus;
}

/* Our GPUs never change, and finding them may cost a request, so the answer is kept. */
static struct gpus own_gpus(const struct job_context *job)
{
	static struct gpus ours = { .known = true };
	static bool is_found;

	if (!is_found && site_constrains_devices()) {
		struct slurm_task own = own_task(job);

		ours = gpus_of_task(job, &own);
		list_free(&own.environment);
	}
	is_found = true;
	return ours;
}

static bool is_own_task(const struct slurm_task *task, struct gpus ours)
{
	const uint32_t local_id = variables_number(&task->environment, "SLURM_LOCALID", RANK_NONE);

	return task->step == ours.step &&
	       (step_is_named(task->step) || (local_id != RANK_NONE && local_id == ours.local_id));
}

struct gpus gpus_of_target(const struct job_context *job, const struct target *target)
{
	const pid_t pid = target->facts.pid;
	struct gpus gpus = own_gpus(job);

	if (!site_constrains_devices())
		return gpus;

	struct slurm_task task = task_above(target);
	/* A target that stands in for the server's task has the pid of one of the server's. */
	const bool is_at_own_task = target->facts.step == job->step && job->task.pid &&
				    (pid == job->task.pid || target->facts.start == 0);

	if (!is_at_own_task && !is_own_task(&task, gpus))
		gpus = gpus_of_task(job, &task);
	list_free(&task.environment);
	if (target->facts.in_container && gpus.devices) {
		const struct device_files files = list_device_files();

		gpus.hidden = device_files_missing(&files, target->fds[TARGET_ROOT]);
	}
	return gpus;
}

bool gpus_are_ours(const struct job_context *job, struct gpus gpus)
{
	return gpus_are_same(gpus, own_gpus(job));
}

void gpus_select(const struct job_context *job, struct list *environment, struct gpus wanted,
		 int errors)
{
	if (gpus_are_ours(job, wanted))
		return;

	const bool is_amd = access("/dev/kfd", F_OK) == 0 && list_device_files().count == 0;

	if (visible_translate(environment, wanted, own_gpus(job),
			      is_amd ? GPU_MAKER_AMD : GPU_MAKER_OTHER))
		return;
	if (wanted.known)
		text_print(
			errors,
			"devssh: no GPU is selected here, since this step cannot open the program's (%s); use srun --overlap to reach them",
			gpus_text(wanted.devices).text);
	else
		text_print(
			errors,
			"devssh: no GPU is selected here, since Slurm does not tell which ones it gave the program; try again once it has begun to use them");
}
