#include "directives.h"

#include <ctype.h>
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

/* sbatch reads no further than the first command. Returns the text from that one on. */
static char *list_directives(struct list *words, char *script)
{
	while (script) {
		const char first = script[strspn(script, BLANKS)];

		if (first && first != '#' && first != '\n')
			break;

		char *line = strsep(&script, "\n");

		if (!text_after(line, "#SBATCH"))
			continue;
		line += strlen("#SBATCH");
		for (const char *word; (word = next_word(&line));)
			list_add(words, "%s", word);
	}
	return script;
}

/* Adds the words that follow an srun in `commands`, up to the end of its line. */
static void list_srun_words(struct list *words, char *commands)
{
	for (char *joint = commands; joint && (joint = strstr(joint, "\\\n"));)
		memset(joint, ' ', 2);
	while (commands) {
		char *line = strsep(&commands, "\n");
		bool is_sruns = false;

		for (const char *word; (word = next_word(&line));) {
			if (is_sruns)
				list_add(words, "%s", word);
			is_sruns |= strcmp(basename(word), "srun") == 0;
		}
	}
}

struct slurm_option {
	const char *letter;	      /* as in "-M"; or NULL */
	const char *shortest, *whole; /* getopt takes a long option's name cut short */
};

/* `next` is the word after it, or NULL. */
static const char *value_in(const char *word, const char *next, const struct slurm_option *option)
{
	const char *rest = option->letter ? text_after(word, option->letter) : NULL;
	const size_t length = strcspn(word, "=");

	if (rest)
		return *rest ? rest : next;
	if (!text_after(word, option->shortest) || strncmp(word, option->whole, length) != 0)
		return NULL;
	return word[length] ? word + length + 1 : next;
}

static char *last_value(const char *script, const struct slurm_option *option, bool or_of_srun)
{
	AUTO_FREE char *copy = memory_format("%s", script);
	AUTO_LIST struct list words = { 0 };
	char *commands = list_directives(&words, copy);

	if (or_of_srun)
		list_srun_words(&words, commands);
	for (size_t i = words.count; i-- > 0;) {
		const char *value = value_in(words.items[i], words.items[i + 1], option);

		if (value)
			return memory_format("%s", value);
	}
	return NULL;
}

char *directives_clusters(const char *script)
{
	return last_value(script, &(struct slurm_option){ "-M", "--cluster", "--clusters" }, false);
}

static const struct slurm_option idle_option = { NULL, "--devssh-i", "--devssh-idle" };

char *directives_idle(const char *script)
{
	return last_value(script, &idle_option, true);
}

bool directives_idle_is_in_container(const char *script)
{
	static const struct slurm_option image_option = { NULL, "--container-im",
							  "--container-image" };
	static const struct slurm_option name_option = { NULL, "--container-n",
							 "--container-name" };
	AUTO_FREE char *idle = directives_idle(script);
	AUTO_FREE char *own_idle = last_value(script, &idle_option, false);
	AUTO_FREE char *image = last_value(script, &image_option, idle && !own_idle);
	AUTO_FREE char *name = last_value(script, &name_option, idle && !own_idle);

	return image || name;
}
