/* The input is a job's comment. */
#include "common/slurm/comment_tag.h"

#include "common/util/text.h"
#include "tests/fuzz/fuzz.h"

#define BLANKS " \t\r\n"

static void require_same(const struct record *one, const struct record *other)
{
	REQUIRE(strcmp(one->node, other->node) == 0 && one->port == other->port);
	REQUIRE(strcmp(one->address, other->address) == 0 && one->starting == other->starting);
	REQUIRE(one->job == other->job && one->restart == other->restart);
	REQUIRE(one->step == other->step && one->earlier.step == other->earlier.step);
	REQUIRE(strcmp(one->earlier.node, other->earlier.node) == 0);
	REQUIRE(one->earlier.port == other->earlier.port);
}

/* Published in any comment, a record is found again, and withdrawing it leaves the user's text. */
static void check_round_trip(const struct record *record, const char *comment, const char *kept)
{
	AUTO_FREE char *published = record_replace(comment, record);
	AUTO_FREE char *withdrawn = record_replace(published, NULL);
	struct record found;

	REQUIRE(record_find(&found, published, record->job, record->restart));
	require_same(&found, record);
	REQUIRE(!record_find(&found, published, record->job + 1, record->restart));
	REQUIRE(!record_find(&found, published, record->job, record->restart + 1));
	REQUIRE(strcmp(withdrawn, kept) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *comment = fuzz_text(data, size);
	AUTO_FREE char *kept = record_replace(comment, NULL);
	struct record record = { .node = "node1", .port = 22, .job = 7 };
	const char *rest = kept + strspn(kept, BLANKS);
	bool has_record = false;

	/* What is kept is just the other words, in their order. */
	for (const char *word = comment + strspn(comment, BLANKS); *word;) {
		const size_t length = strcspn(word, BLANKS);

		if (record_parse(&record, word, length)) {
			REQUIRE(length <= COMMENT_MAX && record.port != 0);
			REQUIRE(text_is_word(record.node, "._-:"));
			REQUIRE(!*record.address || text_is_word(record.address, "._-:"));
			has_record = true;
		} else {
			REQUIRE(strcspn(rest, BLANKS) == length && memcmp(rest, word, length) == 0);
			rest += length + strspn(rest + length, BLANKS);
		}
		word += length + strspn(word + length, BLANKS);
	}
	REQUIRE(*rest == '\0');
	REQUIRE(has_record || strcmp(kept, comment) == 0);

	check_round_trip(&record, comment, kept);
	if (record_fall_back(&record))
		check_round_trip(&record, comment, kept);
	return 0;
}
