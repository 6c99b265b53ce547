#include "rank.h"

#include <stdlib.h>
#include <string.h>

#include "common/slurm/cluster_nodes.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/words.h"
#include "fan_out.h"
#include "helper/find/rank_step.h"

struct search {
	const struct outcome *found;
	struct places places; /* of the last that fits */
	uint16_t port;
	struct list fitting; /* their whole names */
	uint32_t *ranks;
	size_t count;
};

static enum status ask_nodes(struct census *census, const struct outcome *found,
			     const char *elsewhere, struct error *err)
{
	const struct fan_out fan_out = {
		.found = found, .elsewhere = elsewhere, .action = FAN_OUT_RANKS, .census = census
	};

	return fan_out_run(&fan_out, err);
}

static void take(struct search *search, const struct counted_rank *rank)
{
	*ARRAY_ADD(search->ranks, search->count) = rank->rank;
	if (rank->rank != search->places.rank)
		return;
	search->places.step = rank->step;
	search->port = (uint16_t)rank->held_port;
	text_copy(search->places.node, sizeof(search->places.node), rank->node);
	list_add(&search->fitting, "%s.%s.%s.rank%u%s", search->found->label.text, rank->node,
		 places_step_word(rank->step).text, rank->rank, rank->held_port ? " (held)" : "");
}

static bool is_missing(const struct census *census, uint32_t rank)
{
	for (size_t i = 0; i < census->missing_count; i++)
		if (census->missing[i] == rank)
			return true;
	return false;
}

static enum status judge(struct search *search, const struct census *census, enum status status,
			 struct error *err)
{
	const struct outcome *found = search->found;
	AUTO_FREE char *fitting = words_join(&search->fitting, ", ");
	AUTO_FREE char *ranks = cluster_ranges(search->ranks, search->count);

	/* A silent node is no failure here: that is when users most need the other nodes' ranks. */
	if (search->fitting.count == 1)
		return STATUS_OK;
	if (search->fitting.count > 1) {
		error_set(err, "job %s has %zu of rank %u; use one of these names: %.600s",
			  found->label.text, search->fitting.count, found->places.rank, fitting);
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

static void look_at_node(struct outcome *found, const struct search *search)
{
	struct specifier there = { .places = search->places };

	specifier_set_id(&there, found->destination.job);
	lookup_once(found, &there);
	if (!search->port || !lookup_runs(found->finding))
		return;
	found->finding = FOUND_SERVER;
	found->status = STATUS_OK;
	found->is_held_rank = true;
	found->server = (struct comment_tag){ .port = search->port };
	text_copy(found->server.node, sizeof(found->server.node), search->places.node);
}

void rank_locate(struct outcome *found, const char *elsewhere)
{
	struct search search = { .found = found, .places = found->places };
	AUTO_CENSUS struct census census = { 0 };
	const enum status status = ask_nodes(&census, found, elsewhere, &found->message);

	for (size_t i = 0; i < census.count; i++)
		if (!census_is_idle_launcher(&census, &census.items[i]))
			take(&search, &census.items[i]);
	found->status = judge(&search, &census, status, &found->message);
	if (found->status == STATUS_OK)
		look_at_node(found, &search);
	else
		found->finding = FOUND_NO_PLACE;
	list_free(&search.fitting);
	free(search.ranks);
}

static bool is_unique(const struct census *census, const struct counted_rank *rank)
{
	for (const struct counted_rank *other = census->items;
	     other < census->items + census->count; other++)
		if (other != rank && other->rank == rank->rank &&
		    !census_is_idle_launcher(census, other))
			return false;
	return true;
}

static int by_version(const void *one, const void *other)
{
	return strverscmp(*(char *const *)one, *(char *const *)other);
}

char *rank_list_places(const struct outcome *found, const char *name, const char *elsewhere,
		       struct error *err)
{
	AUTO_CENSUS struct census census = { 0 };
	AUTO_LIST struct list places = { 0 };
	char *text = NULL;

	if (rank_step_add_places(&places, found, err) < 0)
		return NULL;

	const size_t others = places.count;

	/* The ranks of a node that cannot be asked are left out. */
	ask_nodes(&census, found, elsewhere, &(struct error){ 0 });
	for (size_t i = 0; i < census.count; i++) {
		const struct counted_rank *rank = &census.items[i];

		if (census_is_idle_launcher(&census, rank))
			continue;
		if (is_unique(&census, rank))
			list_add(&places, "rank%u", rank->rank);
		else
			list_add(&places, "%s.%s.rank%u", rank->node,
				 places_step_word(rank->step).text, rank->rank);
	}
	qsort(places.items + others, places.count - others, sizeof(*places.items), by_version);
	for (size_t i = 0; i < places.count; i++)
		memory_append(&text, "%s.%s\n", name, places.items[i]);
	return text;
}
