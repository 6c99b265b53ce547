/*
 * sshd would make the agent's socket in /tmp or, from OpenSSH 10.1, in the home, and leave it there
 * if it is killed. It goes in the session directory instead, where one link leads to that of the
 * newest login. So a shell in tmux keeps a name that works.
 */
#include "agent.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/list.h"
#include "common/util/local.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "entry.h"
#include "forwards.h"

#define LINK "/agent"

static struct sockaddr_un real = { .sun_family = AF_UNIX };

/* The last directory that sshd believes it has made. The socket in there is the agent's. */
static char pretended[sizeof(real.sun_path)];

/* sshd makes and removes directories only for the agent's socket, so it need not really do so. */
static bool is_sshd(void)
{
	return entry.has_target && !entry.in_session;
}

static bool is_for_agent(const char *path)
{
	return is_sshd() && *pretended && text_after(path, pretended);
}

/* OpenSSH 10.1 calls this for the home. Some builds have a mkdtemp() of their own that calls it. */
STAND_IN int mkdir(const char *path, mode_t mode)
{
	if (!is_sshd())
		return mkdirat(AT_FDCWD, path, mode);
	snprintf(pretended, sizeof(pretended), "%s/", path);
	return 0;
}

STAND_IN char *mkdtemp(char *template)
{
	char *(*const next)(char *) = (char *(*)(char *))dlsym(RTLD_NEXT, "mkdtemp");

	return is_sshd() && mkdir(template, 0700) == 0 ? template : next(template);
}

STAND_IN int rmdir(const char *path)
{
	return is_sshd() ? 0 : unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

/* An sshd that was killed has left its socket behind. */
static bool is_listening(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	text_copy(address.sun_path, sizeof(address.sun_path), path);
	return connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0 || errno == EAGAIN;
}

static void link_to(const char *path)
{
	AUTO_FREE char *link = memory_format("%s" LINK, entry.shared.path);
	AUTO_FREE char *draft = memory_format("%s/%s", entry.shared.path, local_random_name().text);

	/* Relative, so that it can also be followed from outside the container. */
	if (symlink(basename(path), draft) == 0)
		rename(draft, link);
}

static void link_to_newest(void)
{
	AUTO_FREE char *pattern = memory_format("%s" LINK "-*", entry.shared.path);
	glob_t all;

	if (glob(pattern, 0, NULL, &all) != 0)
		return;
	for (size_t i = all.gl_pathc; i-- > 0;) {
		if (is_listening(all.gl_pathv[i])) {
			link_to(all.gl_pathv[i]);
			break;
		}
	}
	globfree(&all);
}

STAND_IN int bind(int fd, __CONST_SOCKADDR_ARG wanted, socklen_t length)
{
	const struct sockaddr_un *address = wanted.__sockaddr_un__;

	if (!forwards_may_bind(wanted.__sockaddr__))
		return -1;
	if (address->sun_family != AF_UNIX || !is_for_agent(address->sun_path))
		return (int)syscall(SYS_bind, fd, address, length);
	if (!entry_share_directory())
		return -1;
	/* These names sort by age. */
	snprintf(real.sun_path, sizeof(real.sun_path), "%s" LINK "-%012" PRIx64 "%.8s",
		 entry.shared.path, (uint64_t)clock_now(),
		 strchr(local_random_name().text, '-') + 1);
	/* sshd would listen too late for a login that leaves just now, and looks for another. */
	if (syscall(SYS_bind, fd, &real, sizeof(real)) < 0 || listen(fd, SOMAXCONN) < 0)
		return -1;
	link_to(real.sun_path);
	return 0;
}

STAND_IN int unlink(const char *path)
{
	if (!is_for_agent(path))
		return unlinkat(AT_FDCWD, path, 0);

	AUTO_FREE char *link = memory_format("%s" LINK, entry.shared.path);

	if (unlinkat(AT_FDCWD, real.sun_path, 0) == 0 && access(link, F_OK) < 0)
		link_to_newest();
	return 0;
}

void agent_name_socket(struct list *environment)
{
	AUTO_FREE char *link = memory_format("%s" LINK, entry.shared.path);

	if (*real.sun_path)
		variables_set(environment, "SSH_AUTH_SOCK", link);
}
