#include "own_program.h"

#include <string.h>
#include <unistd.h>

#include "common/proto/node.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "job_context.h"
#include "processes.h"

static bool is_installation(const char *directory)
{
	AUTO_FREE char *library = memory_format("%s/%s", directory, basename(ENTER_LIBRARY));

	return strcmp(directory, PKGLIBEXECDIR) == 0 || access(library, F_OK) == 0;
}

/* An upgrade changes the name of a running file, but not its directory. */
static bool runs_own_file(pid_t pid)
{
	struct process_link executable = process_link(pid, "exe");
	char *slash = strrchr(executable.text, '/');

	/* The directory decides. Testing the name first avoids users' filesystems, which may hang. */
	if (!slash || !(text_after(slash, "/devssh") || text_after(slash, "/.nfs")))
		return false;
	*slash = '\0';
	return is_installation(executable.text);
}

enum own_program own_program_of(pid_t pid)
{
	if (!runs_own_file(pid))
		return OWN_NONE;

	AUTO_FREE char *started_as = process_read(pid, "cmdline");
	const char *name = started_as ? basename(started_as) : "";

	if (strcmp(name, SERVER_NAME) == 0)
		return OWN_SERVER;
	return strcmp(name, basename(NODE_PROGRAM)) == 0 ? OWN_NODE : OWN_OTHER;
}
