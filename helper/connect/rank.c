#include "rank.h"

#include <stdlib.h>

#include "common/slurm/cluster_nodes.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/words.h"
#include "fan_out.h"
#include "helper/find/rank_step.h"

static bool is_missing(const struct census *census, uint32_t rank)
{
	for (size_t i = 0; i < census->missing_count; i++)
		if (census->missing[i] == rank)
			return true;
	return false;
}

/* `status` and `err` are the fan-out's. On STATUS_OK, `chosen` is the one rank that fits. */
static enum status choose(const struct counted_rank **chosen, const struct outcome *found,
			  const struct census *census, enum status status, struct error *err)
{
	AUTO_LIST struct list names = { 0 };
	AUTO_FREE uint32_t *numbers = memory_resize(NULL, census->count, sizeof(*numbers));

	for (size_t i = 0; i < census->count; i++) {
		const struct counted_rank *rank = &census->items[i];

		numbers[i] = rank->rank;
		if (rank->rank != found->places.rank)
			continue;
		*chosen = rank;
		list_add(&names, "%s.%s.%s.rank%u%s", found->label.text, rank->node,
			 places_step_word(rank->step).text, rank->rank,
			 rank->held_port ? " (held)" : "");
	}

	AUTO_FREE char *fitting = words_join(&names, ", ");
	AUTO_FREE char *ranks = cluster_ranges(numbers, census->count);

	/* A silent node is no failure here: that is when users most need the other nodes' ranks. */
	if (names.count == 1)
		return STATUS_OK;
	if (names.count > 1) {
		error_set(err, "job %s has %zu of rank %u; use one of these names: %.600s",
			  found->label.text, names.count, found->places.rank, fitting);
		return STATUS_AMBIGUOUS;
	}
	if (status != STATUS_OK)
		return status;
	if (is_missing(census, found->places.rank)) {
		error_set(err, "rank %u of job %s has ended or has yet to start",
			  found->places.rank, found->label.text);
		error_add_remedy(err, "see the job's output, or use one of these ranks: %.400s",
				 ranks);
		return STATUS_NO_JOB;
	}
	error_set(err, "job %s has no rank %u%s%s", found->label.text, found->places.rank,
		  *found->places.node ? " on " : "", found->places.node);
	error_add_remedy(err, "its ranks%s are: %.400s", *found->places.node ? " there" : "",
			 *ranks ? ranks : "none yet");
	return STATUS_NO_JOB;
}

static void look_at_node(struct outcome *found, const struct counted_rank *rank)
{
	found->places.step = rank->step;
	lookup_on_node(found, rank->node);
	if (!rank->held_port || !lookup_runs(found->finding))
		return;
	found->finding = FOUND_SERVER;
	found->status = STATUS_OK;
	found->is_held_rank = true;
	found->server = (struct comment_tag){ .port = (uint16_t)rank->held_port };
	text_copy(found->server.node, sizeof(found->server.node), rank->node);
}

void rank_locate(struct outcome *found)
{
	AUTO_FAN_OUT struct fan_out survey = { .found = found, .action = FAN_OUT_RANKS };
	struct census *census = &survey.census;
	const struct counted_rank *chosen = NULL;
	const enum status status = fan_out_run(&survey, &found->message);

	census_drop_idle_launchers(census);
	found->status = choose(&chosen, found, census, status, &found->message);
	if (found->status == STATUS_OK && chosen)
		look_at_node(found, chosen);
	else
		found->finding = FOUND_NO_PLACE;
}

static int by_rank(const void *one, const void *other)
{
	const struct counted_rank *first = one;
	const struct counted_rank *second = other;

	return (first->rank > second->rank) - (first->rank < second->rank);
}

int rank_list_places(FILE *out, const struct outcome *found, const char *name, struct error *err)
{
	AUTO_FAN_OUT struct fan_out survey = { .found = found, .action = FAN_OUT_RANKS };
	struct census *census = &survey.census;
	AUTO_LIST struct list places = { 0 };

	if (rank_step_add_places(&places, found, err) < 0)
		return -1;
	for (size_t i = 0; i < places.count; i++)
		fprintf(out, "%s.%s\n", name, places.items[i]);
	/* The ranks of a node that cannot be asked are left out. */
	fan_out_run(&survey, &(struct error){ 0 });
	census_drop_idle_launchers(census);
	if (census->count > 0)
		qsort(census->items, census->count, sizeof(*census->items), by_rank);
	for (size_t i = 0; i < census->count; i++) {
		const struct counted_rank *rank = &census->items[i];

		/* A number that several ranks have needs its node and step. */
		if ((i > 0 && rank[-1].rank == rank->rank) ||
		    (i + 1 < census->count && rank[1].rank == rank->rank))
			fprintf(out, "%s.%s.%s.rank%u\n", name, rank->node,
				places_step_word(rank->step).text, rank->rank);
		else
			fprintf(out, "%s.rank%u\n", name, rank->rank);
	}
	return 0;
}
