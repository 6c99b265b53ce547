#include "saved_scripts.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "common/auth/owner.h"
#include "common/util/memory.h"
#include "common/util/text.h"

#define ENDING ".sbatch"

/* The name of the job that a file defines, for the caller to free; or NULL. */
static char *name_of(const char *folder, const char *file)
{
	const char *ending = strrchr(file, '.');
	AUTO_FREE char *path = memory_format("%s/%s", folder, file);
	struct specifier job;
	struct stat st;

	/* Editors and macOS leave hidden files with the same ending. */
	if (*file == '.' || !ending || strcmp(ending, ENDING) != 0 || stat(path, &st) < 0 ||
	    !S_ISREG(st.st_mode))
		return NULL;
	/* A name such as 123 would mean the job with that id. */
	if (specifier_parse(&job, file, ENDING, &(struct error){ 0 }) < 0 || job.form != FORM_NAME)
		return NULL;
	return memory_format("%s", job.text);
}

/* Returns the folder's path, for the caller to free; or NULL. */
static char *read_folder(struct list *names)
{
	struct dirent **entries = NULL;
	struct owner owner;

	if (owner_look_up(&owner, &(struct error){ 0 }) < 0)
		return NULL;

	char *folder = memory_format("%s/.config/devssh/jobs", owner.home);
	const int count = scandir(folder, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		AUTO_FREE char *name = name_of(folder, entries[i]->d_name);

		if (name)
			list_add(names, "%s", name);
		free(entries[i]);
	}
	free(entries);
	return folder;
}

void saved_scripts_list(struct list *names)
{
	free(read_folder(names));
}

/*
 * Whether `typed` is that name, and places after it. ssh turns a host's name to lower case. A job
 * that has not started has no nodes, so a node counts as a mistyped place, which starts nothing.
 */
static bool fits(struct places *places, const char *name, const struct specifier *typed)
{
	if (strncasecmp(typed->text, name, strlen(name)) != 0)
		return false;

	const char *after = typed->text + strlen(name);
	AUTO_FREE char *rest =
		memory_format("%.*s", (int)specifier_length_without(after, typed->domain), after);

	return !*rest || (*rest == '.' && places_parse(places, rest + 1, &(struct list){ 0 },
						       &(struct error){ 0 }) == STATUS_OK);
}

/* What was typed is only compared with the folder's entries, so it never becomes a path. */
char *saved_scripts_find(struct specifier *job, const struct specifier *typed)
{
	AUTO_LIST struct list names = { 0 };
	AUTO_FREE char *folder = read_folder(&names);
	const char *best = NULL;

	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];
		struct places places = typed->places;

		/* The longest name wins, and then the one in the same case. */
		if (!fits(&places, name, typed) ||
		    (best && strlen(name) + !!text_after(typed->text, name) <= strlen(best)))
			continue;
		best = name;
		*job = *typed;
		job->places = places;
		job->is_first_part = true;
		text_copy(job->text, sizeof(job->text), name);
	}
	return best ? memory_format("%s/%s" ENDING, folder, best) : NULL;
}
