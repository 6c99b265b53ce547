#include "loop.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/proto/launch.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/memory.h"
#include "spank/job/container/evidence.h"
#include "spank/job/process/children.h"
#include "spank/job/process/server_question.h"
#include "spank/job/ranks/running_program.h"
#include "spank/server/base/journal.h"
#include "spank/server/base/log.h"
#include "spank/server/lifecycle/end_notice.h"
#include "spank/server/lifecycle/hold_timer.h"
#include "spank/server/lifecycle/idle.h"
#include "spank/server/lifecycle/other_servers.h"
#include "spank/server/lifecycle/startup.h"
#include "spank/server/lifecycle/task.h"
#include "spank/server/preauth/admission.h"
#include "spank/server/preauth/waiting.h"
#include "spank/session/session_directory.h"

enum {
	WATCH_EXEC,
	WATCH_TASK,
	WATCH_TASK_PROCESS,
	WATCH_SIGNALS,
	WATCH_STARTUP,
	WATCH_LISTENER,
	WATCH_OTHER_SERVERS,
	WATCH_CONTAINER_NOTES,
	WATCH_HOLD,
	WATCH_JOURNAL,
	WATCH_LOG,
	WATCH_FIXED
};

struct loop {
	struct server *server;
	int listener, other_servers, signals, journal;
	struct worker watcher; /* of the task's script */
	struct startup startup;
	struct waiting waiting;
	struct admission admission;
	int64_t last_login; /* when someone was last connected; 0 if never */
	bool connected;
	struct idle idle;
	struct hold_timer hold_timer;
};

static bool is_open(const struct loop *loop)
{
	return loop->server->is_prepared && loop->server->job.task.exec_watch < 0;
}

static void watch_fixed(const struct loop *loop, struct pollfd *watched, bool accepts)
{
	const struct task *task = &loop->server->job.task;
	const int fds[WATCH_FIXED] = {
		[WATCH_EXEC] = task->exec_watch,
		[WATCH_TASK] = task->ended,
		[WATCH_TASK_PROCESS] = task->process,
		[WATCH_SIGNALS] = loop->signals,
		[WATCH_STARTUP] = loop->server->is_prepared ? -1 : loop->startup.worker.channel,
		[WATCH_LISTENER] = accepts ? loop->listener : -1,
		[WATCH_OTHER_SERVERS] = loop->other_servers,
		[WATCH_CONTAINER_NOTES] = loop->server->container_notes,
		[WATCH_HOLD] = loop->hold_timer.socket,
		[WATCH_JOURNAL] = loop->journal,
		[WATCH_LOG] = log_deliver(),
	};

	for (int i = 0; i < WATCH_FIXED; i++)
		watched[i] = (struct pollfd){ fds[i], POLLIN, 0 };
}

static void explain_lost_startup(const struct loop *loop, int status)
{
	if (status > 128) {
		log_to_job(
			"the server's start-up was killed by signal %d; if the job is short of memory, ask for more" LAUNCH_GOES_ON,
			status - 128);
		return;
	}
	/* libslurm exits on a configuration that it cannot read. */
	journal_collect(loop->journal);
	log_to_job(
		"the server's start-up ended with status %d (%s); ask the admin to check this node's Slurm" LAUNCH_GOES_ON,
		status, journal_last_line());
}

/* These return whether to go on. */
static bool attend_signals(struct loop *loop)
{
	const bool terminated = children_read_signals(loop->signals);
	int startup_status = 0;

	children_reap(&loop->startup.worker.pid, &startup_status);
	if (terminated && !task_has_ended(&loop->server->job.task))
		log_to_job("the server was told to stop");
	if (startup_status != 0 && startup_status != STARTUP_GAVE_UP)
		explain_lost_startup(loop, startup_status);
	return !terminated && startup_status == 0;
}

static void see_task_begin(struct loop *loop)
{
	struct server *server = loop->server;

	task_snapshot(&server->job.task, server->job.environment);
	/* The holder has kept the program stopped for the snapshot. */
	if (server->job.hold)
		local_send(loop->hold_timer.socket, NULL, 0, NULL, 0);
	startup_tell_task_began(&loop->startup, server->job.task.target.facts.in_container);
	if (server->job.attach)
		return;

	const int kept[] = { server->job.last_program, server->job.last_ranks };

	loop->watcher.pid = worker_start(NULL, "devssh-look", kept, COUNT_OF(kept));
	if (loop->watcher.pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		running_program_watch(&server->job);
		_exit(EXIT_SUCCESS);
	}
}

/* For the server of a task other than 0, which opens a port only once its task has failed. */
static bool begin_to_serve(struct loop *loop)
{
	struct server *server = loop->server;
	struct error err;

	loop->listener = tcp_listen(server->job.settings.ports, &server->port, &err);
	if (loop->listener < 0 || startup_start(&loop->startup, server, &err) < 0) {
		log_to_job("rank %u has failed, and cannot be held: %s", server->job.task.number,
			   err.text);
		return false;
	}
	startup_tell_task_began(&loop->startup, server->job.task.target.facts.in_container);
	return true;
}

static bool attend_fixed(struct loop *loop, const struct pollfd *watched)
{
	if (watched[WATCH_EXEC].revents)
		see_task_begin(loop);
	if (watched[WATCH_JOURNAL].revents)
		journal_collect(loop->journal);
	if (watched[WATCH_TASK].revents || watched[WATCH_TASK_PROCESS].revents ||
	    (watched[WATCH_SIGNALS].revents && !attend_signals(loop)))
		return false;
	if (watched[WATCH_STARTUP].revents)
		startup_receive(&loop->startup, loop->server);
	if (watched[WATCH_HOLD].revents && hold_timer_hear(&loop->hold_timer, loop->server) &&
	    loop->listener < 0 && !begin_to_serve(loop))
		return false;
	if (watched[WATCH_OTHER_SERVERS].revents &&
	    other_servers_answer(loop->server, loop->other_servers, loop->last_login)) {
		hold_timer_renew(&loop->hold_timer, loop->server);
		loop->startup.tag_is_doubted = true;
	}
	if (watched[WATCH_CONTAINER_NOTES].revents) {
		AUTO_CLOSE int note = local_accept(loop->server->container_notes, NULL);

		if (note >= 0)
			evidence_add_container(&loop->server->job);
	}
	if (watched[WATCH_LISTENER].revents)
		waiting_accept(&loop->waiting, loop->listener);
	return true;
}

/* Does what is due. Returns when more will be. */
static int64_t attend_timers(struct loop *loop)
{
	struct server *server = loop->server;
	const int64_t admission = admission_admit(&loop->admission, &loop->waiting, server);
	const enum standing standing = admission_best_standing(&loop->admission);
	const bool connected = standing == STANDING_CONNECTED;
	/* An attach step also stays for what its sessions left running. */
	const bool in_use = server->job.attach ? standing != STANDING_STRANGER : connected;
	const int64_t idleness =
		is_open(loop) ? idle_attend(&loop->idle, server, connected) : NEVER;
	const int64_t hold = hold_timer_attend(&loop->hold_timer, server, in_use);
	const int64_t upkeep = clock_earlier(startup_restore_tag(&loop->startup, server),
					     log_attend(server, false));

	loop->connected = connected;
	return clock_earlier(clock_earlier(admission, upkeep), clock_earlier(idleness, hold));
}

static bool turn(struct loop *loop)
{
	int64_t deadline = attend_timers(loop);

	if (loop->server->job.task.number > 0 && loop->hold_timer.socket < 0)
		return false;

	const size_t count = WATCH_FIXED + loop->waiting.count + loop->admission.count;
	AUTO_FREE struct pollfd *watched = memory_resize(NULL, count, sizeof(*watched));
	struct pollfd *clients = watched + WATCH_FIXED;
	struct pollfd *admitted = clients + loop->waiting.count;
	const bool paused = clock_now() < loop->waiting.paused_until;
	const uint64_t logins = loop->admission.logins;

	watch_fixed(loop, watched, is_open(loop) && !paused);
	if (paused)
		deadline = clock_earlier(deadline, loop->waiting.paused_until);
	deadline = clock_earlier(deadline, waiting_watch(&loop->waiting, clients));

	admission_watch(&loop->admission, admitted);
	if (poll(watched, count, clock_timeout(deadline)) < 0)
		return errno == EINTR;
	waiting_attend(&loop->waiting, clients, loop->server);
	admission_attend(&loop->admission, admitted, loop->server);
	if (loop->connected || loop->admission.logins > logins)
		loop->last_login = clock_now();
	if (loop->admission.logins > logins) {
		loop->startup.tag_is_doubted = true;
		/* The login may be over already, and it too starts the idle time again. */
		worker_stop(&loop->idle.watcher);
	}
	return attend_fixed(loop, watched);
}

/* Slurm allows little time for this, so what users would miss most comes first. */
static void wind_down(struct loop *loop)
{
	struct server *server = loop->server;

	if (admission_best_standing(&loop->admission) != STANDING_STRANGER)
		*server->ending = end_notice_make(server);
	fd_close(&server->lifeline[1]);
	worker_stop(&loop->watcher);
	admission_close(&loop->admission, server);
	if (loop->admission.logins > 0)
		session_directory_sweep();
	fd_close(&loop->listener);
	fd_close(&loop->other_servers);
	fd_close(&server->container_notes);
	fd_close(&server->job_stdout);
	target_close(&server->job.task.target);
	waiting_close(&loop->waiting);
	fd_close(&loop->hold_timer.socket);
	worker_stop(&loop->idle.watcher);
	startup_withdraw(&loop->startup, server, loop->last_login);
	log_attend(server, true);
	log_deliver();
	children_end(loop->signals, clock_now() + LAST_OUTPUT_MS);
}

int loop_run(struct server *server, int listener, int hold_socket, struct error *err)
{
	struct loop loop = { .server = server,
			     .listener = listener,
			     .other_servers = local_listen(server_question_name(getpid()).text,
							   SOCK_SEQPACKET),
			     .signals = children_adopt(),
			     .journal = journal_open(),
			     .watcher.channel = -1,
			     .startup.worker.channel = -1,
			     .startup.publisher.channel = -1,
			     .idle.watcher.channel = -1,
			     .hold_timer = { .socket = hold_socket, .until = NEVER } };

	if (loop.signals < 0)
		return error_set(err, "cannot watch for signals: %s", strerror(errno));
	if (listener >= 0 && startup_start(&loop.startup, server, err) < 0)
		return -1;
	while (turn(&loop))
		continue;

	wind_down(&loop);
	return 0;
}
