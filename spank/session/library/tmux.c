#include "tmux.h"

#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/memory.h"
#include "common/util/variables.h"
#include "spank/session/session_directory.h"

#define TERMINFO_MAX 32768

#define SYSTEM_DATABASES "/etc/terminfo:/lib/terminfo:/usr/share/terminfo"

/* The user's own terminal, and then those that tmux may name in its panes' TERM. */
static struct terminal {
	const char *name;
	char *description;
	size_t length;
} terminals[] = { { .name = NULL },
		  { .name = "tmux-256color" },
		  { .name = "tmux" },
		  { .name = "screen-256color" },
		  { .name = "screen" } };

static void read_terminal(struct terminal *terminal, const char *databases)
{
	AUTO_FREE char *all = memory_format("%s", databases);
	const char *name = terminal->name;

	if (!name || !*name || strchr(name, '/'))
		return;
	for (char *rest = all; rest && !terminal->description;) {
		const char *database = strsep(&rest, ":");
		AUTO_FREE char *path = memory_format("%s/%c/%s", database, *name, name);

		if (*database == '/')
			terminal->description =
				fd_read_path(AT_FDCWD, path, TERMINFO_MAX, &terminal->length);
	}
}

void tmux_prepare(void)
{
	const char *home = getenv("HOME");
	const char *one = getenv("TERMINFO");
	const char *more = getenv("TERMINFO_DIRS");
	/* The user's own databases come last, since a home may be slow to answer. */
	AUTO_FREE char *all = memory_format(SYSTEM_DATABASES ":%s:%s/.terminfo:%s", one ? one : "",
					    home ? home : "", more ? more : "");

	/* tmux stops if it gets none of these locales. The C library keeps what it has loaded. */
	if (!setlocale(LC_CTYPE, "en_US.UTF-8") && !setlocale(LC_CTYPE, "C.UTF-8"))
		setlocale(LC_CTYPE, "");
	terminals[0].name = getenv("TERM");
	for (size_t i = 0; i < COUNT_OF(terminals); i++)
		read_terminal(&terminals[i], i == 0 ? all : SYSTEM_DATABASES);
}

static void write_terminal(const struct terminal *terminal, const char *database)
{
	AUTO_FREE char *folder = memory_format("%s/%c", database, *terminal->name);
	AUTO_FREE char *path = memory_format("%s/%s", folder, terminal->name);
	AUTO_FREE char *draft = memory_format("%s/%s", folder, local_random_name().text);

	if (access(path, F_OK) == 0)
		return;
	mkdir(database, 0700);
	mkdir(folder, 0700);

	AUTO_CLOSE int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd >= 0 && fd_write_all(fd, terminal->description, terminal->length) == 0)
		rename(draft, path);
}

/* The descriptions go into files, since programs in the panes need them too. */
void tmux_offer_terminals(struct list *environment, const struct session_directory *shared)
{
	struct session_directory directory;
	AUTO_CLOSE int fd = session_directory_open(shared, &directory);

	if (fd < 0)
		return;

	AUTO_FREE char *database = memory_format("%s/terminfo", directory.path);
	const char *own = variables_get(environment, "TERMINFO_DIRS");
	/* An empty item stands for the usual place, which so comes first. */
	AUTO_FREE char *all = memory_format("%s:%s", own ? own : "", database);

	for (size_t i = 0; i < COUNT_OF(terminals); i++)
		if (terminals[i].description)
			write_terminal(&terminals[i], database);
	if (!own || !strstr(own, database))
		variables_set(environment, "TERMINFO_DIRS", all);
}
