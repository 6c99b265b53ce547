#include "shell_hooks.h"

#include <string.h>

#include "common/proto/lend.h"
#include "common/util/memory.h"
#include "common/util/variables.h"

/* For an interactive bash that is not started as $SHELL. spank/lend/env.bash has the same text. */
#define PROMPT_HOOK                                                                                \
	"[ ! -r \"${DEVSSH_HOOKS-}/env.bash\" ] || [ \"${devssh_began-}\" ] || "                   \
	"DEVSSH_STARTUP=prompt . \"$DEVSSH_HOOKS/env.bash\""

/* The variable that leads each shell to its hook. bash and fish have none, so SHELL wraps them. */
static const struct {
	const char *shell, *variable, *file;
} ways[] = {
	{ "bash", "SHELL", "/bash" }, { "fish", "SHELL", "/fish" }, { "sh", "ENV", HOOK_SH },
	{ "dash", "ENV", HOOK_SH },   { "ash", "ENV", HOOK_SH },
};

static void displace(struct list *environment, const char *name, const char *hooks,
		     const char *file)
{
	AUTO_FREE char *own = memory_format(HOOK_OWN "%s", name);
	AUTO_FREE char *path = memory_format("%s%s", hooks, file);

	variables_set(environment, own, variables_get(environment, name));
	variables_set(environment, name, path);
}

const char *shell_hooks_install(struct list *environment, const char *hooks, const char *command)
{
	AUTO_FREE char *name = memory_format("%s", basename(variables_get(environment, "SHELL")));

	variables_set(environment, HOOK_DIRECTORY, hooks);
	displace(environment, "BASH_ENV", hooks, HOOK_BASH);
	/* Whatever the shell is: where chsh is not allowed, .bashrc starts zsh. */
	displace(environment, "ZDOTDIR", hooks, "");
	if (!variables_get(environment, "PROMPT_COMMAND"))
		variables_set(environment, "PROMPT_COMMAND", PROMPT_HOOK);
	for (size_t i = 0; i < COUNT_OF(ways); i++)
		if (strcmp(name, ways[i].shell) == 0)
			displace(environment, ways[i].variable, hooks, ways[i].file);
	/* Without this, VS Code's server adopts the environment of a shell, with its prompt. */
	variables_set(environment, "VSCODE_CLI", "1");
	if (!command || strcmp(name, "bash") != 0)
		return variables_get(environment, "SHELL");
	variables_set(environment, HOOK_STARTUP, "command");
	return variables_get(environment, HOOK_OWN "SHELL");
}
