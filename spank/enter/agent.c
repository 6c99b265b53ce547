/*
 * sshd would make the agent's socket in /tmp or, from OpenSSH 10.1, in the home, and leave it there
 * if it is killed. It goes in the runtime directory instead.
 */
#include "spank/enter/agent.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/util/list.h"
#include "common/util/local.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "spank/enter/entry.h"
#include "spank/ipc/runtime_directory.h"

static struct sockaddr_un real = { .sun_family = AF_UNIX };

static bool is_for_agent(const char *path)
{
	return entry.has_target &&
	       (text_after(path, "/tmp/ssh-") || text_after(path, ENTRY_PLACEHOLDER "/")) &&
	       !entry.in_session;
}

STAND_IN char *mkdtemp(char *template)
{
	char *(*const next)(char *) = (char *(*)(char *))dlsym(RTLD_NEXT, "mkdtemp");

	return is_for_agent(template) ? template : next(template);
}

STAND_IN int mkdir(const char *path, mode_t mode)
{
	return is_for_agent(path) ? 0 : mkdirat(AT_FDCWD, path, mode);
}

STAND_IN int bind(int fd, __CONST_SOCKADDR_ARG wanted, socklen_t length)
{
	const struct sockaddr_un *address = wanted.__sockaddr_un__;
	const struct runtime_directory *directory = &entry.target.facts.directory;

	if (address->sun_family != AF_UNIX || !is_for_agent(address->sun_path))
		return (int)syscall(SYS_bind, fd, address, length);
	snprintf(real.sun_path, sizeof(real.sun_path), "%s/agent-%.16s", directory->path,
		 strchr(local_random_name().text, '-') + 1);
	/* Another connection removes the directory as it leaves it empty. */
	for (int attempt = 0; attempt < 3 && runtime_directory_make(directory) == 0; attempt++)
		if (syscall(SYS_bind, fd, &real, sizeof(real)) == 0)
			return 0;
	return -1;
}

STAND_IN int unlink(const char *path)
{
	if (!is_for_agent(path))
		return unlinkat(AT_FDCWD, path, 0);
	unlinkat(AT_FDCWD, real.sun_path, 0);
	rmdir(entry.target.facts.directory.path);
	return 0;
}

void agent_name_socket(struct list *environment)
{
	if (*real.sun_path)
		variables_set(environment, "SSH_AUTH_SOCK", real.sun_path);
}
