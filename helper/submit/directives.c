#include "directives.h"

#include <ctype.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "common/util/list.h"
#include "common/util/memory.h"
#include "common/util/text.h"

#define BLANKS " \t\r\v\f"

/* Unquotes the next word in place, as sbatch does. NULL at the line's end, or at a comment. */
static char *next_word(char **line)
{
	char *from = *line + strspn(*line, BLANKS);
	char *const word = from;
	char *to = from;
	char quote = '\0';

	if (!*from || *from == '#')
		return NULL;
	for (; *from && (quote || (!isspace((unsigned char)*from) && *from != '#')); from++) {
		if (*from == '\\' && from[1])
			*to++ = *++from;
		else if (*from == quote)
			quote = '\0';
		else if (!quote && strchr("\"'", *from))
			quote = *from;
		else
			*to++ = *from;
	}
	*line = isspace((unsigned char)*from) ? from + 1 : to;
	*to = '\0';
	return word;
}

/* sbatch reads no further than the first command. */
static void list_words(struct list *words, const char *script)
{
	AUTO_FREE char *copy = memory_format("%s", script);

	for (char *rest = copy; rest;) {
		char *line = strsep(&rest, "\n");
		const char first = line[strspn(line, BLANKS)];

		if (first && first != '#')
			return;
		if (!text_after(line, "#SBATCH"))
			continue;
		line += strlen("#SBATCH");
		for (const char *word; (word = next_word(&line));)
			list_add(words, "%s", word);
	}
}

/* `next` is the word after it, or NULL. */
static const char *clusters_in(const char *word, const char *next)
{
	const char *rest = text_after(word, "-M");

	if (rest)
		return *rest ? rest : next;
	rest = text_after(word, "--cluster");
	if (!rest)
		return NULL;
	rest += *rest == 's';
	return *rest ? text_after(rest, "=") : next;
}

char *directives_clusters(const char *script)
{
	AUTO_LIST struct list words = { 0 };

	list_words(&words, script);
	for (size_t i = words.count; i-- > 0;) {
		const char *value = clusters_in(words.items[i], words.items[i + 1]);

		if (value)
			return memory_format("%s", value);
	}
	return NULL;
}
