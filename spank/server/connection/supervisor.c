#include "spank/server/connection/supervisor.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/slurm/step.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "spank/ipc/oom.h"
#include "spank/server/base/children.h"
#include "spank/server/base/journal.h"
#include "spank/server/base/processes.h"
#include "spank/server/connection/keys.h"
#include "spank/server/connection/sessions.h"
#include "spank/server/connection/sshd.h"
#include "spank/server/container/choose_target.h"
#include "spank/server/container/inspect.h"
#include "spank/server/host_commands/run.h"

#define HANG_UP_MS 500
#define REQUEST_MS 5000
#define KEYS_MS 10000
#define KEYLESS_KEYS_MS 2000 /* some clients offer a key, though they need none */

/* For what no kernel that we run on has a descriptor to wait on. Only after a login. */
#define LOOK_EVERY_MS 250

enum { WATCH_SIGNALS, WATCH_SERVER, WATCH_CONTROL, WATCH_LIBRARY, WATCH_LEND, WATCH_COUNT };

struct supervisor {
	const struct server *server;
	struct purpose purpose;
	pid_t sshd;
	bool logged_in;
	uint32_t step;	       /* where the sessions are */
	struct process target; /* with which they end; pid 0 if none */
	struct process left;   /* once sshd has ended: something that they left running */
	int memory_events;
	uint32_t oom_kills;
	struct pollfd watched[WATCH_COUNT];
};

static void report(const struct supervisor *self, enum news news)
{
	send(self->watched[WATCH_SERVER].fd, &(char){ (char)news }, 1, MSG_NOSIGNAL);
}

static int start_sshd(struct supervisor *self, const struct client *client, struct error *err)
{
	const struct local_name control = local_random_name();
	AUTO_CLOSE int connection = client->fd;
	const bool keyless = client->proved && self->server->settings.keyless;
	const struct sshd_client sshd_client = {
		.connection = connection,
		.keys = keys_gather(self->server, keyless ? KEYLESS_KEYS_MS : KEYS_MS),
		.keyless = keyless,
		.control = control.text,
	};

	self->watched[WATCH_SIGNALS].fd = children_adopt();
	self->watched[WATCH_CONTROL].fd = local_listen(control.text, SOCK_SEQPACKET);
	if (sshd_client.keys < 0 || self->watched[WATCH_SIGNALS].fd < 0 ||
	    self->watched[WATCH_CONTROL].fd < 0)
		return error_set(err, "cannot prepare for sshd: %s", strerror(errno));
	if (sshd_check_files(self->server, err) < 0)
		return -1;
	self->sshd = sshd_start(self->server, &sshd_client, err);
	return self->sshd < 0 ? -1 : 0;
}

/* The library asks only once sshd has authenticated the client. */
static void answer_library(struct supervisor *self)
{
	AUTO_CLOSE int library = local_accept(self->watched[WATCH_CONTROL].fd, NULL);
	struct target_request request;
	struct target target;

	if (library < 0 || fd_wait(library, POLLIN, clock_now() + REQUEST_MS) < 0 ||
	    local_receive(library, &request, sizeof(request), NULL, 0) < 0)
		return;
	fd_close(&self->watched[WATCH_CONTROL].fd);
	self->logged_in = true;
	report(self, request.keyless ? NEWS_KEYLESS_LOGIN : NEWS_KEY_LOGIN);
	choose_target(&target, self->server, self->purpose);
	if (*target.facts.refusal.text)
		text_print(STDERR_FILENO, "%s", target.facts.refusal.text);
	target_send(library, &target);
	self->step = target.facts.step;
	if (target.facts.ends_with_it && !process_describe(&self->target, target.facts.pid))
		self->target.pid = target.facts.pid;
	self->memory_events = fd_take(&target.fds[TARGET_MEMORY]);
	self->oom_kills = oom_kills(self->memory_events);
	self->watched[WATCH_LIBRARY].fd = fd_take(&library);
	target_close(&target);
}

static void receive_lend_listener(struct supervisor *self)
{
	local_receive(self->watched[WATCH_LIBRARY].fd, &(char){ 0 }, 0,
		      &self->watched[WATCH_LEND].fd, 1);
	fd_close(&self->watched[WATCH_LIBRARY].fd);
}

/* Reaps. Returns whether sshd, or anything that a session started, still runs. */
static bool is_in_use(struct supervisor *self)
{
	const bool was_connected = self->sshd && self->logged_in;
	int status = 0;
	const bool has_children = children_reap(&self->sshd, &status);

	if (status > 128 && status < 255)
		text_print(STDERR_FILENO, "sshd was killed by signal %d", status - 128);
	if (!has_children)
		return false;
	if (was_connected && !self->sshd)
		report(self, NEWS_LEFT);
	if (self->sshd || (self->left.pid && process_runs(&self->left)))
		return true;

	const pid_t other = children_find_other_than(KEEP_NAME);

	if (!process_describe(&self->left, other))
		self->left.pid = 0;
	return other != 0;
}

static void watch_memory(struct supervisor *self)
{
	const uint32_t kills = oom_kills(self->memory_events);

	if (kills > self->oom_kills)
		sessions_tell_terminals(OOM_NOTICE);
	self->oom_kills = kills;
}

/* Returns why the sessions must end, or NULL if none are left. */
static char *serve(struct supervisor *self)
{
	const struct server *server = self->server;
	const struct pollfd *watched = self->watched;
	struct notice notice;

	while (poll(self->watched, WATCH_COUNT, self->logged_in ? LOOK_EVERY_MS : -1) >= 0 ||
	       errno == EINTR) {
		if (watched[WATCH_SERVER].revents) {
			if (recv(watched[WATCH_SERVER].fd, &notice, sizeof(notice), 0) <= 0)
				break;
			if (notice.ends)
				return memory_format("%s", notice.text);
			sessions_tell_terminals(notice.text);
		}
		if (self->target.pid && !process_runs(&self->target))
			return memory_format(
				"step %s of job %u has ended, and this session with it",
				step_text(self->step).text, server->job);
		if (watched[WATCH_SIGNALS].revents &&
		    children_read_signals(watched[WATCH_SIGNALS].fd))
			break;
		if (!is_in_use(self))
			return NULL;
		watch_memory(self);
		if (watched[WATCH_CONTROL].revents)
			answer_library(self);
		else if (watched[WATCH_LIBRARY].revents)
			receive_lend_listener(self);
		else if (watched[WATCH_LEND].revents)
			run_accept(server, watched[WATCH_LEND].fd);
	}
	return memory_format("the server of job %u has stopped, and this session with it",
			     server->job);
}

static int supervise(const struct server *server, const struct client *client, int channel)
{
	struct supervisor self = { .server = server,
				   .purpose = client->purpose,
				   .memory_events = -1 };
	struct error err;

	if (client->purpose.kind == PURPOSE_CHECK) {
		inspect_report(server, client->purpose, client->fd);
		return EXIT_SUCCESS;
	}
	if (client->purpose.kind == PURPOSE_LOG) {
		journal_write(client->fd);
		return EXIT_SUCCESS;
	}
	for (int i = 0; i < WATCH_COUNT; i++)
		self.watched[i] = (struct pollfd){ -1, POLLIN, 0 };
	self.watched[WATCH_SERVER].fd = channel;
	if (start_sshd(&self, client, &err) < 0) {
		text_print(STDERR_FILENO, "%s: %s", client->peer.text, err.text);
		return EXIT_FAILURE;
	}

	AUTO_FREE char *reason = serve(&self);
	const bool has_sessions = reason && self.logged_in;

	if (has_sessions)
		sessions_end(reason);
	children_end(self.watched[WATCH_SIGNALS].fd, clock_now() + (has_sessions ? HANG_UP_MS : 0));
	return EXIT_SUCCESS;
}

int supervisor_start(const struct server *server, const struct client *client)
{
	int kept[TARGET_FD_COUNT + 5] = { [TARGET_FD_COUNT] = client->fd,
					  server->library,
					  server->host_key,
					  server->key_lock,
					  server->task.job_environment };
	struct worker worker;

	memcpy(kept, server->task.target.fds, sizeof(server->task.target.fds));
	if (children_fork(&worker, "devssh-conn", kept, COUNT_OF(kept)) == 0)
		_exit(supervise(server, client, worker.channel));
	return worker.channel;
}
