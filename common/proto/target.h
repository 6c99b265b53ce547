/* What the server tells the library in sshd: where a session is to land. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "common/util/error.h"

/* sshd's whole environment, but for LD_PRELOAD. */
#define ENTER_CONNECTION "DEVSSH_CONNECTION" /* set while stdin is a local_offer() of the client */
#define ENTER_CONTROL "DEVSSH_CONTROL"	     /* the socket on which to ask for the target */
#define ENTER_USER "DEVSSH_USER"
#define ENTER_KEYLESS "DEVSSH_KEYLESS" /* set if the client needs no key */
#define ENTER_PROVED "DEVSSH_PROVED"   /* set if the client has proved to be the owner */

#define ENTER_LIBRARY PKGLIBEXECDIR "/libdevssh-enter.so"

/*
 * Set for a program other than sshd, which enters before its main(); or, with the value
 * ENTER_AT_LOOKUP, when it first looks up its user. It gets the descriptors below.
 */
#define ENTER_AT_ONCE "DEVSSH_AT_ONCE"
#define ENTER_AT_LOOKUP "lookup"
/* If set, a function that the program links. A script that starts it then stays on the host. */
#define ENTER_IF_LINKED "DEVSSH_IF_LINKED"
enum { ENTER_STDIN_FD = 3, ENTER_STDOUT_FD, ENTER_TARGET_FD };

/* The command that sshd is given for the sftp subsystem. */
#define ENTER_SFTP "devssh-sftp"

enum target_fd {
	/* Namespaces, in the order of joining. Each is -1 if it is the server's own. */
	TARGET_OUTER_USER,
	TARGET_CGROUP,
	TARGET_IPC,
	TARGET_UTS,
	TARGET_NET,
	TARGET_PID,
	TARGET_MOUNT,
	TARGET_INNER_USER,
	TARGET_ROOT,
	TARGET_DIRECTORY,
	TARGET_ENVIRONMENT,
	TARGET_TOOLS, /* the directory of programs that the host lends */
	TARGET_FD_COUNT,
};

/* See spank/session/session_directory.h. */
struct session_directory {
	char path[48];
};

struct target {
	struct target_facts {
		struct error refusal; /* empty unless the login is refused */
		bool may_come;	      /* it is refused only because its place is not there yet */
		char place[512]; /* for a person: "job 12, step 0, in its container on gpu07" */
		char home[4096]; /* from the host's user database */
		char shell[256];
		char directory[4096]; /* of a rank that has ended; it goes before TARGET_DIRECTORY */
		bool in_container; /* with no user namespace among `fds`, the session makes one */
		bool may_trace;	   /* it keeps CAP_SYS_PTRACE in the container's */
		bool home_is_unmounted; /* so what is put there ends with the container */
		uint32_t idle_seconds;	/* after which the job is cancelled; 0 for never */
		bool slurm_commands;
		struct session_directory shared;
		pid_t tmux_caller; /* only for a lent tmux: the pid of its caller, as seen there */
		pid_t pid;
		uint64_t start;		 /* of that process; 0 if it is none of the job's */
		uint64_t environment_at; /* as in struct process, when its environment was read */
		char program[16]; /* the name of the one whose environment it is; may be empty */
		bool program_has_ended;
		bool ends_with_it; /* else it lasts as long as the server */
		uint32_t step;
		mode_t umask;
		cpu_set_t cpus;
		struct rlimit limits[RLIM_NLIMITS];
	} facts;
	int fds[TARGET_FD_COUNT];
};

/* The library's first packet, sent once sshd has authenticated the client. */
struct target_request {
	bool keyless;
};

/* Each later one, with a descriptor. */
enum library_message {
	LIBRARY_LENDS,	      /* the listener of common/proto/lend.h */
	LIBRARY_SHARES,	      /* the session directory, locked */
	LIBRARY_LENDS_TO_ALL, /* the same, if its other users rely on our devssh-tools */
	LIBRARY_KEY,	      /* a file with the key that logged in, as "TYPE BASE64" */
	LIBRARY_SESSION,      /* a socket for the answer, as a session starts */
	LIBRARY_TERMINAL,     /* the same, for one with a terminal */
};

/* That answer, with an environment. A connection may be days older than its newest session. */
struct session_facts {
	struct error refusal; /* empty unless this session is refused */
	char program[16];
	bool program_has_ended;
	int64_t seconds_left; /* of the job; negative if it has no limit, or if that is not known */
	bool limit_is_of_step;	  /* that time is a step's own limit, which comes first */
	struct error no_own_step; /* why the session shares its task's step; else empty */
};

void target_init(struct target *target);
void target_close(struct target *target);

/* For a container with no user namespace: one with the same ids inside as outside, to chroot() by. */
int target_make_user_namespace(void);

int target_send(int fd, const struct target *target);
int target_receive(int fd, struct target *target);

/* Returns a socket from which a child can receive the target, for ENTER_TARGET_FD; or -1. */
int target_offer(const struct target *target);
