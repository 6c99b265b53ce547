#include "specifier.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/slurm/job.h"
#include "common/util/text.h"

/* ssh turns %h to lower case, so the case of the suffix cannot count. */
size_t specifier_length_without(const char *text, const char *suffix)
{
	const size_t length = strlen(text);
	const size_t tail = strlen(suffix);

	return tail <= length && strcasecmp(text + length - tail, suffix) == 0 ? length - tail :
										 length;
}

static void find_id(struct specifier *specifier)
{
	uint32_t id = 0;
	uint32_t part = 0;
	const char *rest = text_scan_number(specifier->text, &id);

	if (!rest || id == 0)
		return;
	if (*rest == '\0')
		specifier->form = FORM_ID;
	else if (strchr("_+", *rest) && text_to_number(rest + 1, &part) && part != JOB_NO_PART)
		specifier->form = *rest == '_' ? FORM_ARRAY_TASK : FORM_HET_PART;
	else
		return;
	specifier->id = id;
	specifier->part = part;
}

int specifier_parse(struct specifier *specifier, const char *text, const char *suffix,
		    struct error *err)
{
	const size_t length = specifier_length_without(text, suffix);

	if (length == 0)
		return error_set(err, "\"%.100s\" names no job; give a job's name or id", text);
	if (length > SPECIFIER_MAX)
		return error_set(err, "JOB has %zu bytes, and no job's name has more than %d",
				 length, SPECIFIER_MAX);
	*specifier = (struct specifier){ .form = FORM_NAME, .places = PLACES_NONE };
	memcpy(specifier->text, text, length);
	find_id(specifier);
	return 0;
}

void specifier_set_id(struct specifier *specifier, uint32_t id)
{
	specifier->form = FORM_ID;
	specifier->id = id;
	snprintf(specifier->text, sizeof(specifier->text), "%u", id);
}
