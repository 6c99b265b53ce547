/*
 * Who sshd thinks that it is, and whom it knows: the owner alone. The image may not know the user,
 * and under remap-root sshd would take itself for root and try to change its ids.
 */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "common/util/text.h"
#include "entry.h"

STAND_IN int is_selinux_enabled(void);

static struct passwd *owner_if(bool asked_for)
{
	static struct passwd owner;

	errno = 0;
	owner = (struct passwd){
		.pw_name = entry.user,
		.pw_passwd = "x",
		.pw_uid = entry.uid,
		.pw_gid = entry.gid,
		.pw_gecos = "",
		.pw_dir = entry.entered ? (char *)entry_home() : ENTRY_PLACEHOLDER,
		.pw_shell = ENTRY_SHELL,
	};
	return asked_for && *entry.user ? &owner : NULL;
}

STAND_IN struct passwd *getpwnam(const char *name)
{
	return owner_if(entry_names_owner(name));
}

STAND_IN struct passwd *getpwuid(uid_t uid)
{
	entry_see_lookup();
	return owner_if(uid == entry.uid);
}

/* With no group "tty", sshd leaves a terminal in the user's own group. */
STAND_IN struct group *getgrnam(const char *name)
{
	(void)name;
	errno = 0;
	return NULL;
}

/* A new terminal is the session's already, under whatever uid the container gives it. */
STAND_IN int chown(const char *path, uid_t uid, gid_t gid)
{
	return text_after(path, "/dev/pts/") ? 0 : fchownat(AT_FDCWD, path, uid, gid, 0);
}

STAND_IN uid_t getuid(void)
{
	return entry.uid;
}

STAND_IN uid_t geteuid(void)
{
	return entry.uid;
}

STAND_IN gid_t getgid(void)
{
	return entry.gid;
}

STAND_IN gid_t getegid(void)
{
	return entry.gid;
}

/* A user's sshd may not set contexts, and would refuse the login for that. */
int is_selinux_enabled(void)
{
	return 0;
}
