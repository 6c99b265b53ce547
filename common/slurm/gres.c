#include "gres.h"

#include <stdlib.h>
#include <string.h>

#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"
#include "gpus.h"

static const char *const gpu_kinds[] = { "gpu=", "gpu:", NULL };

static bool is_gpu(const char *text)
{
	return text_after(text, gpu_kinds[0]) || text_after(text, gpu_kinds[1]);
}

static uint32_t count_of(const struct gres *gres, const char *kind)
{
	const char *text = variables_get(&gres->counts, kind);
	uint32_t count = 0;

	return text && text_to_number(text, &count) ? count : 0;
}

static void add(struct gres *gres, const char *kind, uint32_t count)
{
	AUTO_FREE char *total = memory_format("%u", count_of(gres, kind) + count);

	variables_set(&gres->counts, kind, total);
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

		AUTO_FREE char *kind = memory_format("%.*s", (int)(colon - detail), detail);

		if (!strstr(asked, kind))
			kind[strcspn(kind, ":")] = '\0';
		add(&gres, kind, count);
		if (is_gpu(detail) && gpus_scan(indexes, &gpus))
			gres.gpus |= gpus;
	}
	return gres;
}

void gres_free(struct gres *gres)
{
	list_free(&gres->counts);
}

/* Returns the kind of the entry NAME[:TYPE]=COUNT, for the caller to free. */
static char *kind_of(const char *entry)
{
	return memory_format("%.*s", (int)strcspn(entry, "="), entry);
}

void gres_keep_common(struct gres *gres, const struct gres *other)
{
	struct gres common = { 0 };

	for (size_t i = 0; i < gres->counts.count; i++) {
		AUTO_FREE char *kind = kind_of(gres->counts.items[i]);
		const uint32_t ours = count_of(gres, kind);
		const uint32_t theirs = count_of(other, kind);

		if (theirs > 0)
			add(&common, kind, ours < theirs ? ours : theirs);
	}
	gres_free(gres);
	gres->counts = common.counts;
}

void gres_drop_gpus(struct gres *gres)
{
	variables_drop(&gres->counts, gpu_kinds);
}

uint32_t gres_count_gpus(const struct gres *gres)
{
	uint32_t count = 0;

	for (size_t i = 0; i < gres->counts.count; i++) {
		AUTO_FREE char *kind = kind_of(gres->counts.items[i]);

		if (is_gpu(gres->counts.items[i]))
			count += count_of(gres, kind);
	}
	return count;
}

char *gres_option(const struct gres *gres)
{
	char *option = memory_format("%s", "");

	for (size_t i = 0; i < gres->counts.count; i++) {
		AUTO_FREE char *kind = kind_of(gres->counts.items[i]);
		AUTO_FREE char *before = option;

		option = memory_format("%s%s%s:%u", before, i ? "," : "", kind,
				       count_of(gres, kind));
	}
	return option;
}
