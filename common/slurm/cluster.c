#include "cluster.h"

#include <errno.h>
#include <signal.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <slurm/slurmdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/util/child.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "config.h"
#include "guard.h"
#include "step.h"

/* SHOW_ALL adds hidden partitions. Without SHOW_LOCAL, libslurm first asks for the federation. */
#define SHOWN (SHOW_ALL | SHOW_LOCAL)

/* The end that Slurm gives a job with no time limit, be that its own or its partition's. */
#define NO_LIMIT_S ((time_t)365 * 24 * 3600)

#define ANY_USER ((uid_t)-1)

#define SINCE(year, month) (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(year, month, 0))

_Static_assert(STEP_BATCH == SLURM_BATCH_SCRIPT && STEP_EXTERN == SLURM_EXTERN_CONT &&
		       STEP_INTERACTIVE == SLURM_INTERACTIVE_STEP,
	       "Slurm has renumbered its steps");

/*
 * libslurm exports these but not every release declares them. Its parsed configuration saves asking
 * the controller for all of it on each connection.
 */
extern slurm_conf_t slurm_conf;
extern slurmdb_cluster_rec_t *working_cluster_rec;
void slurm_xfree(void **pointer);
char *slurm_get_extra_conf_path(const char *name);
const char *state_name(uint32_t state) __asm__("slurm_job_state_string");
#ifdef HAVE_SLURM_JOB_STATE_REASON_STRING
const char *reason_name(uint32_t reason) __asm__("slurm_job_state_reason_string");
#else
const char *reason_name(uint32_t reason) __asm__("slurm_job_reason_string");
#endif

#define AUTO_STEPS_ANSWER __attribute__((cleanup(free_steps_answer)))

#if SINCE(25, 11)
static slurm_step_id_t whole_job(uint32_t job)
{
	slurm_step_id_t id = SLURM_STEP_ID_INITIALIZER;

	id.job_id = job;
	return id;
}
#endif

static int request_steps(job_step_info_response_msg_t **answer, uint32_t job)
{
	GUARDED;

	if (job == EVERY_JOB)
		job = NO_VAL;
#if SINCE(25, 11)
	slurm_step_id_t id = whole_job(job);

	return slurm_get_job_steps(&id, answer, SHOWN);
#else
	return slurm_get_job_steps(0, job, NO_VAL, answer, SHOWN);
#endif
}

static int request_script(FILE *stream, uint32_t job)
{
	GUARDED;

#if SINCE(25, 11)
	/* Slurm's calls came to take the whole id one by one, over two releases. */
	return slurm_job_batch_script(stream,
				      _Generic(&slurm_job_batch_script, int (*)(FILE *, uint32_t)
					       : job, default
					       : whole_job(job)));
#else
	return slurm_job_batch_script(stream, job);
#endif
}

static int failed(struct error *err)
{
	return error_set(err, "%s", slurm_strerror(errno));
}

/* AuthInfo is a list that may hold socket=PATH or, in its old form, just the path. */
static void find_munge_socket(struct cluster *cluster, const char *auth_info)
{
	AUTO_FREE char *copy = memory_format("%s", auth_info);

	for (char *rest = copy; rest;) {
		const char *item = strsep(&rest, ",");
		const char *path = item[0] == '/' ? item : text_after(item, "socket=");

		if (path)
			text_copy(cluster->munge_socket, sizeof(cluster->munge_socket), path);
	}
}

void cluster_open(struct cluster *cluster)
{
	GUARDED;
	static bool is_open;
	const bool was_given_conf = getenv("SLURM_CONF");

	/* Otherwise a long list of queued array tasks is cut short. */
	setenv("SLURM_BITSTR_LEN", "0", 1);
	if (!is_open)
		slurm_init(NULL);
	is_open = true;
	*cluster =
		(struct cluster){ .uses_munge = strstr(text_or_empty(slurm_conf.authtype), "munge"),
				  .was_given_conf = was_given_conf };
	text_copy(cluster->name, sizeof(cluster->name), text_or_empty(slurm_conf.cluster_name));
	snprintf(cluster->controller, sizeof(cluster->controller), "%s:%u",
		 slurm_conf.control_cnt > 0 ? text_or_empty(slurm_conf.control_machine[0]) : "",
		 slurm_conf.slurmctld_port);
	find_munge_socket(cluster, text_or_empty(slurm_conf.authinfo));
}

bool cluster_is_since(int year, int month)
{
	return SINCE(year, month);
}

static bool database_answers(void)
{
	errno = 0;

	void *connection = slurmdb_connection_get(NULL);
	const bool answers = errno == 0;

	slurmdb_connection_close(&connection);
	return answers;
}

int cluster_switch(struct cluster *cluster, const char *name, struct error *err)
{
	GUARDED;
	/* The record stays in use until the process ends. */
	static void *records;

	if (!strstr(text_or_empty(slurm_conf.accounting_storage_type), "slurmdbd"))
		return error_set(
			err,
			"cannot look up cluster \"%s\", as this one has no slurmdbd; log in to that cluster instead",
			name);

	AUTO_FREE char *names = memory_format("%s", name);

	records = slurmdb_get_info_cluster(names);
	if (!records && !database_answers())
		return error_set(
			err,
			"cannot reach slurmdbd to look up cluster \"%s\"; try again later, or log in to that cluster instead",
			name);
	if (!records || slurm_list_count(records) != 1)
		return error_set(
			err,
			"slurmdbd knows no running cluster \"%s\"; sacctmgr list clusters shows them",
			name);
	working_cluster_rec = slurm_list_next(slurm_list_iterator_create(records));
	text_copy(cluster->name, sizeof(cluster->name), working_cluster_rec->name);
	return 0;
}

const char *cluster_elsewhere(void)
{
	return working_cluster_rec ? working_cluster_rec->name : NULL;
}

char *cluster_conf_path(const char *name)
{
	/* In configless mode it may be a copy that libslurm holds in memory. */
	char *found = slurm_get_extra_conf_path(name);
	char *path = memory_format("%s", found);

	slurm_xfree((void **)&found);
	return path;
}

char *cluster_plugstack(void)
{
	return cluster_conf_path(slurm_conf.plugstack ? slurm_conf.plugstack : "plugstack.conf");
}

static enum job_phase phase_of(const job_info_t *info)
{
	switch (info->job_state & JOB_STATE_BASE) {
	case JOB_PENDING:
		return PHASE_QUEUED;
	case JOB_SUSPENDED:
		return PHASE_SUSPENDED;
	case JOB_RUNNING:
		if (info->job_state & JOB_STOPPED)
			return PHASE_SUSPENDED;
		if ((info->job_state & JOB_CONFIGURING) || info->state_reason == WAIT_PROLOG)
			return PHASE_STARTING;
		return PHASE_RUNNING;
	default:
		return PHASE_ENDED;
	}
}

static struct job convert(const job_info_t *info, time_t now)
{
	const char *wckey = text_or_empty(info->wckey);
	const time_t left = info->end_time > now ? info->end_time - now : 0;

	/* clang-format off */
	return (struct job){
#if SINCE(25, 11)
		.id = info->step_id.job_id,
#else
		.id = info->job_id,
#endif
#if SINCE(24, 5)
		.has_step_manager = info->bitflags & STEPMGR_ENABLED,
#endif
		.array_id = info->array_job_id,
		.array_task = info->array_task_id == NO_VAL ? JOB_NO_PART : info->array_task_id,
		.het_id = info->het_job_id,
		.het_offset = info->het_job_offset,
		.restarts = info->restart_cnt,
		.phase = phase_of(info),
		.age = now - info->start_time,
		.since_end = now - info->end_time,
		.seconds_left = info->end_time - info->start_time >= NO_LIMIT_S ? -1 : left,
		.base_state = state_name(info->job_state & JOB_STATE_BASE),
		.queued_tasks = text_or_empty(info->array_task_str),
		.name = text_or_empty(info->name),
		.comment = text_or_empty(info->comment),
		.state = state_name(info->job_state),
		.reason = info->state_desc ? info->state_desc : reason_name(info->state_reason),
		.nodes = text_or_empty(info->nodes),
		.batch_node = info->batch_flag ? text_or_empty(info->batch_host) : "",
		.directory = text_or_empty(info->work_dir),
		.output = text_or_empty(info->std_out),
		.errors = text_or_empty(info->std_err),
		/* A star marks the user's default wckey. */
		.booking = { text_or_empty(info->account), text_or_empty(info->partition), text_or_empty(info->qos),
			     text_or_empty(info->resv_name), wckey + (*wckey == '*') },
		.record = info,
	};
	/* clang-format on */
}

struct error cluster_job_ending(const struct job *job)
{
	static const char *const reasons[JOB_END] = {
		[JOB_TIMEOUT] = JOB_TIMED_OUT,
		[JOB_CANCELLED] = "it was cancelled",
		[JOB_PREEMPTED] = "it was preempted",
		[JOB_OOM] = "it ran out of memory",
		[JOB_PENDING] = "it was preempted or requeued, and will start again",
	};
	const job_info_t *info = job->record;
	const uint32_t state = info->job_state & JOB_STATE_BASE;
	struct error reason = { 0 };

	if (state == JOB_COMPLETE || state == JOB_FAILED)
		error_set(&reason, "its task exited with status %d",
			  child_exit_status((int)info->exit_code));
	else if (state < JOB_END && reasons[state])
		error_set(&reason, "%s", reasons[state]);
	else if (job->phase == PHASE_ENDED)
		error_set(&reason, "its state is %s", job->base_state);
	return reason;
}

/* Asking for one id may bring a whole array, so `only`, unless 0, picks from the answer. */
static void keep_jobs(struct jobs *jobs, job_info_msg_t *answer, uint32_t only, uid_t owner)
{
	jobs->answer = answer;
	jobs->items = memory_resize(NULL, answer->record_count, sizeof(*jobs->items));
	for (uint32_t i = 0; i < answer->record_count; i++) {
		const job_info_t *info = &answer->job_array[i];
		const struct job job = convert(info, answer->last_update);

		if ((owner == ANY_USER || info->user_id == owner) && (only == 0 || job.id == only))
			jobs->items[jobs->count++] = job;
	}
}

int cluster_load_own_jobs(struct jobs *jobs, struct error *err)
{
	GUARDED;
	job_info_msg_t *answer = NULL;

	cluster_free_jobs(jobs);
	if (slurm_load_job_user(&answer, getuid(), SHOWN) != SLURM_SUCCESS)
		return failed(err);
	keep_jobs(jobs, answer, 0, getuid());
	return 0;
}

static int load_by_id(struct jobs *jobs, uint32_t id, uint32_t only, uid_t owner, uint16_t flags,
		      struct error *err)
{
	GUARDED;
	job_info_msg_t *answer = NULL;

	cluster_free_jobs(jobs);
#if SINCE(26, 5)
	const int result = slurm_load_job(&answer, whole_job(id), flags);
#else
	const int result = slurm_load_job(&answer, id, flags);
#endif

	if (result != SLURM_SUCCESS)
		return errno == ESLURM_INVALID_JOB_ID ? 0 : failed(err);
	keep_jobs(jobs, answer, only, owner);
	return 0;
}

int cluster_load_job(struct jobs *jobs, uint32_t id, struct error *err)
{
	return load_by_id(jobs, id, id, getuid(), SHOWN, err);
}

int cluster_require_job(struct jobs *jobs, uint32_t id, struct error *err)
{
	if (cluster_load_job(jobs, id, err) < 0)
		return -1;
	return jobs->count > 0 ? 0 : error_set(err, "the controller does not list the job");
}

int cluster_load_job_detail(struct jobs *jobs, uint32_t id, struct error *err)
{
	return load_by_id(jobs, id, id, getuid(), SHOWN | SHOW_DETAIL, err);
}

int cluster_load_any_job(struct jobs *jobs, uint32_t id, struct error *err)
{
	return load_by_id(jobs, id, id, ANY_USER, SHOWN, err);
}

int cluster_load_family(struct jobs *jobs, uint32_t id, struct error *err)
{
	return load_by_id(jobs, id, 0, getuid(), SHOWN, err);
}

void cluster_free_jobs(struct jobs *jobs)
{
	if (jobs->answer)
		slurm_free_job_info_msg(jobs->answer);
	free(jobs->items);
	*jobs = (struct jobs){ 0 };
}

/* Slurm 22.05 leaks each step's submit line, which adds up for a caller that polls. */
static void free_steps_answer(job_step_info_response_msg_t **answer)
{
	for (uint32_t i = 0; *answer && i < (*answer)->job_step_count; i++)
		slurm_xfree((void **)&(*answer)->job_steps[i].submit_line);
	if (*answer)
		slurm_free_job_step_info_response_msg(*answer);
}

/* One step's record, which points into `answer`; or NULL. */
static const job_step_info_t *request_step(job_step_info_response_msg_t **answer, uint32_t job,
					   uint32_t step)
{
	if (request_steps(answer, job) != SLURM_SUCCESS)
		return NULL;
	for (uint32_t i = 0; i < (*answer)->job_step_count; i++) {
		const job_step_info_t *info = &(*answer)->job_steps[i];

		if (info->step_id.job_id == job && info->step_id.step_id == step)
			return info;
	}
	return NULL;
}

/* Slurm names a step after its program, so ours are those whose srun was given the name. */
static bool is_our_step(const job_step_info_t *info, const char *name)
{
	AUTO_FREE char *option = memory_format(" --job-name=%s ", name);

	return strcmp(text_or_empty(info->name), name) == 0 &&
	       (!info->submit_line || strstr(info->submit_line, option));
}

static bool is_any_of_our_steps(const job_step_info_t *info)
{
	return is_our_step(info, ATTACH_STEP_NAME) || is_our_step(info, IDLE_STEP_NAME) ||
	       is_our_step(info, NODE_STEP_NAME) || is_our_step(info, SESSION_STEP_NAME);
}

static int64_t step_seconds_left(const job_step_info_t *info)
{
	const int64_t left = (int64_t)info->time_limit * 60 - info->run_time;

	if (info->time_limit == 0 || info->time_limit >= NO_VAL)
		return -1;
	return left > 0 ? left : 0;
}

int cluster_load_steps(struct steps *steps, uint32_t job, struct error *err)
{
	AUTO_STEPS_ANSWER job_step_info_response_msg_t *answer = NULL;

	cluster_free_steps(steps);
	if (request_steps(&answer, job) != SLURM_SUCCESS)
		return errno == ESLURM_INVALID_JOB_ID ? 0 : failed(err);
	steps->items = memory_resize(NULL, answer->job_step_count, sizeof(*steps->items));
	for (uint32_t i = 0; i < answer->job_step_count; i++) {
		const job_step_info_t *info = &answer->job_steps[i];

		if ((job == EVERY_JOB || info->step_id.job_id == job) && info->state == JOB_RUNNING)
			steps->items[steps->count++] = (struct running_step){
				.job = info->step_id.job_id,
				.id = info->step_id.step_id,
				.age = info->run_time,
				.seconds_left = step_seconds_left(info),
				.is_attach = is_our_step(info, ATTACH_STEP_NAME),
				.is_ours = is_any_of_our_steps(info),
				.tasks = info->num_tasks,
				.nodes = memory_format("%s", text_or_empty(info->nodes)),
			};
	}
	return 0;
}

void cluster_free_steps(struct steps *steps)
{
	for (size_t i = 0; i < steps->count; i++)
		free(steps->items[i].nodes);
	free(steps->items);
	*steps = (struct steps){ 0 };
}

bool cluster_step_has_timed_out(uint32_t job, uint32_t step)
{
	AUTO_STEPS_ANSWER job_step_info_response_msg_t *answer = NULL;
	const job_step_info_t *info = request_step(&answer, job, step);

	return info && (info->state & JOB_STATE_BASE) == JOB_TIMEOUT;
}

uint32_t cluster_step_limit(void)
{
	GUARDED;
	/* Another cluster's configuration. It is kept until the process ends. */
	static slurm_conf_t *theirs;

	if (working_cluster_rec && !theirs && slurm_load_ctl_conf(0, &theirs) != SLURM_SUCCESS)
		theirs = NULL;
	return theirs ? theirs->max_step_cnt : slurm_conf.max_step_cnt;
}

/* True if the step asked for GPUs as its job did, and binds no task to only some of them. */
static bool repeats_job(const job_step_info_t *step, const job_info_t *job)
{
	const char *const requests[][2] = { { step->tres_per_step, job->tres_per_job },
					    { step->tres_per_node, job->tres_per_node },
					    { step->tres_per_task, job->tres_per_task } };

	for (size_t i = 0; i < COUNT_OF(requests); i++)
		if (strcmp(text_or_empty(strstr(text_or_empty(requests[i][0]), "gres")),
			   text_or_empty(strstr(text_or_empty(requests[i][1]), "gres"))) != 0)
			return false;
	return !strstr(text_or_empty(step->tres_bind), "gpu");
}

bool cluster_step_has_all_gpus(const struct job *job, uint32_t step)
{
	AUTO_STEPS_ANSWER job_step_info_response_msg_t *answer = NULL;
	const job_step_info_t *info = request_step(&answer, job->id, step);

	return info && repeats_job(info, job->record);
}

int cluster_load_script(char **script, uint32_t job, struct error *err)
{
	size_t length;
	FILE *stream = open_memstream(script, &length);
	const int result = stream && request_script(stream, job) == SLURM_SUCCESS ? 0 : failed(err);

	return stream && fclose(stream) != 0 ? failed(err) : result;
}

int cluster_set_comment(uint32_t job, const char *comment, struct error *err)
{
	GUARDED;
	AUTO_FREE char *text = memory_format("%s", comment);
	job_desc_msg_t change;

	/* By number: an id in a string fans out to a whole array, or all parts of a het job. */
	slurm_init_job_desc_msg(&change);
#if SINCE(25, 11)
	change.step_id.job_id = job;
#else
	change.job_id = job;
#endif
	change.comment = text;
	return slurm_update_job(&change) == SLURM_SUCCESS ? 0 : failed(err);
}

int cluster_cancel(const struct job *job, struct error *err)
{
	GUARDED;
	const struct job_label label = job_label(job);

	if (slurm_kill_job2(label.text, SIGKILL, 0, NULL) == SLURM_SUCCESS)
		return 0;
	/* A heterogeneous job is ended with this error, if one of its parts has gone before. */
	return errno == ESLURM_ALREADY_DONE ? 0 : failed(err);
}
