#include "srun_parent.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"

#define CHILDREN_MAX 4096
#define WRAPPERS_MAX 4 /* a site's scripts around srun */

enum { WATCH_SIGNALS, WATCH_CALLER, WATCH_STREAM, WATCH_COUNT };

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define SKIP(value, if_equal, if_not) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, if_equal, if_not)

/*
 * At a shutdown, srun would answer SIGTERM by killing its step, and no option stops that. So the
 * calls by which it takes that signal succeed and do nothing: sigaction() for it or SIGHUP, and a
 * sigprocmask() that blocks signals for good. Returns the others, which srun must start with
 * blocked.
 */
static sigset_t let_term_kill_srun(void)
{
	static const int others[] = { SIGINT, SIGQUIT, SIGCONT, SIGALRM, SIGUSR1, SIGUSR2, SIGPIPE };
	static struct sock_filter instructions[] = {
		LOAD(nr),
		SKIP(SYS_rt_sigaction, 0, 3),
		LOAD(args[0]),
		SKIP(SIGTERM, 6, 0),
		SKIP(SIGHUP, 5, 6),
		SKIP(SYS_rt_sigprocmask, 0, 5),
		LOAD(args[0]),
		SKIP(SIG_BLOCK, 0, 3),
		LOAD(args[2]), /* where to save the old mask */
		SKIP(0, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	const struct sock_fprog program = { COUNT_OF(instructions), instructions };
	sigset_t blocked;

	signal(SIGTERM, SIG_DFL);
	signal(SIGHUP, SIG_DFL);
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program);
	sigemptyset(&blocked);
	for (size_t i = 0; i < COUNT_OF(others); i++)
		sigaddset(&blocked, others[i]);
	return blocked;
}

static int attend(pid_t srun, int caller, int stream)
{
	sigset_t signals;
	int status;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);

	struct pollfd watched[WATCH_COUNT] = { { signalfd(-1, &signals, 0), POLLIN, 0 },
					       { caller, POLLIN, 0 },
					       { -1, POLLIN, 0 } };

	while (waitpid(srun, &status, WNOHANG) == 0) {
		struct signalfd_siginfo info;
		char unwanted[4096];

		poll(watched, WATCH_COUNT, -1);
		if (watched[WATCH_SIGNALS].revents &&
		    read(watched[WATCH_SIGNALS].fd, &info, sizeof(info)) < 0)
			continue;
		if (watched[WATCH_STREAM].revents && read(stream, unwanted, sizeof(unwanted)) <= 0)
			watched[WATCH_STREAM].fd = -1;
		if (watched[WATCH_CALLER].revents) {
			shutdown(stream, SHUT_WR);
			watched[WATCH_CALLER].fd = -1;
			watched[WATCH_STREAM].fd = stream;
		}
	}
	return child_exit_status(status);
}

int srun_parent_start(struct worker *parent, const struct child *srun, int stream, bool long_lived)
{
	const int kept[] = { srun->fds[STDIN_FILENO], srun->fds[STDERR_FILENO], stream };
	struct child child = *srun;
	struct error err;
	sigset_t all;
	sigset_t blocked;

	if (worker_start(parent, "devssh-srun", kept, COUNT_OF(kept)) != 0)
		return parent->pid < 0 ? -1 : 0;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	signal(SIGCHLD, SIG_DFL);
	setsid();
	if (long_lived) {
		blocked = let_term_kill_srun();
		child.blocked = &blocked;
	}

	const pid_t pid = child_start(&child, &err);

	if (pid < 0) {
		text_print(srun->fds[STDERR_FILENO], "%s", err.text);
		_exit(EXIT_FAILURE);
	}
	/* Whoever reads srun's output, or the caller's, must not wait for this process. */
	close(srun->fds[STDIN_FILENO]);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fd != stream && fd != parent->channel)
			close(fd);
	_exit(attend(pid, parent->channel, stream));
}

static int open_in_proc(pid_t pid, const char *name)
{
	AUTO_FREE char *path = memory_format("/proc/%d/%s", pid, name);

	return open(path, O_PATH | O_CLOEXEC);
}

/* srun has several threads, which tells it from a site's script that forks too. */
static bool is_fork_of_srun(pid_t child, pid_t parent)
{
	AUTO_CLOSE int threads = open_in_proc(parent, "task");
	AUTO_CLOSE int parents_program = open_in_proc(parent, "exe");
	AUTO_CLOSE int childs_program = open_in_proc(child, "exe");
	struct stat st;

	/* A directory has two links more than it has entries. */
	return fstat(threads, &st) == 0 && st.st_nlink > 3 &&
	       fd_is_same_file(parents_program, childs_program);
}

/* The oldest child of `parent`, or 0. */
static pid_t child_of(pid_t parent)
{
	AUTO_FREE char *path = memory_format("/proc/%d/task/%d/children", parent, parent);
	AUTO_FREE char *children = fd_read_path(AT_FDCWD, path, CHILDREN_MAX, NULL);
	uint32_t child;

	return children && text_scan_number(children, &child) ? (pid_t)child : 0;
}

void srun_parent_spare_step(pid_t parent)
{
	pid_t process = child_of(parent);

	for (int depth = 0; process > 0 && depth <= WRAPPERS_MAX; depth++) {
		const pid_t child = child_of(process);

		if (child > 0 && is_fork_of_srun(child, process)) {
			kill(child, SIGKILL);
			return;
		}
		process = child;
	}
}
