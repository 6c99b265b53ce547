#include "entry.h"

#include <dlfcn.h>
#include <errno.h>
#include <netdb.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "common/util/worker.h"
#include "forwards.h"
#include "spank/session/land.h"
#include "spank/session/session_directory.h"
#include "tmux.h"
#include "tools.h"

#define HOME_MS 8000
/* Only the supervisor knows whether the connection's place is still the right one. */
#define NO_ANSWER "the job's server does not answer, so this session cannot start; connect again"

struct entry entry;

static void copy_variable(char *out, size_t size, const char *name)
{
	const char *value = getenv(name);

	if (value)
		text_copy(out, size, value);
}

/* Tells the program that we are meant for from a script that starts it, and from its tools. */
static bool links(const char *function)
{
	return dlsym(RTLD_NEXT, function);
}

static void take_streams(int input, int output)
{
	if (dup2(input, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0)
		_exit(EXIT_FAILURE);
	close(input);
	close(output);
}

/* Call it before entering, or a lookup would load the image's NSS modules into the host's libc. */
static void load_name_service(void)
{
	struct addrinfo *addresses;

	if (getaddrinfo("localhost", NULL, NULL, &addresses) == 0)
		freeaddrinfo(addresses);
}

static _Noreturn void give_up(const char *reason)
{
	text_print(STDERR_FILENO, "devssh: %s", reason);
	_exit(EXIT_FAILURE);
}

static void enter_at_once(void)
{
	const struct target_facts *facts = &entry.target.facts;
	struct error err;

	load_name_service();
	if (target_receive(ENTER_TARGET_FD, &entry.target) < 0)
		give_up("lost the job's server");
	close(ENTER_TARGET_FD);
	unsetenv(ENTER_AT_ONCE);
	unsetenv("LD_PRELOAD");
	if (!facts->tmux_caller)
		list_add_all(&entry.environment, environ);
	else if (list_read(&entry.environment, entry.target.fds[TARGET_ENVIRONMENT]) == 0)
		tmux_prepare();
	else
		give_up("cannot read the session's environment");
	if (land_process(&entry.target, NULL, &err) < 0)
		give_up(err.text);
	target_close(&entry.target);
	if (facts->tmux_caller) {
		/* tmux compares these with its socket's owner, which is root under remap-root. */
		entry.uid = (uid_t)syscall(SYS_getuid);
		entry.gid = (gid_t)syscall(SYS_getgid);
		tmux_offer_terminals(&entry.environment, &facts->shared);
		environ = entry.environment.items;
	}
	entry.entered = true;
	take_streams(ENTER_STDIN_FD, ENTER_STDOUT_FD);
}

/*
 * The client goes only to the program whose PAM we replace. The site's sshd= may name a script,
 * which could drop the library; and from OpenSSH 9.8, sshd leaves all the work to sshd-session.
 */
static void take_connection(void)
{
	int connection;

	if (!getenv(ENTER_CONNECTION) || !links("pam_start"))
		return;
	if (local_receive(STDIN_FILENO, NULL, 0, &connection, 1) < 0)
		give_up("lost the connection before sshd began");
	take_streams(connection, connection);
	unsetenv(ENTER_CONNECTION);
}

/* Runs again each time that sshd re-executes itself. */
__attribute__((constructor)) static void begin(void)
{
	entry.uid = (uid_t)syscall(SYS_getuid);
	entry.gid = (gid_t)syscall(SYS_getgid);
	entry.is_proved = getenv(ENTER_PROVED);
	entry.may_be_keyless = getenv(ENTER_KEYLESS);
	copy_variable(entry.user, sizeof(entry.user), ENTER_USER);
	copy_variable(entry.control.text, sizeof(entry.control.text), ENTER_CONTROL);

	const char *at_once = getenv(ENTER_AT_ONCE);
	const char *function = getenv(ENTER_IF_LINKED);

	if (!at_once || (function && !links(function)))
		take_connection();
	else if (strcmp(at_once, ENTER_AT_LOOKUP) == 0)
		entry.enters_at_lookup = true;
	else
		enter_at_once();
}

void entry_see_lookup(void)
{
	if (!entry.enters_at_lookup)
		return;
	entry.enters_at_lookup = false;
	enter_at_once();
}

int entry_fetch_target(struct error *err)
{
	if (entry.has_target)
		return 0;

	AUTO_CLOSE int control = local_connect(entry.control.text, SOCK_SEQPACKET, NULL);
	const struct target_request request = { .keyless = entry.keyless };

	if (control < 0 || local_send(control, &request, sizeof(request), NULL, 0) < 0 ||
	    target_receive(control, &entry.target) < 0)
		return error_set(err, "lost the job's server (%s); try again", strerror(errno));
	if (*entry.target.facts.refusal.text)
		return error_set(err, "%s", entry.target.facts.refusal.text);
	if (list_read(&entry.environment, entry.target.fds[TARGET_ENVIRONMENT]) < 0)
		return error_set(err, "cannot read the task's environment: %s", strerror(errno));
	entry.has_target = true;
	entry.supervisor = fd_take(&control);
	return 0;
}

void entry_tell_supervisor(enum library_message message, int fd)
{
	local_send(entry.supervisor, &message, sizeof(message), &fd, 1);
}

static bool home_hangs(void)
{
	struct worker probe;
	bool is_usable;

	if (worker_start(&probe, NULL, &entry.target.fds[TARGET_DIRECTORY], 1) == 0) {
		/* If the probe hangs, it must not keep the client's connection open. */
		for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
			close(fd);
		is_usable =
			land_in_directory(&entry.target) == 0 && access(entry_home(), W_OK) == 0;
		worker_answer(&probe, &is_usable, sizeof(is_usable));
	}
	if (probe.pid < 0)
		return false;
	if (!worker_finish(&probe, &is_usable, sizeof(is_usable), clock_now() + HOME_MS))
		return true;
	child_wait(probe.pid);
	return false;
}

int entry_enter(struct error *err)
{
	struct target *target = &entry.target;

	if (entry.entered)
		return 0;
	if (!entry.has_target)
		return error_set(err, "sshd opened a session without checking the account");
	if (target->facts.in_container) {
		load_name_service();
		tools_look_on_host();
	}
	forwards_guard(target);
	if (land_join(target, err) < 0)
		return -1;
	entry.home_hangs = home_hangs();
	if ((entry.home_hangs ? chdir("/") : land_in_directory(target)) < 0)
		return error_set(err, "cannot enter its directory: %s", strerror(errno));
	if (!getcwd(entry.directory, sizeof(entry.directory)))
		text_copy(entry.directory, sizeof(entry.directory), "/");
	if (target->facts.in_container)
		tools_open();
	target_close(target);
	entry.runner = local_random_name();

	/* The runner cannot make this socket, since it is outside the container's network. */
	AUTO_CLOSE int listener = local_listen(entry.runner.text, SOCK_SEQPACKET);

	entry_tell_supervisor(LIBRARY_LENDS, listener);
	entry.entered = true;
	return 0;
}

bool entry_share_directory(void)
{
	AUTO_CLOSE int fd = session_directory_open(&entry.target.facts.shared, &entry.shared);

	if (fd < 0) {
		*entry.shared.path = '\0';
		return false;
	}
	entry_tell_supervisor(tools_share(fd) ? LIBRARY_LENDS_TO_ALL : LIBRARY_SHARES, fd);
	return true;
}

void entry_begin_session(void)
{
	AUTO_CLOSE int environment = -1;
	struct session_facts facts;
	struct list fresh = { 0 };
	int ends[2];

	entry.session = (struct session_facts){ .seconds_left = -1 };
	if (!entry.entered)
		return;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		give_up(NO_ANSWER);

	AUTO_CLOSE int answer = ends[0];

	entry_share_directory();
	entry_tell_supervisor(isatty(STDIN_FILENO) ? LIBRARY_TERMINAL : LIBRARY_SESSION, ends[1]);
	close(ends[1]);
	if (local_await(answer, &facts, sizeof(facts), &environment, 1, clock_now() + LANDING_MS) <
	    0)
		give_up(NO_ANSWER);
	if (*facts.refusal.text)
		give_up(facts.refusal.text);
	if (list_read(&fresh, environment) < 0)
		return;
	entry.session = facts;
	list_free(&entry.environment);
	entry.environment = fresh;
}

/* A directory service may take other spellings, as it would for the node's own sshd. */
bool entry_names_owner(const char *name)
{
	struct passwd fields;
	struct passwd *found = NULL;
	char strings[16384];

	if (strcmp(name, entry.user) == 0)
		return *entry.user;
	return !entry.entered && (entry.is_proved || (getpwnam_r(name, &fields, strings,
								 sizeof(strings), &found) == 0 &&
						      found && found->pw_uid == entry.uid));
}

const char *entry_home(void)
{
	const char *home = variables_get(&entry.environment, "HOME");

	return home && *home ? home : entry.target.facts.home;
}
