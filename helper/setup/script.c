#include "script.h"

#include <string.h>

#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/words.h"
#include "templates.h"

#define POWERSHELL_MARK "<#devssh#> "

struct field {
	const char *mark, *value;
};

static int length_less_newline(const char *text)
{
	const size_t length = strlen(text);

	return (int)(length - (length > 0 && text[length - 1] == '\n'));
}

static const struct field *field_at(const char *text, const struct field *fields)
{
	for (; fields->mark; fields++)
		if (text_after(text, fields->mark))
			return fields;
	return NULL;
}

/* In one pass, so that a value that looks like a mark stays as it is. */
static char *fill(const char *template, const struct field *fields)
{
	char *text = NULL;

	while (*template) {
		const struct field *field = field_at(template, fields);
		const size_t taken = field ? strlen(field->mark) : 1 + strcspn(template + 1, "@\n");

		if (field)
			memory_append(&text, "%.*s", length_less_newline(field->value),
				      field->value);
		else
			memory_append(&text, "%.*s", (int)taken, template);
		template += taken;
	}
	return text;
}

/* The documented line passes only what has this mark, which to PowerShell is a comment. */
static char *mark_each_line(const char *script)
{
	const struct field fields[] = { { "\n", "\n" POWERSHELL_MARK }, { NULL, NULL } };
	AUTO_FREE char *lines = memory_format("\n%.*s", length_less_newline(script), script);

	return fill(lines, fields);
}

/* With spaces between them. A job whose name no host can have is left out. */
static char *job_hosts(const struct stanza *stanza, const struct list *jobs)
{
	AUTO_LIST struct list hosts = { 0 };

	for (size_t i = 0; i < jobs->count; i++)
		if (text_is_word(jobs->items[i], "._-"))
			list_add(&hosts, "%s.%s", jobs->items[i], stanza_name(stanza));
	return words_join(&hosts, " ");
}

char *script_make(const struct stanza *stanza, const struct list *jobs, const char *known_host,
		  const char *controller, bool powershell, struct error *err)
{
	AUTO_FREE char *settings = stanza_own_settings(stanza, err);
	AUTO_FREE char *hosts = job_hosts(stanza, jobs);
	const char *name = stanza_name(stanza);

	if (!settings)
		return NULL;
	if (!stanza_takes_name(name)) {
		error_set(err, "\"%.200s\" cannot end a host's name; choose another with --name",
			  name);
		return NULL;
	}

	/* These are all plain words, so no value can end the quotes that it stands in. */
	const struct field fields[] = {
		{ "@NAME@", name },
		{ "@CLUSTER@", stanza->cluster },
		{ "@CONTROLLER@", text_is_word(controller, "._-:") ? controller : "" },
		{ "@USER@", stanza->user },
		{ "@LOGIN@", stanza->login },
		{ "@KNOWN_HOST@", known_host },
		{ "@SETTINGS@", settings },
		{ "@JOB_HOSTS@", hosts },
		{ "@FIRST_HOP@", template_first_hop_sh },
		{ "@HOST_NAMES@", template_host_names_awk },
		{ NULL, NULL },
	};
	AUTO_FREE char *script =
		fill(powershell ? template_install_ps1 : template_install_sh, fields);
	AUTO_FREE char *marked = powershell ? mark_each_line(script) : NULL;

	/*
	 * A login script may have printed half a line, even one that ends in a backslash.
	 * PowerShell runs a block from its standard input only after an empty line.
	 */
	return powershell ? memory_format("\n%s\n\n", marked) : memory_format("\n\n%s\n", script);
}
