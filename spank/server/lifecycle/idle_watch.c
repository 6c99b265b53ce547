#include "idle_watch.h"

#include "common/util/clock.h"
#include "common/util/duration.h"
#include "other_nodes.h"
#include "run_clock.h"
#include "spank/job/process/children.h"
#include "spank/job/process/server_question.h"
#include "spank/job/usage/usage.h"
#include "spank/job/usage/work_meter.h"
#include "spank/server/base/log.h"

#define NOTICE_MAX_S 300
#define LOOKS_PER_IDLE_TIME 8
#define LOOK_EVERY_MAX_MS 30000

/* Each question to other nodes costs a step, so the pause after one grows by a quarter each time. */
#define FIRST_PAUSE_MS 1000
#define LONGEST_PAUSE_MS 1800000

/* Times are by `clock`, in which no suspension counts. */
struct watch {
	const struct server *server;
	struct run_clock clock;
	int64_t since;	    /* the last login or work */
	int64_t since_real; /* the same moment by clock_now() */
	bool warned;
	struct work_meter here;
	struct other_nodes others;
	int64_t pause, paused_until;
};

static uint32_t notice_of(const struct server *server)
{
	return (uint32_t)clock_earlier((server->job.idle + 1) / 2, NOTICE_MAX_S);
}

static int64_t quiet_before_warning(const struct server *server)
{
	return (int64_t)(server->job.idle - notice_of(server)) * 1000;
}

/* The time starts again, from `ago`. Any suspension is taken to lie within that span. */
static void restart(struct watch *watch, int64_t ago)
{
	const struct run_clock *clock = &watch->clock;
	const int64_t suspended =
		(clock->read_at - watch->since_real) - (clock->now - watch->since);

	watch->since = clock->now - (ago > suspended && ago > 0 ? ago - suspended : 0);
	watch->since_real = clock->read_at - ago;
	watch->warned = false;
}

/* Returns whether it found no sign of work. It asks the controller only if this node shows none. */
static bool look(struct watch *watch)
{
	const struct usage usage = usage_read(watch->server->job.id);

	if (!work_meter_add(&watch->here, &usage, watch->clock.now) && !usage.runs_exec_all &&
	    !other_nodes_steps_changed(&watch->others, watch->server))
		return true;
	restart(watch, 0);
	other_nodes_forget(&watch->others);
	return false;
}

static int64_t deadline_of(const struct watch *watch)
{
	return watch->since + (watch->warned ? (int64_t)watch->server->job.idle * 1000 :
					       quiet_before_warning(watch->server));
}

/*
 * Other nodes show work only between two readings, so their idle time runs from the first reading.
 * That reading waits for a quarter of the idle time, so that a job which works in bursts does not
 * spend a step after each burst.
 */
static int64_t next_question(const struct watch *watch)
{
	if (!watch->others.have_steps || watch->warned)
		return deadline_of(watch);

	const int64_t due = watch->others.meters ?
				    deadline_of(watch) :
				    watch->since + (int64_t)watch->server->job.idle * 1000 / 4;

	return due > watch->paused_until ? due : watch->paused_until;
}

static int ask_other_nodes(struct watch *watch, int64_t *quiet_ms, struct error *err)
{
	if (watch->others.have_steps) {
		watch->paused_until = watch->clock.now + watch->pause;
		watch->pause = clock_earlier(watch->pause + watch->pause / 4, LONGEST_PAUSE_MS);
	}
	return other_nodes_ask(&watch->others, watch->server, watch->clock.now, quiet_ms, err);
}

/* Returns whether nobody has logged in, and no other node has worked, since the time began. */
static bool ask(struct watch *watch)
{
	const int64_t asked_at = clock_now();
	int64_t ago = server_question_last_login(watch->server->job.id);
	struct error err;

	if (ago == 0) {
		other_nodes_forget(&watch->others);
	} else if (ask_other_nodes(watch, &ago, &err) < 0) {
		log_to_job(IDLE_SPARING, "be sure that nobody is in", err.text);
		ago = 0;
	}
	run_clock_advance(&watch->clock, watch->server->job.task.pid);
	/* Compare with the time of asking, so that a login that is known never looks new. */
	if (ago > asked_at - watch->since_real)
		return true;
	restart(watch, ago);
	return false;
}

static void warn(struct watch *watch)
{
	const struct server *server = watch->server;

	log_to_job(
		"nobody is connected, so the job will end in %s (--devssh-idle=%s); connect to keep it",
		duration_text(notice_of(server)).text, duration_text(server->job.idle).text);
	watch->warned = true;
	watch->since = watch->clock.now - quiet_before_warning(server);
}

static void sleep_until_next_look(struct watch *watch)
{
	const int64_t now = watch->clock.now;
	const int64_t question = next_question(watch);
	const int64_t interval = clock_earlier(
		(int64_t)watch->server->job.idle * 1000 / LOOKS_PER_IDLE_TIME, LOOK_EVERY_MAX_MS);
	const int64_t due = clock_earlier(now + interval, question > now ? question : NEVER);

	while (watch->clock.now < due) {
		clock_sleep(clock_timeout(run_clock_wake(&watch->clock, due)));
		run_clock_advance(&watch->clock, watch->server->job.task.pid);
	}
	/* An srun that we gave up on may have ended since. */
	children_reap(NULL, NULL);
}

void idle_watch(const struct server *server)
{
	struct watch watch = { .server = server, .pause = FIRST_PAUSE_MS };

	run_clock_advance(&watch.clock, server->job.task.pid);
	other_nodes_steps_changed(&watch.others, server);
	for (;; sleep_until_next_look(&watch)) {
		if (!look(&watch) || watch.clock.now < next_question(&watch) || !ask(&watch) ||
		    watch.clock.now < deadline_of(&watch))
			continue;
		if (watch.warned)
			return;
		warn(&watch);
	}
}
