#include "environment.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "common/proto/exec.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "common/variables/job_variables.h"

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

/* With any of these, the program was started as a rank that can join the others. */
static const char *const of_mpi_launcher[] = { "PMIX_RANK", "PMI_RANK", "PALS_RANKID",
					       "I_MPI_PMI_LIBRARY" };

/* A second process that used these would join as that rank, and the step would be killed. */
static const char *const of_rank[] = {
	"PMI_",
	"PMIX_RANK=",
	"PMIX_NAMESPACE=",
	"PMIX_ID=",
	"PMIX_SERVER_",
	"PMIX_DSTORE_",
	"PMIX_SYSTEM_TMPDIR=",
	"PMIX_HOSTNAME=",
	"PMIX_VERSION=",
	"PMIX_SECURITY_MODE=",
	"PMIX_PTL_MODULE=",
	"PMIX_GDS_MODULE=",
	"PMIX_BFROP_",
	"PALS_",
	"SLURM_PMI",
	"SLURM_SRUN_COMM_",
	/* By this Open MPI knows that srun started it, and then fails for want of PMI. */
	"SLURM_STEP_ID=",
	/* What Open MPI's mpirun tells its ranks. The user's own settings have other names. */
	"OMPI_COMM_WORLD_",
	"OMPI_UNIVERSE_SIZE=",
	"OMPI_APP_CTX_NUM_PROCS=",
	"OMPI_NUM_APP_CTX=",
	"OMPI_FIRST_RANKS=",
	"OMPI_FILE_LOCATION=",
	"OMPI_COMMAND=",
	"OMPI_ARGV=",
	"OMPI_MCA_ess",
	"OMPI_MCA_orte_",
	"OMPI_MCA_pmix=",
	"OMPI_MCA_initial_wdir=",
	"PRTE_LAUNCHED=",
	/* What MPICH's and Intel's launchers tell theirs. */
	"MPI_LOCALRANKID=",
	"MPI_LOCALNRANKS=",
	"HYDI_CONTROL_FD=",
	NULL,
};

/* sshd makes up values for these, which serve only where the task has none. */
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

static void drop_rank(struct list *environment)
{
	for (size_t i = 0; i < COUNT_OF(of_mpi_launcher); i++) {
		if (variables_get(environment, of_mpi_launcher[i])) {
			variables_drop(environment, of_rank);
			return;
		}
	}
}

static bool has_any(char *const *variables, const char *prefix)
{
	for (; variables && *variables; variables++)
		if (text_after(*variables, prefix))
			return true;
	return false;
}

/* The client's locale serves where the job has set none, and overrides no part of the job's. */
static bool takes_locale(const struct list *job, const char *name)
{
	if (variables_get(job, "LANG") || variables_get(job, "LC_ALL"))
		return false;
	return strcmp(name, "LC_ALL") == 0 ? !has_any(job->items, "LC_") :
					     !variables_get(job, name);
}

static bool takes_from_sshd(const struct list *environment, const char *name, bool forwards_x11)
{
	if (strcmp(name, "LANG") == 0 || text_after(name, "LC_"))
		return takes_locale(environment, name);
	if (strcmp(name, "XAUTHORITY") == 0)
		return forwards_x11;
	for (size_t i = 0; i < COUNT_OF(fallbacks); i++)
		if (strcmp(name, fallbacks[i]) == 0)
			return !variables_get(environment, name);
	return strcmp(name, "MAIL") != 0 && fnmatch(EXEC_VARIABLES, name, 0) != 0;
}

void environment_for_session(struct list *environment, char *const *from_sshd)
{
	const bool forwards_x11 = has_any(from_sshd, "DISPLAY=");
	AUTO_LIST struct list job = { 0 };

	drop_submit_host(environment);
	drop_rank(environment);
	if (environment->items)
		list_add_all(&job, environment->items);
	/* xauth has written the cookie where sshd's environment says. */
	if (forwards_x11)
		variables_set(environment, "XAUTHORITY", NULL);
	for (; *from_sshd; from_sshd++) {
		AUTO_FREE char *name = memory_format("%s", *from_sshd);
		char *value = name;

		strsep(&value, "=");
		if (value && takes_from_sshd(&job, name, forwards_x11))
			variables_set(environment, name, value);
	}
	job_variables_mark(environment);
}
