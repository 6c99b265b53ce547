#include "resolver.h"

#include <signal.h>

#include "common/util/child.h"
#include "common/util/memory.h"
#include "common/util/text.h"

char *resolver_ask(const char *option, const char *value, char *const *environment,
		   struct error *err)
{
	AUTO_FREE char *word = memory_format("--%s=%s", option, value);
	char *const argv[] = { BINDIR "/devssh-resolve", word, NULL };
	struct sigaction before;

	/* Whoever ran sbatch may have left SIGCHLD ignored, which would hide the exit status. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &before);

	char *output = child_output(argv, environment, err);

	sigaction(SIGCHLD, &before, NULL);
	if (output)
		return output;

	/* The caller puts its own name in front. */
	const char *bare = text_after(err->text, "devssh-resolve: ");

	if (bare)
		error_set_code(err, err->code, "%s", bare);
	if (err->code != ERROR_CHILD_COMPLAINED)
		error_add_remedy(err, "ask the admin to install devssh on this host");
	return NULL;
}
