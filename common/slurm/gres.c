#include "gres.h"

#include <string.h>

#include "common/util/memory.h"
#include "common/util/text.h"
#include "gpus.h"

static bool is_gpu(const char *kind)
{
	return strcmp(kind, "gpu") == 0 || text_after(kind, "gpu:");
}

/* The index of that kind, or else of the first free entry, whose count is 0. */
static size_t index_of(const struct gres *gres, const char *name)
{
	size_t i = 0;

	while (i < GRES_KINDS_MAX && *gres->kinds[i].name && strcmp(gres->kinds[i].name, name) != 0)
		i++;
	return i;
}

struct gres gres_parse(const char *detail, const char *asked)
{
	struct gres gres = { 0 };

	for (const char *next; (next = strchr(detail, ')')); detail = next) {
		const char *colon = memrchr(detail, ':', strcspn(detail, "("));
		uint32_t count = 0;
		uint64_t gpus;
		const char *counted = colon ? text_scan_number(colon + 1, &count) : NULL;
		const char *indexes = counted ? text_after(counted, "(IDX:") : NULL;

		next += 1 + (next[1] == ',');
		if (!indexes || count == 0)
			continue;

		AUTO_FREE char *name = memory_format("%.*s", (int)(colon - detail), detail);

		if (!strstr(asked, name))
			name[strcspn(name, ":")] = '\0';

		const size_t i = index_of(&gres, name);

		if (i < GRES_KINDS_MAX &&
		    text_copy(gres.kinds[i].name, sizeof(gres.kinds[i].name), name))
			gres.kinds[i].count += count;
		if (is_gpu(name) && gpus_scan(indexes, &gpus))
			gres.gpus |= gpus;
	}
	return gres;
}

void gres_keep_common(struct gres *gres, const struct gres *other)
{
	for (struct gres_kind *kind = gres->kinds; kind < gres->kinds + GRES_KINDS_MAX; kind++) {
		const size_t i = index_of(other, kind->name);
		const uint32_t theirs = i < GRES_KINDS_MAX ? other->kinds[i].count : 0;

		if (theirs < kind->count)
			kind->count = theirs;
	}
}

uint32_t gres_count_gpus(const struct gres *gres)
{
	uint32_t count = 0;

	for (size_t i = 0; i < GRES_KINDS_MAX; i++)
		if (is_gpu(gres->kinds[i].name))
			count += gres->kinds[i].count;
	return count;
}

char *gres_option(const struct gres *gres, bool with_gpus)
{
	char *option = NULL;

	for (const struct gres_kind *kind = gres->kinds; kind < gres->kinds + GRES_KINDS_MAX;
	     kind++)
		if (kind->count > 0 && (with_gpus || !is_gpu(kind->name)))
			memory_append(&option, "%s%s:%u", option ? "," : "", kind->name,
				      kind->count);
	return option;
}
