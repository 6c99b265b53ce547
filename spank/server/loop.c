#include "spank/server/loop.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "spank/server/base/children.h"
#include "spank/server/base/journal.h"
#include "spank/server/base/log.h"
#include "spank/server/base/processes.h"
#include "spank/server/lifecycle/hold_timer.h"
#include "spank/server/lifecycle/idle.h"
#include "spank/server/lifecycle/other_servers.h"
#include "spank/server/lifecycle/startup.h"
#include "spank/server/preauth/admission.h"
#include "spank/server/preauth/waiting.h"

#define WIND_DOWN_MS 2000

enum {
	WATCH_EXEC,
	WATCH_TASK,
	WATCH_SIGNALS,
	WATCH_ANNOUNCER,
	WATCH_LISTENER,
	WATCH_NEIGHBOURS,
	WATCH_LEASH,
	WATCH_JOURNAL,
	WATCH_FIXED
};

struct loop {
	struct server *server;
	int listener, neighbours, signals, journal;
	bool prepared; /* the announcer has found sshd fit */
	struct announcer announcer;
	struct gate gate;
	struct roster roster;
	struct idle idle;
	struct tenure tenure;
};

static bool is_open(const struct loop *loop)
{
	return loop->prepared && loop->server->task.exec_watch < 0;
}

static void watch_fixed(const struct loop *loop, struct pollfd *watched)
{
	const struct task *task = &loop->server->task;
	const int fds[WATCH_FIXED] = {
		[WATCH_EXEC] = task->exec_watch,
		[WATCH_TASK] = task->ended,
		[WATCH_SIGNALS] = loop->signals,
		[WATCH_ANNOUNCER] = loop->announcer.heard ? -1 : loop->announcer.channel,
		[WATCH_LISTENER] = is_open(loop) ? loop->listener : -1,
		[WATCH_NEIGHBOURS] = loop->neighbours,
		[WATCH_LEASH] = loop->tenure.leash,
		[WATCH_JOURNAL] = loop->journal,
	};

	for (int i = 0; i < WATCH_FIXED; i++)
		watched[i] = (struct pollfd){ fds[i], POLLIN, 0 };
}

static void explain_lost_announcer(const struct loop *loop, int status)
{
	if (status > 128) {
		log_to_job(
			loop->server,
			"the server's start-up was killed by signal %d; if the job is short of memory, ask for more (the job goes on without devssh)",
			status - 128);
		return;
	}
	/* libslurm exits on a configuration that it cannot read. */
	journal_collect(loop->journal);
	log_to_job(
		loop->server,
		"the server's start-up ended with status %d (%s); ask the admin to check this node's Slurm (the job goes on without devssh)",
		status, journal_last_line());
}

/* These return whether to go on. */
static bool attend_signals(struct loop *loop)
{
	const bool terminated = family_read_signals(loop->signals);
	int announcer_status = 0;

	family_reap(&loop->announcer.pid, &announcer_status);
	if (terminated && !task_has_ended(&loop->server->task))
		log_to_job(loop->server, "the server was told to stop");
	if (announcer_status != 0 && announcer_status != ANNOUNCER_GAVE_UP)
		explain_lost_announcer(loop, announcer_status);
	return !terminated && announcer_status == 0;
}

static bool attend_fixed(struct loop *loop, const struct pollfd *watched)
{
	if (watched[WATCH_EXEC].revents) {
		task_capture(&loop->server->task);
		tenure_task_captured(&loop->tenure, loop->server);
		announcer_tell_task_began(&loop->announcer);
	}
	if (watched[WATCH_JOURNAL].revents)
		journal_collect(loop->journal);
	if (watched[WATCH_TASK].revents ||
	    (watched[WATCH_SIGNALS].revents && !attend_signals(loop)))
		return false;
	if (watched[WATCH_ANNOUNCER].revents)
		loop->prepared = announcer_receive(&loop->announcer, loop->server) == 0;
	if (watched[WATCH_LEASH].revents)
		tenure_hear(&loop->tenure, loop->server);
	if (watched[WATCH_NEIGHBOURS].revents && neighbour_answer(loop->server, loop->neighbours))
		tenure_renew(&loop->tenure, loop->server);
	if (watched[WATCH_LISTENER].revents)
		gate_accept(&loop->gate, loop->listener);
	return true;
}

/* Does what is due. Returns when more will be. */
static int64_t attend_timers(struct loop *loop)
{
	struct server *server = loop->server;
	const int64_t admission = roster_admit(&loop->roster, &loop->gate, server);
	const bool connected = roster_has_connected(&loop->roster);
	/* An attach step also stays for what its sessions left running. */
	const bool in_use = server->attach ? roster_has_owner(&loop->roster) : connected;
	const int64_t idleness =
		is_open(loop) ? idle_attend(&loop->idle, server, connected) : NEVER;
	const int64_t tenure = tenure_attend(&loop->tenure, server, in_use);

	return clock_earlier(clock_earlier(admission, idleness),
			     clock_earlier(tenure, log_attend(server, false)));
}

static bool turn(struct loop *loop)
{
	int64_t deadline = attend_timers(loop);
	const size_t count = WATCH_FIXED + loop->gate.count + loop->roster.count;
	AUTO_FREE struct pollfd *watched = memory_resize(NULL, count, sizeof(*watched));
	struct pollfd *visitors = watched + WATCH_FIXED;
	struct pollfd *members = visitors + loop->gate.count;

	watch_fixed(loop, watched);
	deadline = clock_earlier(deadline, gate_watch(&loop->gate, visitors));

	roster_watch(&loop->roster, members);
	if (poll(watched, count, clock_timeout(deadline)) < 0)
		return errno == EINTR;
	gate_attend(&loop->gate, visitors, loop->server);
	roster_attend(&loop->roster, members, loop->server);
	return attend_fixed(loop, watched);
}

int loop_run(struct server *server, int listener, int leash, struct error *err)
{
	struct loop loop = { .server = server,
			     .listener = listener,
			     .neighbours = neighbour_listen(),
			     .signals = family_found(),
			     .journal = journal_open(),
			     .tenure = tenure_begin(server, leash) };

	if (loop.signals < 0)
		return error_set(err, "cannot watch for signals: %s", strerror(errno));
	processes_share();
	if (announcer_start(&loop.announcer, server, err) < 0)
		return -1;
	while (turn(&loop))
		continue;

	fd_close(&loop.listener);
	fd_close(&loop.neighbours);
	fd_close(&server->job_stdout);
	fd_close(&server->job_stderr);
	target_close(&server->task.target);
	gate_close(&loop.gate);
	roster_close(&loop.roster);
	fd_close(&loop.tenure.leash);
	log_attend(server, true);
	announcer_retract(&loop.announcer, server);
	family_end(loop.signals, clock_now() + WIND_DOWN_MS);
	return 0;
}
