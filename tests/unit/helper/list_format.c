#include "helper/commands/list_format.h"

#include "common/util/memory.h"
#include "tests/unit/unit.h"

static const struct {
	const char *name, *in_table, *in_json, *to_type;
} names[] = {
	{ "train", "  train  ", "\"name\": \"train\",", "train\n" },
	{ "", "7   -  ", "\"name\": \"\",", "7\n" },
	{ "a\"b\\c", "a\"b\\c", "\"a\\\"b\\\\c\"", "a\"b\\c\n" },
	{ "a\nb", "a\\x0ab", "\"a\\u000ab\"", "7\n" },
	{ "\033[2J\177", "\\x1b[2J\\x7f", "\"\\u001b[2J\\u007f\"", "7\n" },
	{ "\xc2\x9b", "\\xc2\\x9b", "\"\\u009b\"", "7\n" },
	{ "x\xff\xc3", "x\\xff\\xc3", "\"x\\ufffd\\ufffd\"", "7\n" },
	{ "\xed\xa0\x80", "\\xed\\xa0\\x80", "\"\\ufffd\\ufffd\\ufffd\"", "7\n" },
	{ "été", "  été   PENDING", "\"été\"", "été\n" },
};

static char *text_of(const struct listed_job *row, enum list_format format)
{
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	list_format_write(out, row, 1, format);
	fclose(out);
	return text;
}

START_TEST(name_stays_text)
{
	const struct listed_job row = { .job = { .id = 7,
						 .name = names[_i].name,
						 .state = "PENDING",
						 .reason = "None",
						 .nodes = "" } };
	AUTO_FREE char *table = text_of(&row, FORMAT_TABLE);
	AUTO_FREE char *json = text_of(&row, FORMAT_JSON);
	AUTO_FREE char *typed = text_of(&row, FORMAT_NAMES);

	ASSERT_CONTAINS(table, names[_i].in_table);
	ASSERT_CONTAINS(json, names[_i].in_json);
	ASSERT_CONTAINS(json, "\"reason\": null, \"nodes\": null, \"endpoint\": null}");
	ck_assert_str_eq(typed, names[_i].to_type);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, name_stays_text, names);
}
