#include "spank/server/container/job_processes.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/slurm/step.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "spank/ipc/attach.h"

#define STEP_LABEL "/step_"

/*
 * Our line of /proc/PID/cgroup, up to the step's id; NULL if Slurm has us in no cgroup. What comes
 * before that names the job, in a way that differs between releases.
 */
static char *own_cgroup_stem(void)
{
	AUTO_FREE char *cgroups = process_read(getpid(), "cgroup");

	for (char *rest = cgroups; rest;) {
		const char *line = strsep(&rest, "\n");
		const char *step = strstr(line, STEP_LABEL);

		if (step)
			return memory_format("%.*s" STEP_LABEL, (int)(step - line), line);
	}
	return NULL;
}

static bool step_after(uint32_t *step, char *text, const char *stem)
{
	char *found = text ? strstr(text, stem) : NULL;

	if (!found)
		return false;
	found += strlen(stem);
	return step_parse(step, strsep(&found, "/] \n"));
}

static bool step_by_cgroup(uint32_t *step, pid_t pid, const char *stem)
{
	AUTO_FREE char *cgroups = process_read(pid, "cgroup");

	return step_after(step, cgroups, stem);
}

/* With no cgroups: by the title of its slurmstepd, "slurmstepd: [12.0]". */
static bool step_by_ancestry(uint32_t *step, const struct processes *all,
			     const struct process *process, uint32_t job)
{
	AUTO_FREE char *stem = memory_format("slurmstepd: [%u.", job);
	const struct process *parent = process;

	for (size_t hops = 0; parent && hops < all->count; hops++) {
		process = parent;
		parent = processes_find(all, process->parent);
	}

	AUTO_FREE char *title = process_read(process->parent, "cmdline");

	return step_after(step, title, stem);
}

static bool is_of_a_server(const struct processes *all, const struct process *process)
{
	for (size_t i = 0; i < all->count; i++)
		if (strcmp(all->items[i].name, SERVER_NAME) == 0 &&
		    processes_descends(all, process, all->items[i].pid))
			return true;
	return false;
}

/* A server has no such ancestor, but was told its job and step. */
static bool describe_server(struct job_process *member, uint32_t job)
{
	AUTO_CLOSE int fd = process_open(member->process.pid, "cmdline", O_RDONLY);
	AUTO_LIST struct list argv = { 0 };
	uint32_t its_job;

	if (list_read(&argv, fd) < 0)
		return false;

	const char *job_text = variables_get(&argv, "--job");
	const char *its_step = variables_get(&argv, "--step");

	member->is_attach_server = variables_get(&argv, "--" ATTACH_OPTION);
	return job_text && its_step && text_to_number(job_text, &its_job) && its_job == job &&
	       step_parse(&member->step, its_step);
}

static int by_age(const void *one, const void *other)
{
	const struct process *a = &((const struct job_process *)one)->process;
	const struct process *b = &((const struct job_process *)other)->process;

	return a->start == b->start ? a->pid - b->pid : a->start < b->start ? -1 : 1;
}

struct job_processes job_processes_list(const struct server *server)
{
	AUTO_PROCESSES struct processes all = processes_list();
	AUTO_FREE char *stem = own_cgroup_stem();
	struct job_processes in_job = { memory_resize(NULL, all.count, sizeof(struct job_process)),
					0 };

	for (size_t i = 0; i < all.count; i++) {
		const struct process *process = &all.items[i];
		struct job_process member = { .process = *process };
		bool belongs;

		if (strcmp(process->name, SERVER_NAME) == 0)
			belongs = describe_server(&member, server->job);
		else if (stem)
			belongs = step_by_cgroup(&member.step, process->pid, stem);
		else
			belongs = step_by_ancestry(&member.step, &all, process, server->job);
		if (belongs && !is_of_a_server(&all, process))
			in_job.items[in_job.count++] = member;
	}
	qsort(in_job.items, in_job.count, sizeof(*in_job.items), by_age);
	return in_job;
}

void job_processes_free(struct job_processes *in_job)
{
	free(in_job->items);
	*in_job = (struct job_processes){ 0 };
}
