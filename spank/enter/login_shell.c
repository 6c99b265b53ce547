#include "spank/enter/login_shell.h"

#include <fcntl.h>
#include <string.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/variables.h"
#include "spank/ipc/lend.h"

#define PROFILE_MAX ((size_t)1 << 20)
#define JOBS_FIRST "PATH=${" LEND_JOB_PATH ":+$" LEND_JOB_PATH ":}$PATH"

/* An interactive bash reads no BASH_ENV. But straight after the reset, bash.bashrc calls shopt. */
#define SHOPT                                                                                                          \
	"() { if [[ $- == *i* && ! ${devssh_seen-} ]] && builtin shopt -q login_shell; then devssh_seen=1 " JOBS_FIRST \
	"; fi; builtin shopt \"$@\"; }"

/* sh reads nothing that a variable names, so its command must do it. */
#define SH                                                                                                                                          \
	"() { if [[ ${1-} == -l && ${2-} == -c ]]; then set -- -lc \"${@:3}\"; fi; if [[ ${1-} == -lc && $# -gt 1 ]]; then set -- -lc '" JOBS_FIRST \
	"; '\"$2\" \"${@:3}\"; fi; command sh \"$@\"; }"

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
		variables_set(environment, LEND_SHOPT_FUNCTION, SHOPT);
		variables_set(environment, LEND_SH_FUNCTION, SH);
	}
}
