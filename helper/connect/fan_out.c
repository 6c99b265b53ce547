#include "fan_out.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/launcher/launcher.h"
#include "common/proto/node.h"
#include "common/slurm/command.h"
#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/words.h"
#include "helper/find/rank_step.h"

#define BUFFER (256U << 10)
#define LEAVING_MS 3000 /* for the nodes to end their commands, once they are told to */

static const struct {
	const char *verb;
	enum rank_step_need need;
} actions[] = {
	[FAN_OUT_PS] = { "ps", NEEDS_NO_STEP },
	[FAN_OUT_RANKS] = { "ranks", NEEDS_A_STEP },
	[FAN_OUT_EXEC] = { "exec", NEEDS_ONE_STEP },
	[FAN_OUT_STACKS] = { "stacks", NEEDS_ONE_STEP },
};

struct node {
	int64_t heard; /* when it last spoke, or NEVER once it is done or left out */
	uint32_t lines;
	bool is_done;
	bool lost_lines;
};

struct run {
	struct fan_out *fan_out;
	struct launcher launcher;
	uint32_t own_step;  /* STEP_NONE until a node has begun */
	struct list names;  /* of the nodes, sorted */
	struct node *nodes; /* in the same order */
	int64_t waited; /* our clock: it stands while a slow reader of ours holds the nodes up */
	int64_t patience;
	uint32_t go_ons;
	unsigned interrupts;
	struct error trouble;
	char *buffer;
	size_t used;
};

static int by_name(const void *one, const void *other)
{
	return strcmp(*(char *const *)one, *(char *const *)other);
}

static struct node *find_node(const struct run *run, const char *name)
{
	char **found = bsearch(&name, run->names.items, run->names.count, sizeof(*found), by_name);

	return found ? &run->nodes[found - run->names.items] : NULL;
}

static void give_order(const struct run *run, enum node_order order)
{
	send(run->launcher.stream, &(char){ (char)order }, 1, MSG_NOSIGNAL);
}

static void end_early(struct run *run)
{
	shutdown(run->launcher.stream, SHUT_WR);
	run->patience = LEAVING_MS;
	for (size_t i = 0; i < run->names.count; i++)
		if (run->nodes[i].heard != NEVER)
			run->nodes[i].heard = run->waited;
}

static void take_report(struct run *run, struct node *node, const struct node_report *report)
{
	struct fan_out *fan_out = run->fan_out;
	struct rank_output *output;
	uint32_t number = 0;

	node->heard = run->waited;
	switch (report->kind) {
	case NODE_BEGUN:
		step_parse(&run->own_step, report->text);
		break;
	case NODE_ASKING:
		/* If its count is behind ours, an order is on its way to that node already. */
		if (text_to_number(report->text, &number) && number == run->go_ons) {
			give_order(run, NODE_GO_ON);
			run->go_ons++;
		}
		break;
	case NODE_DONE:
		node->heard = NEVER;
		node->is_done = true;
		node->lost_lines = !text_to_number(report->text, &number) || number != node->lines;
		break;
	case NODE_RANK:
		census_add(&fan_out->census, report->node, report->rank, report->text);
		break;
	case NODE_TROUBLE:
		run->trouble = error_from_line(report->text);
		error_add_prefix(&run->trouble, "on %s, ", report->node);
		break;
	default:
		output = rank_output_take(&fan_out->outputs, report);
		if (fan_out->take && !fan_out->take(fan_out->context, report, output) &&
		    run->patience > LEAVING_MS)
			end_early(run);
	}
	node->lines++;
}

/* A site's TaskProlog may print lines of its own. */
static void take_line(struct run *run, char *line, const char *end)
{
	const char *mark = strsep(&line, " ");
	struct node_report report = { .node = strsep(&line, " ") };

	if (strcmp(mark, NODE_MARK) != 0 || !line || !line[0] || line[1] != ' ')
		return;

	struct node *node = find_node(run, report.node);
	const char *rest = text_scan_number(line + 2, &report.rank);

	if (!node || !rest || *rest != ' ')
		return;
	report.kind = (enum node_line)line[0];
	report.text = rest + 1;
	report.length = (size_t)(end - report.text);
	take_report(run, node, &report);
}

/* False once srun has ended. */
static bool read_lines(struct run *run)
{
	const ssize_t got = read(run->launcher.stream, run->buffer + run->used, BUFFER - run->used);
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
	if (run->interrupts++ == 0 && run->fan_out->action == FAN_OUT_EXEC)
		give_order(run, NODE_INTERRUPT);
	else
		end_early(run);
}

/* How much longer to wait for the node that spoke last; less than 0 if all are done or silent. */
static int64_t time_left(const struct run *run)
{
	int64_t left = -1;

	for (size_t i = 0; i < run->names.count; i++)
		if (run->nodes[i].heard != NEVER &&
		    run->nodes[i].heard + run->patience - run->waited > left)
			left = run->nodes[i].heard + run->patience - run->waited;
	return left;
}

/* Returns false if srun has ended. */
static bool attend(struct run *run, int signals)
{
	struct pollfd watched[] = { { run->launcher.stream, POLLIN, 0 }, { signals, POLLIN, 0 } };

	for (int64_t left; (left = time_left(run)) >= 0;) {
		const int64_t before = clock_now();

		poll(watched, COUNT_OF(watched), (int)left + 1);
		/* Count no more than the timeout, since Ctrl-Z may have stopped this process. */
		run->waited += clock_earlier(clock_now() - before, left + 1);
		if (watched[1].revents)
			take_signal(run, signals);
		if (watched[0].revents && !read_lines(run))
			return false;
	}
	return true;
}

/*
 * A task that was stopped would never see its input end. SIGCONT is the one signal that cannot harm
 * a task that has yet to block it. Nobody waits for scancel, as the controller may hang too.
 */
static void wake_step(const struct run *run)
{
	AUTO_FREE char *scancel = command_find("scancel");
	AUTO_LIST struct list argv = { 0 };

	if (!scancel || run->own_step == STEP_NONE)
		return;
	list_add_all(&argv, (char *const[]){ scancel, "--signal=CONT", NULL });
	if (cluster_elsewhere())
		list_add(&argv, "--clusters=%s", cluster_elsewhere());
	list_add(&argv, "%u.%u", run->fan_out->found->destination.job, run->own_step);

	const struct child child = { .argv = argv.items, .fds = { -1, -1, -1 }, .fd_count = 3 };

	child_start(&child, &(struct error){ 0 });
}

static int conclude(struct run *run, bool srun_runs, struct error *err)
{
	struct list *silent = &run->fan_out->silent;
	AUTO_LIST struct list lossy = { 0 };
	bool is_unfinished = false;

	for (size_t i = 0; i < run->names.count; i++) {
		if (!run->nodes[i].is_done)
			list_add(silent, "%s", run->names.items[i]);
		if (run->nodes[i].lost_lines)
			list_add(&lossy, "%s", run->names.items[i]);
		is_unfinished |= run->nodes[i].heard != NEVER;
	}
	if (is_unfinished && srun_runs)
		wake_step(run);
	if (is_unfinished) {
		launcher_give_up(&run->launcher, err);
	} else {
		launcher_finish(&run->launcher);
		if (silent->count > 0)
			launcher_explain_left_out(err);
	}

	AUTO_FREE char *names = words_join(silent->count > 0 ? silent : &lossy, ",");

	if (silent->count > 0)
		return error_add_prefix(err, "%.250s did not answer: ", names);
	if (lossy.count > 0) {
		error_set(err, "lines from %.250s were lost on the way", names);
		return error_add_remedy(err, "try again");
	}
	*err = run->trouble;
	return *err->text ? -1 : 0;
}

static int start(struct run *run, const struct rank_step *step, struct error *err)
{
	const struct fan_out *fan_out = run->fan_out;
	AUTO_LIST struct list left_out = { 0 };
	const struct step_text ranks_step = step_text(step->id);
	const struct launcher_request request = {
		.job = fan_out->found->destination.job,
		.nodes = step->nodes,
		.left_out = &left_out,
		.name = NODE_STEP_NAME,
		.verb = actions[fan_out->action].verb,
		.ranks_step = step->id == STEP_NONE ? NULL : ranks_step.text,
		.words = fan_out->command,
		.gpus = fan_out->action == FAN_OUT_EXEC ? LAUNCHER_ALL_GPUS : LAUNCHER_NO_GPUS,
	};

	if (launcher_start(&run->launcher, &request, err) < 0)
		return left_out.count > 0 ?
			       error_add_prefix(err, "%.250s did not answer: ", left_out.items[0]) :
			       -1;
	cluster_list_nodes(&run->names, step->nodes);
	qsort(run->names.items, run->names.count, sizeof(*run->names.items), by_name);
	run->nodes = memory_resize(NULL, run->names.count, sizeof(*run->nodes));
	memset(run->nodes, 0, run->names.count * sizeof(*run->nodes));
	for (size_t i = 0; i < left_out.count; i++)
		find_node(run, left_out.items[i])->heard = NEVER;
	return 0;
}

static int run_step(struct fan_out *fan_out, const struct rank_step *step, struct error *err)
{
	AUTO_FREE char *buffer = memory_resize(NULL, BUFFER, 1);
	struct run run = { .fan_out = fan_out,
			   .own_step = STEP_NONE,
			   .patience = LAUNCHER_ANSWER_MS,
			   .buffer = buffer };
	sigset_t interrupt;
	sigset_t before;

	if (start(&run, step, err) < 0)
		return -1;
	/* Any other signal ends us, and the tasks then find their input closed. */
	sigemptyset(&interrupt);
	sigaddset(&interrupt, SIGINT);
	sigprocmask(SIG_BLOCK, &interrupt, &before);

	AUTO_CLOSE int signals = signalfd(-1, &interrupt, SFD_CLOEXEC);
	const int result = conclude(&run, attend(&run, signals), err);

	sigprocmask(SIG_SETMASK, &before, NULL);
	list_free(&run.names);
	free(run.nodes);
	return result;
}

/* A launcher may have ranks in a step that was not asked, so their absence is no failure. */
static void note_other_steps(struct census *census, uint32_t step)
{
	struct error absent;

	if (census_find_missing(census, false, &absent) < 0)
		text_print(STDERR_FILENO, "devssh: %s from step %s; another step may have them",
			   error_cause(absent).text, step_text(step).text);
	census->missing_count = 0;
}

/* `status` and `err` are those so far. */
static enum status name_missing(struct fan_out *fan_out, enum status status, struct error *err)
{
	const struct places *places = &fan_out->found->places;
	const bool wants_one = fan_out->action != FAN_OUT_RANKS && places->rank != RANK_NONE;
	struct census *census = &fan_out->census;
	struct error missing;

	if (*places->node || wants_one)
		return status;

	const bool lacks = census_find_missing(census, places->step != STEP_NONE, &missing) < 0;

	if (fan_out->action == FAN_OUT_RANKS)
		return status;
	if (!lacks) {
		if (places->step != STEP_NONE)
			note_other_steps(census, places->step);
		return status;
	}
	if (status != STATUS_OK) {
		error_set(err, "%.500s; and %s", err->text, error_cause(missing).text);
	} else if (fan_out->action == FAN_OUT_PS) {
		text_print(STDERR_FILENO, "devssh: %s", missing.text);
		return STATUS_OK;
	} else {
		*err = missing;
	}
	return STATUS_FAILED;
}

enum status fan_out_run(struct fan_out *fan_out, struct error *err)
{
	const enum rank_step_need need = actions[fan_out->action].need;
	struct rank_step step = { 0 };
	enum status status = rank_step_choose(&step, fan_out->found, need, err);

	if (status == STATUS_OK && run_step(fan_out, &step, err) < 0)
		status = STATUS_FAILED;
	free(step.nodes);
	status = name_missing(fan_out, status, err);
	if (status != STATUS_OK || need != NEEDS_ONE_STEP || fan_out->outputs.count > 0)
		return status;
	error_set(err, "job %s has no ranks there; devssh ps shows what it runs",
		  fan_out->found->label.text);
	return STATUS_FAILED;
}

void fan_out_free(struct fan_out *fan_out)
{
	list_free(&fan_out->silent);
	census_free(&fan_out->census);
	rank_output_free(&fan_out->outputs);
}
