#include "shell.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util/memory.h"
#include "common/util/search.h"
#include "common/util/variables.h"

static char *find(const char *name, const struct list *environment)
{
	const char *path = variables_get(environment, "PATH");
	AUTO_FREE char *directories = memory_format("/bin:/usr/bin:%s", path ? path : "");

	return search_program(directories, name);
}

char *shell_choose(const char *users_shell, const struct list *environment)
{
	const char *name = basename(users_shell);
	char *shell = NULL;

	/* These shells keep a user out of the node's own sshd, but not out of srun or a job. */
	if (strcmp(name, "nologin") != 0 && strcmp(name, "false") != 0)
		shell = access(users_shell, X_OK) == 0 ? memory_format("%s", users_shell) :
							 find(name, environment);
	if (!shell)
		shell = find("bash", environment);
	return shell ? shell : memory_format("/bin/sh");
}
