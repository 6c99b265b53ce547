#include "variables.h"

#include <stdlib.h>

#include "memory.h"
#include "text.h"

static const char *value_of(const char *item, const char *name)
{
	const char *rest = text_after(item, name);

	return rest && *rest == '=' ? rest + 1 : NULL;
}

const char *variables_get(const struct list *list, const char *name)
{
	for (size_t i = 0; i < list->count; i++) {
		const char *value = value_of(list->items[i], name);

		if (value)
			return value;
	}
	return NULL;
}

uint32_t variables_number(const struct list *list, const char *name, uint32_t otherwise)
{
	const char *text = variables_get(list, name);
	uint32_t number;

	return text && text_to_number(text, &number) ? number : otherwise;
}

/* In one pass: removing them one by one would take quadratic time. */
static void remove_matches(struct list *list, const char *(*match)(const char *, const char *),
			   const char *pattern)
{
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++) {
		if (match(list->items[i], pattern))
			free(list->items[i]);
		else
			list->items[kept++] = list->items[i];
	}
	if (kept < list->count)
		list->items[kept] = NULL;
	list->count = kept;
}

void variables_set(struct list *list, const char *name, const char *value)
{
	AUTO_FREE char *item = value ? memory_format("%s=%s", name, value) : NULL;

	remove_matches(list, value_of, name);
	if (item)
		list_add(list, "%s", item);
}

void variables_drop(struct list *list, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		remove_matches(list, text_after, *prefixes);
}
