#include "spank/enter/environment.h"

#include <string.h>
#include <unistd.h>

#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "spank/ipc/job_variables.h"

/* These name the terminal, login or editor from which the job was submitted. */
static const char *const of_submit_host[] = {
	"SSH_CLIENT=",
	"SSH_CONNECTION=",
	"SSH_TTY=",
	"SSH_AUTH_SOCK=",
	"SSH_AGENT_PID=",
	"SSH_ORIGINAL_COMMAND=",
	"SSH_USER_AUTH=",
	"TERM=",
	"TERM_PROGRAM",
	"COLORTERM=",
	"COLUMNS=",
	"LINES=",
	"TMUX=",
	"TMUX_PANE=",
	"STY=",
	"WINDOW=",
	"GPG_TTY=",
	"XDG_SESSION_",
	"DBUS_SESSION_BUS_ADDRESS=",
	"VSCODE_IPC_HOOK",
	"VSCODE_GIT_",
	"OLDPWD=",
	"_=",
	NULL,
};

/* sshd makes these up; the task's own are better. */
static const char *const fallbacks[] = { "HOME", "USER", "LOGNAME", "PATH", "TZ" };

static void drop_if_missing(struct list *environment, const char *name)
{
	const char *directory = variables_get(environment, name);

	if (directory && access(directory, W_OK) < 0)
		variables_set(environment, name, NULL);
}

static void drop_submit_host(struct list *environment)
{
	const char *display = variables_get(environment, "DISPLAY");

	if (variables_get(environment, "VSCODE_IPC_HOOK_CLI")) {
		variables_set(environment, "GIT_ASKPASS", NULL);
		variables_set(environment, "BROWSER", NULL);
	}
	/* A forwarded display, unlike one that the image or the job runs. */
	if (display && text_after(display, "localhost:")) {
		variables_set(environment, "DISPLAY", NULL);
		variables_set(environment, "XAUTHORITY", NULL);
	}
	drop_if_missing(environment, "XDG_RUNTIME_DIR");
	drop_if_missing(environment, "TMPDIR");
	variables_drop(environment, of_submit_host);
}

static bool takes_from_sshd(const struct list *environment, const char *name, bool forwards_x11)
{
	if (strcmp(name, "XAUTHORITY") == 0)
		return forwards_x11;
	for (size_t i = 0; i < COUNT_OF(fallbacks); i++)
		if (strcmp(name, fallbacks[i]) == 0)
			return !variables_get(environment, name);
	return strcmp(name, "MAIL") != 0;
}

void environment_for_session(struct list *environment, char *const *from_sshd)
{
	bool forwards_x11 = false;

	for (char *const *variable = from_sshd; *variable; variable++)
		forwards_x11 = forwards_x11 || text_after(*variable, "DISPLAY=");
	drop_submit_host(environment);
	/* xauth has written the cookie where sshd's environment says. */
	if (forwards_x11)
		variables_set(environment, "XAUTHORITY", NULL);
	for (; *from_sshd; from_sshd++) {
		AUTO_FREE char *name = memory_format("%s", *from_sshd);
		char *value = name;

		strsep(&value, "=");
		if (value && takes_from_sshd(environment, name, forwards_x11))
			variables_set(environment, name, value);
	}
	job_variables_mark(environment);
}
