#include "intent.h"

#include <errno.h>
#include <fcntl.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <stdio.h>
#include <string.h>

#include "cluster.h"
#include "comment_tag.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "guard.h"

#define SCRIPT_MAX ((size_t)512 << 20) /* the most that max_script_size can be */

extern slurm_conf_t slurm_conf;

/* Where slurmd keeps the script that it runs. Any other layout only costs a request. */
static char *read_from_spool(uint32_t job, const char *node)
{
	const char *spool = slurm_conf.slurmd_spooldir ? slurm_conf.slurmd_spooldir : "";
	const char *pattern = strstr(spool, "%n");
	AUTO_FREE char *directory = pattern ? memory_format("%.*s%s%s", (int)(pattern - spool),
							    spool, node, pattern + 2) :
					      memory_format("%s", spool);
	AUTO_FREE char *path = memory_format("%s/job%05u/slurm_script", directory, job);

	return fd_read_path(AT_FDCWD, path, SCRIPT_MAX, NULL);
}

static int write_script(FILE *stream, uint32_t job)
{
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 11, 0)
	slurm_step_id_t id = SLURM_STEP_ID_INITIALIZER;

	id.job_id = job;
	/* Slurm's calls came to take the whole id one by one, over two releases. */
	return slurm_job_batch_script(stream,
				      _Generic(&slurm_job_batch_script, int (*)(FILE *, uint32_t)
					       : job, default
					       : id));
#else
	return slurm_job_batch_script(stream, job);
#endif
}

static int request_script(struct script_signs *signs, uint32_t job, struct error *err)
{
	GUARDED;
	AUTO_FREE char *script = NULL;
	size_t length;
	FILE *stream = open_memstream(&script, &length);

	if (!stream)
		return error_set(err, "%s", strerror(errno));

	const int result = write_script(stream, job);
	const int failure = errno;

	if (fclose(stream) != 0 || result != SLURM_SUCCESS)
		return error_set(err, "%s", slurm_strerror(failure));
	*signs = signs_in_script(script);
	return 0;
}

/* A heterogeneous job's first part has the script, and the server that was given the options. */
static bool has_leader(const struct job *job)
{
	return job->het_id && job->het_id != job->id;
}

struct intent intent_of(const struct job *job, const char *node)
{
	AUTO_FREE char *script =
		node && strcmp(job->batch_node, node) == 0 ? read_from_spool(job->id, node) : NULL;
	struct comment_tag tag = { 0 };

	comment_tag_find(&tag, job->comment, job->id, job->restarts);
	return (struct intent){
		.is_complete = (script || !*job->batch_node) && !has_leader(job),
		.place = tag.place,
		.had_container = tag.has_container,
		.script = signs_in_script(script ? script : ""),
	};
}

static int load_record(struct jobs *jobs, uint32_t job, struct error *err)
{
	if (cluster_load_job(jobs, job, err) < 0)
		return -1;
	return jobs->count > 0 ? 0 : error_set(err, "the controller does not list the job");
}

int intent_load(struct intent *intent, uint32_t job, const char *node, struct error *err)
{
	AUTO_JOBS struct jobs jobs = { 0 };

	if (load_record(&jobs, job, err) < 0)
		return -1;

	const struct intent own = intent_of(jobs.items, node);
	struct intent all = own;

	if (has_leader(jobs.items)) {
		if (load_record(&jobs, jobs.items->het_id, err) < 0)
			return -1;
		all = intent_of(jobs.items, node);
		all.had_container |= own.had_container;
		if (own.place != SAID_NOTHING)
			all.place = own.place;
	}
	if (!all.is_complete && request_script(&all.script, jobs.items->id, err) < 0)
		return -1;
	all.is_complete = true;
	*intent = all;
	return 0;
}
