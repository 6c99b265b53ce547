#include "output_path.h"

#include <string.h>

#include "common/util/memory.h"
#include "common/util/text.h"

#define WIDTH_MAX 10	    /* Slurm pads no number further */
#define NO_TASK 4294967294U /* what Slurm writes for %a outside an array */

static void add_field(char **path, char letter, int width, const struct job *job, const char *user)
{
	const struct {
		char letter;
		uint32_t number;
		const char *text; /* NULL for a number */
	} fields[] = {
		{ 'j', job->id, NULL },
		{ 'J', job->id, NULL },
		{ 'A', job->array_id ? job->array_id : job->id, NULL },
		{ 'a', job->array_id ? job->array_task : NO_TASK, NULL },
		{ 'n', 0, NULL },
		{ 't', 0, NULL },
		{ 's', 0, "batch" },
		{ 'N', 0, job->batch_node },
		{ 'u', 0, user },
		{ 'x', 0, job->name },
		{ '%', 0, "%" },
	};
	size_t i = 0;

	while (i < COUNT_OF(fields) && fields[i].letter != letter)
		i++;
	if (i == COUNT_OF(fields))
		memory_append(path, "%%%c", letter);
	else if (fields[i].text)
		memory_append(path, "%s", fields[i].text);
	else
		memory_append(path, "%0*u", width, fields[i].number);
}

/* As "filename pattern" in sbatch(1) has it: a backslash anywhere turns all the fields off. */
static char *expand(const char *pattern, const struct job *job, const char *user)
{
	const bool is_literal = strchr(pattern, '\\');
	char *path = *pattern == '/' ? NULL : memory_format("%s/", job->directory);

	for (const char *next = pattern; *next; next++) {
		uint32_t width = 0;
		const char *after_width = text_scan_number(next + 1, &width);
		const char *letter = after_width ? after_width : next + 1;

		if (*next == '%' && *letter && !is_literal) {
			add_field(&path, *letter, width < WIDTH_MAX ? (int)width : WIDTH_MAX, job,
				  user);
			next = letter;
		} else if (*next != '\\' || next[1]) {
			next += *next == '\\';
			memory_append(&path, "%c", *next);
		}
	}
	return path;
}

char *output_path_of(const struct job *job, const char *user)
{
	if (!*job->batch_node)
		return NULL;

	const char *usual = job->array_id ? "slurm-%A_%a.out" : "slurm-%j.out";
	char *paths = expand(*job->output ? job->output : usual, job, user);
	AUTO_FREE char *errors = *job->errors ? expand(job->errors, job, user) : NULL;

	if (errors && strcmp(errors, paths) != 0)
		memory_append(&paths, " and %s", errors);
	return paths;
}
