#include "words.h"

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
