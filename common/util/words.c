#include "words.h"

#include <stdlib.h>
#include <string.h>

#include "memory.h"

char *words_join(const struct list *words, const char *between)
{
	size_t size = 1;

	for (size_t i = 0; i < words->count; i++)
		size += strlen(words->items[i]) + strlen(between);

	char *text = memory_resize(NULL, size, 1);
	char *end = text;

	*end = '\0';
	for (size_t i = 0; i < words->count; i++)
		end = stpcpy(stpcpy(end, i == 0 ? "" : between), words->items[i]);
	return text;
}

static int by_value(const void *one, const void *other)
{
	const uint32_t first = *(const uint32_t *)one;
	const uint32_t second = *(const uint32_t *)other;

	return (first > second) - (first < second);
}

char *words_ranges(uint32_t *numbers, size_t count)
{
	AUTO_LIST struct list ranges = { 0 };

	if (count > 0)
		qsort(numbers, count, sizeof(*numbers), by_value);
	for (size_t first = 0, last; first < count; first = last + 1) {
		for (last = first; last + 1 < count && numbers[last + 1] - numbers[last] <= 1;)
			last++;
		if (numbers[first] == numbers[last])
			list_add(&ranges, "%u", numbers[first]);
		else
			list_add(&ranges, "%u-%u", numbers[first], numbers[last]);
	}
	return words_join(&ranges, ",");
}

char *words_quote(char *const *words)
{
	AUTO_LIST struct list quoted = { 0 };

	for (; *words; words++) {
		AUTO_FREE char *word = memory_format("%s", "");
		const char *rest = *words;

		/* The shells differ on these characters within quotes, and agree outside them. */
		for (const char *special; (special = strpbrk(rest, "'\\!")); rest = special + 1)
			memory_append(&word, "%.*s'\\%c'", (int)(special - rest), rest, *special);
		list_add(&quoted, "'%s%s'", word, rest);
	}
	return words_join(&quoted, " ");
}
