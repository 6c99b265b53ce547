#include "helper/setup/script.h"

#include <string.h>

#include "common/util/memory.h"
#include "common/util/text.h"
#include "helper/setup/templates.h"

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
	char *text = memory_format("%s", "");

	while (*template) {
		AUTO_FREE char *before = text;
		const struct field *field = field_at(template, fields);
		const size_t taken = field ? strlen(field->mark) : 1 + strcspn(template + 1, "@");

		text = memory_format("%s%.*s", before,
				     field ? length_less_newline(field->value) : (int)taken,
				     field ? field->value : template);
		template += taken;
	}
	return text;
}

char *script_make(const struct stanza *stanza, const char *known_host, bool powershell,
		  struct error *err)
{
	AUTO_FREE char *config = stanza_own_file(stanza, !powershell, err);

	if (!config)
		return NULL;

	/* The stanza holds only plain words, so no value can end the quotes that it stands in. */
	const struct field fields[] = { { "@CLUSTER@", stanza->cluster },
					{ "@KNOWN_HOST@", known_host },
					{ "@CONFIG@", config },
					{ "@SHARE@", template_share_sh },
					{ NULL, NULL } };
	AUTO_FREE char *script =
		fill(powershell ? template_install_ps1 : template_install_sh, fields);

	/*
	 * A login script may have printed half a line, even one that ends in a backslash.
	 * PowerShell runs a block from its standard input only after an empty line.
	 */
	return memory_format("\n\n%s\n", script);
}
