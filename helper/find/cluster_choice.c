#include "cluster_choice.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/util/memory.h"
#include "common/util/text.h"

static void choose(struct cluster_choice *choice, const char *name, const char *own)
{
	choice->is_own = strcasecmp(name, own) == 0;
	snprintf(choice->name, sizeof(choice->name), "%s", choice->is_own ? own : name);
}

static void choose_from_list(struct cluster_choice *choice, const char *list, const char *own)
{
	AUTO_FREE char *copy = memory_format("%s", list);
	bool first = true;

	for (char *rest = copy; rest;) {
		const char *name = strsep(&rest, ",");
		const bool all = strcasecmp(name, "all") == 0;

		if (!*name)
			continue;
		if (first || all || strcasecmp(name, own) == 0)
			choose(choice, all ? own : name, own);
		choice->among_several = all || !first;
		first = false;
	}
}

struct cluster_choice cluster_choice_make(const struct cluster_hints *hints)
{
	const char *domain = hints->suffix ? text_after(hints->suffix, ".") : NULL;
	const bool suffix_is_own = domain && strcasecmp(domain, hints->own) == 0;
	const bool by_variable = hints->variable && *hints->variable && !suffix_is_own;
	const char *list = by_variable ? hints->variable : hints->directive;
	struct cluster_choice choice = { 0 };

	choose(&choice, hints->option ? hints->option : hints->own, hints->own);
	if (!hints->option && list)
		choose_from_list(&choice, list, hints->own);
	return choice;
}
