#include "helper/connect/fan_out.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/base/site.h"
#include "helper/base/words.h"
#include "helper/connect/srun.h"
#include "helper/find/rank_step.h"
#include "spank/ipc/attach.h"
#include "spank/ipc/node.h"

#define BUFFER (256U << 10)
#define LEAVING_MS 3000 /* for the nodes to end their commands, once they are told to */

struct run {
	const struct fan_out *fan_out;
	struct srun srun;
	struct list names; /* of the nodes, sorted */
	int64_t *heard;	   /* when each last spoke, or NEVER once it is done */
	int64_t waited;	   /* our clock: it stands while a slow reader of ours holds the nodes up */
	int64_t patience;
	unsigned interrupts;
	struct error trouble;
	char *buffer;
	size_t used;
};

static int by_name(const void *one, const void *other)
{
	return strcmp(*(char *const *)one, *(char *const *)other);
}

static void end_early(struct run *run)
{
	shutdown(run->srun.stream, SHUT_WR);
	run->patience = LEAVING_MS;
	for (size_t i = 0; i < run->names.count; i++)
		if (run->heard[i] != NEVER)
			run->heard[i] = run->waited;
}

/* A site's TaskProlog may print lines of its own. */
static void take_line(struct run *run, char *line, const char *end)
{
	const char *mark = strsep(&line, " ");
	struct node_report report = { .node = strsep(&line, " ") };

	if (strcmp(mark, NODE_MARK) != 0 || !line || !line[0] || line[1] != ' ')
		return;

	char **name =
		bsearch(&report.node, run->names.items, run->names.count, sizeof(*name), by_name);
	const char *rest = text_scan_number(line + 2, &report.rank);

	if (!name || !rest || *rest != ' ')
		return;
	report.kind = (enum node_line)line[0];
	report.text = rest + 1;
	report.length = (size_t)(end - report.text);
	run->heard[name - run->names.items] = report.kind == NODE_DONE ? NEVER : run->waited;
	if (report.kind == NODE_TROUBLE)
		error_set(&run->trouble, "on %s, %s", report.node, report.text);
	else if (!run->fan_out->take(run->fan_out->context, &report) && run->patience > LEAVING_MS)
		end_early(run);
}

/* False once srun has ended. */
static bool read_lines(struct run *run)
{
	const ssize_t got = read(run->srun.stream, run->buffer + run->used, BUFFER - run->used);
	char *line = run->buffer;

	if (got <= 0)
		return false;

	const char *end = run->buffer + run->used + got;

	for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line)));
	     line = newline + 1) {
		*newline = '\0';
		take_line(run, line, newline);
	}
	run->used = (size_t)(end - line) % BUFFER;
	memmove(run->buffer, line, run->used);
	return true;
}

static void take_signal(struct run *run, int signals)
{
	struct signalfd_siginfo info;

	if (read(signals, &info, sizeof(info)) != (ssize_t)sizeof(info))
		return;
	if (info.ssi_signo == SIGINT && run->interrupts++ == 0 &&
	    run->fan_out->action == FAN_OUT_EXEC)
		send(run->srun.stream, "\n", 1, MSG_NOSIGNAL);
	else
		end_early(run);
}

/* How much longer to wait for the node that spoke last; less than 0 if all are done or silent. */
static int64_t time_left(const struct run *run)
{
	int64_t left = -1;

	for (size_t i = 0; i < run->names.count; i++)
		if (run->heard[i] != NEVER && run->heard[i] + run->patience - run->waited > left)
			left = run->heard[i] + run->patience - run->waited;
	return left;
}

/* Returns false if srun has ended. */
static bool attend(struct run *run, int signals)
{
	struct pollfd watched[] = { { run->srun.stream, POLLIN, 0 }, { signals, POLLIN, 0 } };

	for (int64_t left; (left = time_left(run)) >= 0;) {
		const int64_t before = clock_now();

		poll(watched, COUNT_OF(watched), (int)left + 1);
		/* No more than that, since Ctrl-Z may have stopped us. */
		run->waited += clock_earlier(clock_now() - before, left + 1);
		if (watched[1].revents)
			take_signal(run, signals);
		if (watched[0].revents && !read_lines(run))
			return false;
	}
	return true;
}

static int conclude(struct run *run, bool srun_runs, struct error *err)
{
	AUTO_LIST struct list silent = { 0 };

	for (size_t i = 0; i < run->names.count; i++)
		if (run->heard[i] != NEVER)
			list_add(&silent, "%s", run->names.items[i]);
	if (silent.count == 0) {
		srun_finish(&run->srun);
		return *run->trouble.text ? error_set(err, "%s", run->trouble.text) : 0;
	}

	AUTO_FREE char *names = words_join(&silent, ",");

	shutdown(run->srun.stream, SHUT_WR);
	srun_give_up(&run->srun, srun_runs, err);
	return error_set(err, "%.250s did not answer: %s", names, err->text);
}

static int start(struct run *run, const struct rank_step *step, struct error *err)
{
	static const char *const actions[] = {
		[FAN_OUT_PS] = "ps", [FAN_OUT_RANKS] = "ranks", [FAN_OUT_EXEC] = "exec"
	};
	const struct fan_out *fan_out = run->fan_out;
	AUTO_LIST struct list argv = { 0 };

	list_add(&argv, "%s", NODE_PROGRAM);
	list_add(&argv, "%s", actions[fan_out->action]);
	list_add(&argv, "%u", fan_out->found->destination.job);
	list_add(&argv, "%s",
		 step->id == STEP_NONE ? NODE_NUMBERED_STEPS : step_text(step->id).text);
	site_add_settings(&argv);
	list_add(&argv, "--");
	list_add_all(&argv, fan_out->command);

	const struct srun_task task = { ATTACH_STDIO, SRUN_RUN_ARGUMENTS, argv.items, step->nodes };

	return srun_start(&run->srun, fan_out->elsewhere, &fan_out->found->destination, &task, err);
}

static int run_step(const struct fan_out *fan_out, const struct rank_step *step, struct error *err)
{
	AUTO_FREE char *buffer = memory_resize(NULL, BUFFER, 1);
	struct run run = { .fan_out = fan_out, .patience = SRUN_ANSWER_MS, .buffer = buffer };
	sigset_t endings;
	sigset_t before;

	if (start(&run, step, err) < 0)
		return -1;
	cluster_list_nodes(&run.names, step->nodes);
	qsort(run.names.items, run.names.count, sizeof(*run.names.items), by_name);
	run.heard = memory_resize(NULL, run.names.count, sizeof(*run.heard));
	memset(run.heard, 0, run.names.count * sizeof(*run.heard));
	sigemptyset(&endings);
	sigaddset(&endings, SIGINT);
	sigaddset(&endings, SIGTERM);
	sigaddset(&endings, SIGHUP);
	sigprocmask(SIG_BLOCK, &endings, &before);

	AUTO_CLOSE int signals = signalfd(-1, &endings, SFD_CLOEXEC);
	const int result = conclude(&run, attend(&run, signals), err);

	sigprocmask(SIG_SETMASK, &before, NULL);
	list_free(&run.names);
	free(run.heard);
	return result;
}

enum status fan_out_run(const struct fan_out *fan_out, struct error *err)
{
	static const enum rank_step_need needs[] = {
		[FAN_OUT_PS] = NEEDS_NO_STEP, [FAN_OUT_RANKS] = NEEDS_A_STEP, [FAN_OUT_EXEC] = NEEDS_ONE_STEP
	};
	struct rank_step step = { 0 };
	enum status status = rank_step_choose(&step, fan_out->found, needs[fan_out->action], err);

	if (status == STATUS_OK && run_step(fan_out, &step, err) < 0)
		status = STATUS_FAILED;
	free(step.nodes);
	return status;
}
