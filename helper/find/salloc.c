#include "salloc.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/slurm/signs.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"

/* As Slurm passes --devssh-place on to the allocation's steps. */
#define PLACE_VARIABLE "SLURM_SPANK__SLURM_SPANK_OPTION_devssh_devssh_place"
#define TEXT_MAX 4096

static enum place_option place_in_shell(uint32_t pid, uint32_t job)
{
	AUTO_FREE char *path = memory_format("/proc/%u/environ", pid);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	AUTO_LIST struct list environment = { 0 };
	enum place_option place = SAID_NOTHING;
	uint32_t its_job;

	list_read(&environment, fd);

	const char *job_text = variables_get(&environment, "SLURM_JOB_ID");
	const char *said = variables_get(&environment, PLACE_VARIABLE);

	if (!job_text || !text_to_number(job_text, &its_job) || its_job != job ||
	    (said && place_option_parse(&place, said)))
		return place;
	return *signs_in_environment(environment.items).text ? SAID_CONTAINER : SAID_NOTHING;
}

/* The first child of that process, if it is an salloc of ours; else 0. */
static uint32_t shell_of(const char *process)
{
	AUTO_CLOSE int directory = open(process, O_PATH | O_CLOEXEC);
	struct stat st;
	uint32_t child = 0;

	if (fstat(directory, &st) < 0 || st.st_uid != getuid())
		return 0;

	/* The name only narrows the search, since reading a stuck process's environment blocks. */
	AUTO_FREE char *name = fd_read_path(directory, "comm", TEXT_MAX, NULL);
	AUTO_FREE char *list = memory_format("task/%s/children", basename(process));
	AUTO_FREE char *children = name && strcmp(name, "salloc\n") == 0 ?
					   fd_read_path(directory, list, TEXT_MAX, NULL) :
					   NULL;

	if (children)
		text_scan_number(children, &child);
	return child;
}

enum place_option salloc_place(uint32_t job)
{
	enum place_option place = SAID_NOTHING;
	glob_t processes;

	if (glob("/proc/[1-9]*", GLOB_NOSORT, NULL, &processes) != 0)
		return place;
	for (size_t i = 0; i < processes.gl_pathc && place == SAID_NOTHING; i++) {
		const uint32_t shell = shell_of(processes.gl_pathv[i]);

		if (shell)
			place = place_in_shell(shell, job);
	}
	globfree(&processes);
	return place;
}
