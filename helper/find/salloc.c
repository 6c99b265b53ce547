#include "salloc.h"

#include <fcntl.h>

#include "common/slurm/signs.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "helper/base/running.h"

/* As Slurm passes --devssh-place on to the allocation's steps. */
#define PLACE_VARIABLE "SLURM_SPANK__SLURM_SPANK_OPTION_devssh_devssh_place"
#define TEXT_MAX 4096

static enum place_option place_in_shell(uint32_t pid, uint32_t job)
{
	AUTO_LIST struct list environment = { 0 };
	enum place_option place = SAID_NOTHING;
	uint32_t its_job;

	running_read_environment(&environment, pid);

	const char *job_text = variables_get(&environment, "SLURM_JOB_ID");
	const char *said = variables_get(&environment, PLACE_VARIABLE);

	if (!job_text || !text_to_number(job_text, &its_job) || its_job != job ||
	    (said && place_option_parse(&place, said)))
		return place;
	return *signs_in_environment(environment.items).text ? SAID_CONTAINER : SAID_NOTHING;
}

enum place_option salloc_place(uint32_t job)
{
	AUTO_FREE uint32_t *sallocs = NULL;
	const size_t count = running_find(&sallocs, "salloc");
	enum place_option place = SAID_NOTHING;

	for (size_t i = 0; i < count && place == SAID_NOTHING; i++) {
		AUTO_FREE char *path =
			memory_format("/proc/%u/task/%u/children", sallocs[i], sallocs[i]);
		AUTO_FREE char *children = fd_read_path(AT_FDCWD, path, TEXT_MAX, NULL);
		uint32_t shell;

		/* The shell is salloc's first child. */
		if (children && text_scan_number(children, &shell))
			place = place_in_shell(shell, job);
	}
	return place;
}
