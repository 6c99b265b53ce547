#include "other_nodes.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/launcher/launcher.h"
#include "common/proto/node.h"
#include "common/slurm/comment_tag.h"
#include "common/slurm/job.h"
#include "common/slurm/step.h"
#include "common/util/clock.h"
#include "common/util/memory.h"
#include "spank/job/usage/idle_answer.h"

static int load_parts(struct jobs *parts, const struct server *server, struct error *err)
{
	cluster_free_jobs(parts);
	if (cluster_load_job(parts, server->job.id, err) < 0)
		return -1;

	const uint32_t leader = parts->count > 0 ? parts->items->het_id : 0;

	if (!leader)
		return 0;
	cluster_free_jobs(parts);
	return cluster_load_family(parts, leader, err);
}

static bool is_elsewhere(const struct job *part, const char *nodes, const struct server *server)
{
	return part->id != server->job.id || strcmp(nodes, server->job.node) != 0;
}

/* Returns whether the part has steps elsewhere, or -1. Adds the user's steps to `digest`. */
static int look_at_steps(const struct job *part, const struct server *server, uint64_t *digest,
			 struct error *err)
{
	AUTO_STEPS struct steps steps = { 0 };
	bool found = false;

	if (part->phase == PHASE_ENDED || !is_elsewhere(part, part->nodes, server))
		return false;
	if (cluster_load_steps(&steps, part->id, err) < 0)
		return -1;
	for (size_t i = 0; i < steps.count; i++) {
		const struct running_step *step = &steps.items[i];

		found = found || is_elsewhere(part, step->nodes, server);
		if (!step->is_ours)
			*digest += ((uint64_t)part->id << 32) + step->id;
	}
	return found;
}

bool other_nodes_steps_changed(struct other_nodes *others, const struct server *server)
{
	const uint64_t before = others->steps;
	struct error unused;

	if (others->parts.count == 0 && load_parts(&others->parts, server, &unused) < 0)
		return true;
	others->steps = 0;
	others->have_steps = false;
	for (size_t i = 0; i < others->parts.count; i++) {
		const int found =
			look_at_steps(&others->parts.items[i], server, &others->steps, &unused);

		if (found < 0)
			return true;
		others->have_steps = others->have_steps || found;
	}
	return others->steps != before;
}

static bool parse_answer(uint64_t numbers[ANSWER_COUNT], const char *text)
{
	for (int i = 0; i < ANSWER_COUNT; i++) {
		char *end;

		numbers[i] = strtoull(text, &end, 10);
		if (end == text)
			return false;
		text = end;
	}
	return *text == '\0';
}

/* Returns for how long that node has been quiet. */
static int64_t take_answer(struct work_meter *meter, const uint64_t numbers[ANSWER_COUNT],
			   int64_t now)
{
	struct usage usage = { .awaits_device = numbers[ANSWER_AWAITS_DEVICE] };

	memcpy(usage.counts, numbers + ANSWER_USAGE, sizeof(usage.counts));
	return work_meter_add(meter, &usage, now) ? 0 : (int64_t)numbers[ANSWER_LOGIN_AGO];
}

/* Through Slurm, which reaches every node whatever the comment and the firewall say. */
static int ask_by_step(const struct job *part, struct work_meter *meters, int64_t now,
		       int64_t *quiet_ms, struct error *err)
{
	const struct launcher_request request = { .job = part->id,
						  .nodes = part->nodes,
						  .name = IDLE_STEP_NAME,
						  .verb = IDLE_VERB,
						  .gpus = LAUNCHER_NO_GPUS };
	const size_t nodes = cluster_count_nodes(part->nodes);
	struct launcher launcher;

	if (launcher_start(&launcher, &request, err) < 0)
		return -1;
	for (size_t i = 0; i < nodes; i++) {
		uint64_t numbers[ANSWER_COUNT];

		if (launcher_await(&launcher, IDLE_MARK, clock_now() + LAUNCHER_ANSWER_MS, err) < 0)
			return -1;
		if (!parse_answer(numbers, launcher.line.text + strlen(IDLE_MARK)) ||
		    numbers[ANSWER_NODE] >= nodes) {
			launcher_finish(&launcher);
			return error_set(err, "a node's answer cannot be read");
		}
		*quiet_ms = clock_earlier(*quiet_ms,
					  take_answer(&meters[numbers[ANSWER_NODE]], numbers, now));
	}
	launcher_finish(&launcher);
	return 0;
}

/* A server that has ended has left its last login in the tag, in whole seconds. */
static int64_t login_to_ended_server(const struct job *part)
{
	struct comment_tag tag;
	struct timespec now;

	if (!comment_tag_find(&tag, part->comment, part->id, part->restarts) || tag.seen == 0)
		return NEVER;
	clock_gettime(CLOCK_REALTIME, &now);

	const int64_t ago = (now.tv_sec - tag.seen) * 1000 + now.tv_nsec / 1000000;

	return ago > 0 ? ago : 0;
}

/* A job may have shrunk, and its nodes then have new numbers. */
static void make_meters(struct other_nodes *others)
{
	size_t nodes = 0;

	for (size_t i = 0; i < others->parts.count; i++)
		nodes += cluster_count_nodes(others->parts.items[i].nodes);
	if (others->meters && nodes == others->meter_count)
		return;
	others->meters = memory_resize(others->meters, nodes + 1, sizeof(*others->meters));
	others->meter_count = nodes;
	memset(others->meters, 0, nodes * sizeof(*others->meters));
}

int other_nodes_ask(struct other_nodes *others, const struct server *server, int64_t now,
		    int64_t *quiet_ms, struct error *err)
{
	if (load_parts(&others->parts, server, err) < 0)
		return -1;
	make_meters(others);

	struct work_meter *meters = others->meters;

	for (size_t i = 0; i < others->parts.count; i++) {
		const struct job *part = &others->parts.items[i];
		const int has_steps = look_at_steps(part, server, &(uint64_t){ 0 }, err);

		if (has_steps < 0 ||
		    (has_steps && ask_by_step(part, meters, now, quiet_ms, err) < 0))
			return -1;
		*quiet_ms = clock_earlier(*quiet_ms, login_to_ended_server(part));
		meters += cluster_count_nodes(part->nodes);
	}
	return 0;
}

void other_nodes_forget(struct other_nodes *others)
{
	free(others->meters);
	others->meters = NULL;
}
