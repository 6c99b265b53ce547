#include "spank/enter/login_shell.h"

#include <fcntl.h>
#include <string.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/variables.h"
#include "spank/ipc/lend.h"

#define PROFILE_MAX ((size_t)1 << 20)
#define RESTORE                                                                                    \
	"case $PATH in *\"$" LEND_JOB_PATH "\"*) ;; *) PATH=$" LEND_JOB_PATH ":$PATH ;; esac"

/* clang-format off */
/*
 * An interactive bash reads no BASH_ENV. But straight after the reset, bash.bashrc calls shopt. A
 * later file may reset it again, so that looks once more before the command, or the first prompt.
 */
static const char shopt_function[] =
	"() {\n"
	"	if [[ $- == *i* && ! ${devssh_seen-} ]] && builtin shopt -q login_shell; then\n"
	"		devssh_seen=profile\n"
	"		" RESTORE "\n"
	"		if [[ ${BASH_EXECUTION_STRING-} ]]; then\n"
	"			trap '[[ ${BASH_SOURCE-} ]] || { trap - DEBUG; " RESTORE "; }' DEBUG\n"
	"		else\n"
	"			devssh_prompt() {\n"
	"				local status=$?\n"
	"				[[ $devssh_seen == prompt ]] || " RESTORE "\n"
	"				devssh_seen=prompt\n"
	"				return $status\n"
	"			}\n"
	"			[[ ${PROMPT_COMMAND-} ]] || PROMPT_COMMAND=devssh_prompt\n"
	"		fi\n"
	"	fi\n"
	"	builtin shopt \"$@\"\n"
	"}";

/* sh reads nothing that a variable names, so its command must do it. */
static const char sh_function[] =
	"() {\n"
	"	[[ ${1-} != -l || ${2-} != -c ]] || set -- -lc \"${@:3}\"\n"
	"	[[ ${1-} != -lc || $# -lt 2 ]] || set -- -lc '" RESTORE "; '\"$2\" \"${@:3}\"\n"
	"	command sh \"$@\"\n"
	"}";
/* clang-format on */

/* As Debian's does. Those of Ubuntu and Red Hat only add to it. */
static bool profile_resets_path(void)
{
	AUTO_FREE char *profile = fd_read_path(AT_FDCWD, "/etc/profile", PROFILE_MAX, NULL);

	return profile && (strstr(profile, "PATH=\"/") || strstr(profile, "PATH=/"));
}

void login_shell_keep_path(struct list *environment, const char *script)
{
	const char *own = variables_get(environment, "BASH_ENV");

	/* A job that was submitted from a session has the script already. */
	if (own && !variables_get(environment, LEND_JOB_PATH))
		variables_set(environment, LEND_JOB_BASH_ENV, own);
	variables_set(environment, "BASH_ENV", script);
	variables_set(environment, LEND_JOB_PATH, variables_get(environment, "PATH"));
	/* Or VS Code would replace its environment with that of an interactive login shell. */
	variables_set(environment, "VSCODE_CLI", "1");
	if (profile_resets_path()) {
		variables_set(environment, LEND_SHOPT_FUNCTION, shopt_function);
		variables_set(environment, LEND_SH_FUNCTION, sh_function);
	}
}
