/* The input is the suffix, a newline, and JOB as it was typed. */
#include "helper/find/specifier.h"

#include "common/slurm/job.h"
#include "tests/fuzz/fuzz.h"

#define DIGITS "0123456789"

/* The same grammar, read by the C library. */
static void check_form(const struct specifier *specifier)
{
	const char *text = specifier->text;
	const char *mark = text + strspn(text, DIGITS);
	const bool has_part = (*mark == '_' || *mark == '+') && mark[1] &&
			      strspn(mark + 1, DIGITS) == strlen(mark + 1);
	const unsigned long long id = mark > text ? strtoull(text, NULL, 10) : 0;
	const unsigned long long part = has_part ? strtoull(mark + 1, NULL, 10) : 0;

	if (id == 0 || id > UINT32_MAX || part >= JOB_NO_PART || (*mark && !has_part)) {
		REQUIRE(specifier->form == FORM_NAME && specifier->id == 0);
		return;
	}
	REQUIRE(specifier->id == id && specifier->part == part);
	REQUIRE(specifier->form == (!*mark	 ? FORM_ID :
				    *mark == '_' ? FORM_ARRAY_TASK :
						   FORM_HET_PART));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = fuzz_text(data, size);
	char *typed = text;
	const char *suffix = strsep(&typed, "\n");
	struct specifier specifier = { .id = 99 };
	struct error err;

	if (!typed)
		return 0;

	size_t length = strlen(typed);

	if (length >= strlen(suffix) && strcasecmp(typed + length - strlen(suffix), suffix) == 0)
		length -= strlen(suffix);
	if (specifier_parse(&specifier, typed, suffix, &err) < 0) {
		REQUIRE((length == 0 || length > SPECIFIER_MAX) && specifier.id == 99);
		return 0;
	}
	REQUIRE(length > 0 && length <= SPECIFIER_MAX);
	REQUIRE(strlen(specifier.text) == length && memcmp(specifier.text, typed, length) == 0);
	check_form(&specifier);
	return 0;
}
