/* The input is a key file. */
#include "common/auth/key_text.h"

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct error err;
	AUTO_FREE char *strict = key_text_clean((const char *)data, size, KEY_TEXT_STRICT, &err);
	AUTO_FREE char *clean = key_text_clean((const char *)data, size, KEY_TEXT_LENIENT, &err);

	/* The rules differ only in what a bad line does. */
	if (strict)
		REQUIRE(*strict && clean && strcmp(strict, clean) == 0);
	if (!clean || !*clean)
		return 0;

	/* What was cleaned is whole lines, passes the strict rule, and changes no more. */
	AUTO_FREE char *again = key_text_clean(clean, strlen(clean), KEY_TEXT_STRICT, &err);

	REQUIRE(clean[strlen(clean) - 1] == '\n' && !strchr(clean, '\r'));
	REQUIRE(again && strcmp(again, clean) == 0);
	return 0;
}
