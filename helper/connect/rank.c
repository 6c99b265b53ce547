#include "rank.h"

#include <stdlib.h>
#include <string.h>

#include "common/proto/node.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/words.h"
#include "fan_out.h"

struct search {
	const struct outcome *found;
	struct places places; /* of the last that fits */
	uint16_t port;
	struct list fitting; /* their whole names */
	uint32_t *ranks;
	size_t count;
};

static bool take(void *context, const struct node_report *report)
{
	struct search *search = context;
	AUTO_FREE char *text = memory_format("%s", report->text);
	char *port_text = text;
	uint32_t step;
	uint32_t port;

	if (report->kind != NODE_RANK || !step_parse(&step, strsep(&port_text, " ")) ||
	    !port_text || !text_to_number(port_text, &port))
		return true;
	*ARRAY_ADD(search->ranks, search->count) = report->rank;
	if (report->rank != search->places.rank)
		return true;
	search->places.step = step;
	search->port = (uint16_t)port;
	text_copy(search->places.node, sizeof(search->places.node), report->node);
	list_add(&search->fitting, "%s.%s.%s.rank%u%s", search->found->label.text, report->node,
		 places_step_word(step).text, report->rank, port ? " (held)" : "");
	return true;
}

static enum status judge(struct search *search, enum status status, struct error *err)
{
	const struct outcome *found = search->found;
	AUTO_FREE char *fitting = words_join(&search->fitting, ", ");
	AUTO_FREE char *ranks = words_ranges(search->ranks, search->count);

	/* A node that does not answer is just when the others' ranks are wanted. */
	if (search->fitting.count == 1)
		return STATUS_OK;
	if (search->fitting.count > 1) {
		error_set(err, "job %s has %zu of rank %u; use one of these names: %.600s",
			  found->label.text, search->fitting.count, found->places.rank, fitting);
		return STATUS_AMBIGUOUS;
	}
	if (status != STATUS_OK)
		return status;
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
	const struct fan_out fan_out = { .found = found,
					 .elsewhere = elsewhere,
					 .action = FAN_OUT_RANKS,
					 .take = take,
					 .context = &search };

	found->status = judge(&search, fan_out_run(&fan_out, &found->message), &found->message);
	if (found->status == STATUS_OK)
		look_at_node(found, &search);
	else
		found->finding = FOUND_NO_PLACE;
	list_free(&search.fitting);
	free(search.ranks);
}
