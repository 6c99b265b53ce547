#include "supervisor.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/proto/runner.h"
#include "common/slurm/job_news.h"
#include "common/slurm/step.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/text.h"
#include "common/util/worker.h"
#include "keys.h"
#include "landing.h"
#include "presence.h"
#include "questions.h"
#include "runner_choice.h"
#include "sessions.h"
#include "spank/job/process/children.h"
#include "spank/job/process/processes.h"
#include "spank/session/oom.h"
#include "spank/session/session_directory.h"
#include "sshd.h"
#include "time_limit.h"

#define HANG_UP_MS (RUNNER_HANG_UP_MS + 100)
/* How long sessions wait for the server to say why they end: after a signal, or their step's end. */
#define REASON_FOR_SIGNAL_MS 250
#define REASON_FOR_STEP_MS 2000

/* After a login: how often to look at what gives no notice, such as the target's end. */
#define LOOK_EVERY_MS 250

enum { WATCH_SIGNALS, WATCH_SERVER, WATCH_CONTROL, WATCH_LIBRARY, WATCH_RUNNER, WATCH_COUNT };

struct supervisor {
	const struct server *server;
	pid_t sshd;
	int connection; /* until sshd ends */
	bool logged_in, is_silent;
	struct landing landing;
	int keys[KEYS_OF_COUNT];
	struct time_limit time_limit;
	struct error ending;
	int64_t ends_at; /* when the sessions end; NEVER until there is a cause */
	int shared;	 /* the session directory */
	bool lends_to_all;
	struct runner runner;
	uint32_t oom_kills;
	struct pollfd watched[WATCH_COUNT];
};

static void report(const struct supervisor *self, enum news_kind kind)
{
	const struct news news = { .kind = kind };

	local_send(self->watched[WATCH_SERVER].fd, &news, sizeof(news), NULL, 0);
}

static int start_sshd(struct supervisor *self, const struct client *client, struct error *err)
{
	const struct local_name control = local_random_name();
	const int gathered = keys_gather(self->keys, self->server,
					 client->keyless ? KEYS_FOR_KEYLESS_LOGIN : KEYS_FOR_LOGIN);

	self->watched[WATCH_SIGNALS].fd = children_adopt();
	self->watched[WATCH_CONTROL].fd = local_listen(control.text, SOCK_SEQPACKET);
	if (gathered < 0 || self->watched[WATCH_SIGNALS].fd < 0 ||
	    self->watched[WATCH_CONTROL].fd < 0)
		return error_set(err, "cannot prepare for sshd: %s", strerror(errno));
	if (sshd_check_files(self->server, err) < 0)
		return -1;
	self->sshd = sshd_start(self->server, client, self->keys, control.text, err);
	return self->sshd < 0 ? -1 : 0;
}

/* After the login, sshd must not be the OOM killer's first choice: its death would mark the task's
 * step. */
static void stand_back(void)
{
	AUTO_PROCESSES struct processes below = processes_below(getpid());

	oom_stand_back(getpid());
	for (size_t i = 0; i < below.count; i++)
		oom_stand_back(below.items[i].pid);
}

static void start_runner(struct supervisor *self, struct target *target)
{
	if (runner_choice_start(&self->runner, self->server, target, &target->facts.refusal) < 0)
		return;
	if (*self->runner.no_own_step.text)
		text_print(STDERR_FILENO, "%s", self->runner.no_own_step.text);
	self->watched[WATCH_RUNNER].fd = self->runner.channel;
	self->oom_kills = oom_kills(self->runner.memory_events);
}

static void order_runner(const struct supervisor *self, enum runner_order order, int fd)
{
	local_send(self->runner.channel, &order, sizeof(order), &fd, 1);
}

/* The library asks only once sshd has authenticated the client. */
static void answer_library(struct supervisor *self)
{
	AUTO_CLOSE int library = local_accept(self->watched[WATCH_CONTROL].fd, NULL);
	struct target_request request;
	struct target target;

	if (library < 0 || local_await(library, &request, sizeof(request), NULL, 0,
				       clock_now() + LOCAL_PEER_MS) < 0)
		return;
	fd_close(&self->watched[WATCH_CONTROL].fd);
	self->logged_in = true;
	report(self, request.keyless ? NEWS_KEYLESS_LOGIN : NEWS_KEY_LOGIN);
	stand_back();
	landing_choose(&self->landing, &target);
	self->time_limit = time_limit_begin(self->server, target.facts.step);
	if (!*target.facts.refusal.text)
		start_runner(self, &target);
	target_send(library, &target);
	self->watched[WATCH_LIBRARY].fd = fd_take(&library);
	target_close(&target);
}

static void answer_session(struct supervisor *self, int session, bool has_terminal)
{
	struct session_facts facts = { .seconds_left = -1,
				       .no_own_step = self->runner.no_own_step };
	AUTO_CLOSE int environment = landing_for_session(&self->landing, &facts);

	sessions_add(session);
	if (has_terminal) {
		facts.seconds_left = time_limit_learn(&self->time_limit, self->server);
		facts.limit_is_of_step = self->time_limit.limited_step != STEP_NONE;
	}
	local_send(session, &facts, sizeof(facts), &environment, 1);
}

static void hold_directory(struct supervisor *self, int directory, bool lends_to_all)
{
	fd_close(&self->shared);
	self->shared = directory;
	self->lends_to_all = lends_to_all;
}

static void report_key(const struct supervisor *self, int key)
{
	const struct news news = { NEWS_KEY, key_identity_of(key, self->keys) };

	local_send(self->watched[WATCH_SERVER].fd, &news, sizeof(news), NULL, 0);
}

static void hear_library(struct supervisor *self)
{
	enum library_message message;
	AUTO_CLOSE int fd = -1;

	if (local_receive(self->watched[WATCH_LIBRARY].fd, &message, sizeof(message), &fd, 1) < 0)
		fd_close(&self->watched[WATCH_LIBRARY].fd);
	else if (message == LIBRARY_KEY)
		report_key(self, fd);
	else if (message == LIBRARY_LENDS)
		order_runner(self, RUNNER_LISTEN, fd);
	else if (message == LIBRARY_SHARES || message == LIBRARY_LENDS_TO_ALL)
		hold_directory(self, fd_take(&fd), message == LIBRARY_LENDS_TO_ALL);
	else
		answer_session(self, fd, message == LIBRARY_TERMINAL);
}

static void watch_client(struct supervisor *self)
{
	if (!self->sshd && self->connection >= 0) {
		fd_close(&self->connection);
		order_runner(self, RUNNER_CLIENT_LEFT, -1);
		if (self->logged_in)
			report(self, NEWS_LOGOUT);
	}
	if (!self->sshd || !self->logged_in)
		return;

	const bool is_silent = presence_is_silent(self->connection, self->server->probe_seconds);

	if (is_silent != self->is_silent)
		report(self, is_silent ? NEWS_SILENT : NEWS_CAME_BACK);
	self->is_silent = is_silent;
}

/* Reaps. Returns whether sshd, or anything that a session started or borrows, still runs. */
static bool is_in_use(struct supervisor *self)
{
	int status = 0;

	children_reap(&self->sshd, &status);
	if (status > 128 && status < 255)
		text_print(STDERR_FILENO, "sshd was killed by signal %d", status - 128);
	watch_client(self);
	return self->sshd || self->watched[WATCH_RUNNER].fd >= 0 ||
	       (self->lends_to_all && !session_directory_release(self->shared));
}

static void watch_memory(struct supervisor *self)
{
	const uint32_t kills = oom_kills(self->runner.memory_events);

	if (kills > self->oom_kills)
		sessions_tell(TO_TERMINALS, OOM_NOTICE);
	self->oom_kills = kills;
}

static void watch_target(struct supervisor *self)
{
	if (self->ends_at != NEVER || !landing_has_ended(&self->landing))
		return;
	error_set(&self->ending, STEP_ENDED, step_text(self->landing.chosen.facts.step).text,
		  self->server->job.id);
	self->ends_at = clock_now() + REASON_FOR_STEP_MS;
}

/* While there is a client, the runner ends only with its step, or because that is about to end. */
static void lose_runner(struct supervisor *self)
{
	self->watched[WATCH_RUNNER].fd = -1;
	if (!self->sshd || self->ends_at != NEVER)
		return;

	const struct job_news news =
		job_news_ask(self->server->job.id, clock_now() + REASON_FOR_SIGNAL_MS);

	if (*news.ending.text)
		error_set(&self->ending, "job %u is ending, and this session with it: %s",
			  self->server->job.id, news.ending.text);
	else
		error_set(&self->ending,
			  "the sessions' step of job %u was ended, and this session with it",
			  self->server->job.id);
	self->ends_at = clock_now();
}

/* Returns true if the sessions must end, and false if none are left. */
static bool serve(struct supervisor *self)
{
	const struct pollfd *watched = self->watched;

	while (clock_now() < self->ends_at &&
	       (poll(self->watched, WATCH_COUNT,
		     self->logged_in ? LOOK_EVERY_MS : clock_timeout(self->ends_at)) >= 0 ||
		errno == EINTR)) {
		if (watched[WATCH_SERVER].revents)
			break;
		watch_target(self);
		if (watched[WATCH_RUNNER].revents)
			lose_runner(self);
		if (watched[WATCH_SIGNALS].revents &&
		    children_read_signals(watched[WATCH_SIGNALS].fd))
			self->ends_at =
				clock_earlier(self->ends_at, clock_now() + REASON_FOR_SIGNAL_MS);
		if (!is_in_use(self))
			return false;
		watch_memory(self);
		if (self->sshd && self->logged_in)
			time_limit_attend(&self->time_limit, self->server);
		if (watched[WATCH_CONTROL].revents)
			answer_library(self);
		else if (watched[WATCH_LIBRARY].revents)
			hear_library(self);
	}
	return true;
}

/* sshd stays a moment, to carry the last words to the client. */
static void end_sessions(struct supervisor *self)
{
	const int signals = self->watched[WATCH_SIGNALS].fd;

	if (time_limit_has_ended_step(&self->time_limit))
		error_set(&self->ending, STEP_ENDED ": " JOB_TIMED_OUT,
			  step_text(self->time_limit.limited_step).text, self->server->job.id);
	else if (self->watched[WATCH_SERVER].revents && *self->server->ending->text)
		self->ending = *self->server->ending;
	sessions_tell(TO_ALL_SESSIONS, self->ending.text);
	order_runner(self, RUNNER_HANG_UP, -1);

	const int64_t deadline = clock_now() + HANG_UP_MS;

	while (children_reap(&self->sshd, NULL) && self->sshd &&
	       fd_wait(signals, POLLIN, deadline) == 0)
		children_read_signals(signals);
	/* With no events to ask for, poll() still reports that both ends have closed. */
	if (self->runner.channel >= 0)
		fd_wait(self->runner.channel, 0, deadline);
}

static int supervise(const struct server *server, const struct client *client, int channel)
{
	struct supervisor self = { .server = server,
				   .connection = client->fd,
				   .ends_at = NEVER,
				   .shared = -1,
				   .runner = { .channel = -1, .memory_events = -1 } };
	struct error err;

	/* If memory runs out, the kernel should kill a stranger's question, or any sshd before its
	 * login. */
	if (!client->proved)
		oom_go_first();
	if (questions_answer(server, client))
		return EXIT_SUCCESS;
	for (int i = 0; i < WATCH_COUNT; i++)
		self.watched[i] = (struct pollfd){ -1, POLLIN, 0 };
	self.watched[WATCH_SERVER].fd = channel;
	error_set(&self.ending, SERVER_STOPPED, server->job.id);
	oom_go_first();
	if (start_sshd(&self, client, &err) < 0) {
		text_print(STDERR_FILENO, "%s: %s", client->peer.text, err.text);
		return EXIT_FAILURE;
	}
	landing_begin(&self.landing, server, client);

	const bool has_sessions = serve(&self) && self.logged_in;

	fd_close(&self.connection);
	landing_end(&self.landing);
	if (has_sessions)
		end_sessions(&self);
	session_directory_release(self.shared);
	children_end(self.watched[WATCH_SIGNALS].fd, 0);
	return EXIT_SUCCESS;
}

int supervisor_start(const struct server *server, const struct client *client)
{
	int kept[TARGET_FD_COUNT + 8] = { [TARGET_FD_COUNT] = client->fd,
					  server->job.library,
					  server->sshd_files[SSHD_OPTIONS],
					  server->sshd_files[SSHD_KEY_FILES],
					  server->sshd_files[SSHD_HOST_KEY],
					  server->job.last_program,
					  server->session_steps,
					  server->job.environment };
	struct worker worker;

	memcpy(kept, server->job.task.target.fds, sizeof(server->job.task.target.fds));
	if (worker_start(&worker, "devssh-conn", kept, COUNT_OF(kept)) == 0)
		_exit(supervise(server, client, worker.channel));
	return worker.channel;
}
