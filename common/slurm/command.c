#include "command.h"

#include <stdlib.h>
#include <string.h>

#include "common/util/memory.h"
#include "common/util/search.h"
#include "common/util/text.h"
#include "config.h"

char *command_find(const char *name)
{
	const char *given = getenv(SLURM_BIN_VARIABLE);
	const char *path = getenv("PATH");
	AUTO_FREE char *directories =
		memory_format("%s:%s:" SLURM_BINDIR, given ? given : "", path ? path : "");

	return search_program(directories, name);
}

bool command_is(const char *executable, const char *name)
{
	const char *rest = text_after(basename(executable), name);

	/* Debian has slurmstepd-wlm, a site may have srun.real, and an upgrade adds " (deleted)". */
	return rest && (!*rest || strchr("-. ", *rest));
}
