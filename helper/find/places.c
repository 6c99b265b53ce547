#include "places.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/util/text.h"
#include "helper/base/status.h"

/* Returns what follows the word, or NULL. ssh turns a host's name to lower case. */
static const char *after_word(const char *text, const char *word)
{
	const size_t length = strlen(word);

	return strncasecmp(text, word, length) == 0 && (!text[length] || text[length] == '.') ?
		       text + length :
		       NULL;
}

static const char *after_number(const char *text, const char *prefix, uint32_t *number)
{
	const size_t length = strlen(prefix);
	uint32_t value = 0;
	const char *rest = strncasecmp(text, prefix, length) == 0 ?
				   text_scan_number(text + length, &value) :
				   NULL;

	if (!rest || !after_word(rest, "") || value >= STEP_INTERACTIVE)
		return NULL;
	*number = value;
	return rest;
}

static const char *after_keyword(const char *text, struct places *place)
{
	static const uint32_t named[] = { STEP_BATCH, STEP_INTERACTIVE };
	const char *rest = after_word(text, "host");

	place->host = rest;
	if (!rest && (rest = after_word(text, "container")))
		place->container = true;
	for (size_t i = 0; !rest && i < COUNT_OF(named); i++)
		if ((rest = after_word(text, step_text(named[i]).text)))
			place->step = named[i];
	if (!rest)
		rest = after_number(text, "step", &place->step);
	return rest ? rest : after_number(text, "rank", &place->rank);
}

/* A node's name may have dots of its own, so the longest wins. */
static const char *after_node(const char *text, const struct list *nodes, struct places *place)
{
	const char *rest = NULL;

	for (size_t i = 0; i < nodes->count; i++) {
		const char *after = after_word(text, nodes->items[i]);

		if (after && (!rest || after > rest) &&
		    text_copy(place->node, sizeof(place->node), nodes->items[i]))
			rest = after;
	}
	return rest;
}

static bool merge_number(uint32_t *number, uint32_t added)
{
	if (*number == UINT32_MAX)
		*number = added;
	return added == UINT32_MAX || added == *number;
}

static bool merge(struct places *places, const struct places *added)
{
	if (!*places->node)
		text_copy(places->node, sizeof(places->node), added->node);
	places->host |= added->host;
	places->container |= added->container;
	return !(places->host && places->container) &&
	       (!*added->node || strcmp(places->node, added->node) == 0) &&
	       merge_number(&places->step, added->step) && merge_number(&places->rank, added->rank);
}

enum status places_parse(struct places *places, const char *text, const struct list *nodes,
			 struct error *err)
{
	struct places all = *places;

	for (;;) {
		const int length = (int)strcspn(text, ".");
		struct places one = PLACES_NONE;
		const char *as_keyword = after_keyword(text, &one);
		const char *as_node = after_node(text, nodes, &one);
		const char *rest = as_node ? as_node : as_keyword;

		if (!rest) {
			error_set(err, "\"%.*s\" is no place", length < 100 ? length : 100, text);
			return STATUS_NO_JOB;
		}
		if (as_node && as_keyword) {
			error_set(err, "\"%.*s\" is both a node, for --node, and another place",
				  length, text);
			return STATUS_AMBIGUOUS;
		}
		if (!merge(&all, &one)) {
			error_set(err, "\"%.*s\" is a second place of its kind", length, text);
			return STATUS_AMBIGUOUS;
		}
		if (!*rest)
			break;
		text = rest + 1;
	}
	*places = all;
	return STATUS_OK;
}

bool places_are_plain(const struct places *places)
{
	return places_purpose(places).kind == PURPOSE_SSH && !places->container;
}

bool places_suit_all_ranks(const struct places *places)
{
	return !places->host && places->rank == RANK_NONE;
}

struct purpose places_purpose(const struct places *places)
{
	struct purpose purpose = { .kind = PURPOSE_SSH, .needs_container = places->container };

	if (places->host) {
		purpose.kind = PURPOSE_HOST;
	} else if (places->rank != RANK_NONE) {
		purpose.kind = PURPOSE_RANK;
		purpose.step = places->step;
		purpose.rank = places->rank;
	} else if (places->step != STEP_NONE) {
		purpose.kind = PURPOSE_STEP;
		purpose.step = places->step;
	}
	return purpose;
}

struct step_text places_step_word(uint32_t step)
{
	struct step_text word = step_text(step);

	if (!step_is_named(step))
		snprintf(word.text, sizeof(word.text), "step%u", step);
	return word;
}
