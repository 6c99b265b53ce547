#include "intent.h"

#include <fcntl.h>
#include <slurm/slurm.h>
#include <string.h>

#include "cluster.h"
#include "comment_tag.h"
#include "common/util/fd.h"
#include "common/util/memory.h"

#define SCRIPT_MAX ((size_t)512 << 20) /* the most that max_script_size can be */

extern slurm_conf_t slurm_conf;

/* Reads slurmd's copy of the script. If it is not found there, the controller is asked for it. */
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

int intent_load(struct intent *intent, uint32_t job, const char *node, struct error *err)
{
	AUTO_JOBS struct jobs jobs = { 0 };

	if (cluster_require_job(&jobs, job, err) < 0)
		return -1;

	const struct intent own = intent_of(jobs.items, node);
	struct intent all = own;

	if (has_leader(jobs.items)) {
		if (cluster_require_job(&jobs, jobs.items->het_id, err) < 0)
			return -1;
		all = intent_of(jobs.items, node);
		all.had_container |= own.had_container;
		if (own.place != SAID_NOTHING)
			all.place = own.place;
	}

	AUTO_FREE char *script = NULL;

	if (!all.is_complete && cluster_load_script(&script, jobs.items->id, err) < 0)
		return -1;
	if (script)
		all.script = signs_in_script(script);
	all.is_complete = true;
	*intent = all;
	return 0;
}
