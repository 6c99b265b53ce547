/* What the parts of the library share. sshd's children inherit it when they fork. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

#include "common/proto/target.h"
#include "common/util/list.h"
#include "common/util/local.h"

/* Marks a function that takes the place of the C library's, or of libpam's. */
#define STAND_IN __attribute__((visibility("default")))

/* The shell that sshd believes in. session.c runs the real one in its place. */
#define ENTRY_SHELL "/bin/sh"

/*
 * sshd copies the user's home before it has authenticated anyone, and so before the target is
 * chosen. It gets this name instead, which nobody can make, and which we know when it comes back.
 */
#define ENTRY_PLACEHOLDER "/proc/devssh-home"

struct entry {
	/* From the constructor. */
	uid_t uid;
	gid_t gid;
	char user[LOGIN_NAME_MAX];
	struct local_name control;
	bool is_proved, may_be_keyless;
	bool enters_at_lookup; /* this is sftp-server, and has yet to move */

	/* From authentication on. */
	bool keyless;
	bool has_target;
	int supervisor;
	struct target target;
	struct list environment;

	/* From entering on. */
	bool entered;
	char directory[PATH_MAX]; /* the task's */
	bool home_hangs;
	struct local_name runner;	 /* the socket of common/proto/lend.h */
	struct session_directory shared; /* empty if there is none */
	struct session_facts session;
	bool in_session; /* this process is about to become a shell, or is sftp */
};

extern struct entry entry;

/*
 * sftp-server begins by opening /dev/null, which a root may lack, and then looks its user up. So it
 * moves at that lookup. It has no streams until then.
 */
void entry_see_lookup(void);

/* Asks the supervisor where to land. */
int entry_fetch_target(struct error *err);

void entry_tell_supervisor(enum library_message message, int fd);

/* Moves this process to its target. After a failure it is half way, and must exit. */
int entry_enter(struct error *err);

/* Has the supervisor hold the session directory, and sets `shared`. False if there is none. */
bool entry_share_directory(void);

/* In a session's own process, before sshd closes its descriptors: asks how things stand now. */
void entry_begin_session(void);

/* Whether a client that sent this user name means the owner. */
bool entry_names_owner(const char *name);

/* The task's $HOME. */
const char *entry_home(void);
