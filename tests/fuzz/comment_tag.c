/* The input is a job's comment. */
#include "common/slurm/comment_tag.h"

#include "common/util/text.h"
#include "tests/fuzz/fuzz.h"

#define BLANKS " \t\r\n"

static void require_same(const struct comment_tag *one, const struct comment_tag *other)
{
	REQUIRE(strcmp(one->node, other->node) == 0 && one->port == other->port);
	REQUIRE(strcmp(one->address, other->address) == 0 && one->starting == other->starting);
	REQUIRE(one->job == other->job && one->restart == other->restart);
	REQUIRE(one->step == other->step && one->earlier.step == other->earlier.step);
	REQUIRE(strcmp(one->earlier.node, other->earlier.node) == 0);
	REQUIRE(one->place == other->place && one->has_container == other->has_container);
	REQUIRE(one->earlier.port == other->earlier.port);
}

/* Published in any comment, a tag is found again, and withdrawing it leaves the user's text. */
static void check_round_trip(const struct comment_tag *tag, const char *comment, const char *kept)
{
	AUTO_FREE char *published = comment_tag_replace(comment, tag);
	AUTO_FREE char *withdrawn = comment_tag_replace(published, NULL);
	struct comment_tag found;

	REQUIRE(comment_tag_find(&found, published, tag->job, tag->restart));
	require_same(&found, tag);
	REQUIRE(!comment_tag_find(&found, published, tag->job + 1, tag->restart));
	REQUIRE(!comment_tag_find(&found, published, tag->job, tag->restart + 1));
	REQUIRE(strcmp(withdrawn, kept) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *comment = fuzz_text(data, size);
	AUTO_FREE char *kept = comment_tag_replace(comment, NULL);
	struct comment_tag tag = { .node = "node1", .port = 22, .job = 7 };
	const char *rest = kept + strspn(kept, BLANKS);
	bool has_record = false;

	/* What is kept is just the other words, in their order. */
	for (const char *word = comment + strspn(comment, BLANKS); *word;) {
		const size_t length = strcspn(word, BLANKS);

		if (comment_tag_parse(&tag, word, length)) {
			REQUIRE(length <= COMMENT_MAX && tag.port != 0);
			REQUIRE(text_is_word(tag.node, "._-:"));
			REQUIRE(!*tag.address || text_is_word(tag.address, "._-:"));
			has_record = true;
		} else {
			REQUIRE(strcspn(rest, BLANKS) == length && memcmp(rest, word, length) == 0);
			rest += length + strspn(rest + length, BLANKS);
		}
		word += length + strspn(word + length, BLANKS);
	}
	REQUIRE(*rest == '\0');
	REQUIRE(has_record || strcmp(kept, comment) == 0);

	check_round_trip(&tag, comment, kept);
	if (comment_tag_fall_back(&tag))
		check_round_trip(&tag, comment, kept);
	return 0;
}
