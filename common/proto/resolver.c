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

	/* Left ignored by whoever ran sbatch, it would hide the exit status. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &before);

	char *output = child_output(argv, environment, err);
	const char *complaint = output ? NULL : text_after(err->text, "devssh-resolve: ");

	sigaction(SIGCHLD, &before, NULL);
	if (complaint)
		error_set(err, "%s", complaint);
	else if (!output)
		error_set(err, "%s; ask the admin to install devssh on this host", err->text);
	return output;
}
