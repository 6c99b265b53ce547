#include "common/util/text.h"

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "tests/unit/unit.h"

#define UNTOUCHED 99

static const struct {
	const char *text, *rest;
	uint32_t value;
} numbers[] = {
	{ "0", "", 0 },
	{ "010", "", 10 },
	{ "4294967295", "", UINT32_MAX },
	{ "12_4", "_4", 12 },
	{ "0x10", "x10", 0 },
	{ "1 ", " ", 1 },
	{ "", NULL, UNTOUCHED },
	{ "-1", NULL, UNTOUCHED },
	{ "+1", NULL, UNTOUCHED },
	{ " 1", NULL, UNTOUCHED },
	{ "4294967296", NULL, UNTOUCHED },
	{ "18446744073709551617", NULL, UNTOUCHED },
};

START_TEST(number_is_digits_alone)
{
	const bool whole = numbers[_i].rest && *numbers[_i].rest == '\0';
	uint32_t value = UNTOUCHED;

	ck_assert_int_eq(text_to_number(numbers[_i].text, &value), whole);
	ck_assert_uint_eq(value, whole ? numbers[_i].value : UNTOUCHED);
	ck_assert_pstr_eq(text_scan_number(numbers[_i].text, &value), numbers[_i].rest);
	ck_assert_uint_eq(value, numbers[_i].value);
}
END_TEST

static const struct {
	const char *text;
	bool is_word;
} words[] = {
	{ "Gpu07", true }, { "a-b.c", true }, { "", false },
	{ "-a", false },   { "a b", false },  { "a_b", false },
	{ "a\n", false },  { "$a", false },   { "caf\xc3\xa9", false },
};

START_TEST(word_is_plain_and_no_option)
{
	ck_assert_int_eq(text_is_word(words[_i].text, ".-"), words[_i].is_word);
}
END_TEST

static const struct {
	const char *text;
	size_t length;
	uint32_t character;
} characters[] = {
	{ "ab", 1, 'a' },
	{ "\xc2\x80", 2, 0x80 },
	{ "\xe2\x82\xac", 3, 0x20ac },
	{ "\xf4\x8f\xbf\xbf", 4, 0x10ffff },
	{ "\x80", 0, 0 },	      /* no lead byte */
	{ "\xe2\x82", 0, 0 },	      /* cut short */
	{ "\xc0\xaf", 0, 0 },	      /* overlong */
	{ "\xe0\x9f\xbf", 0, 0 },     /* overlong */
	{ "\xed\xa0\x80", 0, 0 },     /* a surrogate */
	{ "\xf4\x90\x80\x80", 0, 0 }, /* past Unicode's end */
	{ "\xff", 0, 0 },
};

START_TEST(only_valid_utf8_is_decoded)
{
	uint32_t character;

	ck_assert_uint_eq(text_decode(characters[_i].text, &character), characters[_i].length);
	if (characters[_i].length > 0)
		ck_assert_uint_eq(character, characters[_i].character);
}
END_TEST

static const struct {
	const char *text;
	size_t size;
	const char *escaped;
} escapes[] = {
	{ "", 64, "" },
	{ "it's \"100%s\"", 64, "it's \"100%s\"" },
	{ "caf\xc3\xa9 \xf0\x9f\x99\x82", 64, "caf\xc3\xa9 \xf0\x9f\x99\x82" },
	{ "a\r\n\t\x7f", 64, "a\\x0d\\x0a\\x09\\x7f" },
	{ "\x1b[2J", 64, "\\x1b[2J" },
	{ "\xc2\x9b", 64, "\\xc2\\x9b" },
	{ "\xe2\x80\xa8", 64, "\\xe2\\x80\\xa8" },
	{ "\xff!", 64, "\\xff!" },
	{ "a", 1, "" },
	{ "abc", 4, "abc" },
	{ "abcdefgh", 8, "abcdefg" },
	{ "\n\n", 8, "\\x0a" },
	{ "\n\n", 9, "\\x0a\\x0a" },
	{ "\xe2\x82\xac\xe2\x82\xac", 6, "\xe2\x82\xac" },
};

START_TEST(escaped_text_is_harmless_and_cut_between_characters)
{
	AUTO_FREE char *out = memory_resize(NULL, escapes[_i].size, 1);

	text_escape(out, escapes[_i].size, escapes[_i].text);
	ck_assert_str_eq(out, escapes[_i].escaped);
}
END_TEST

START_TEST(copy_is_whole_or_not_made)
{
	char out[4] = "old";

	ck_assert(!text_copy(out, sizeof(out), "four"));
	ck_assert_str_eq(out, "old");
	ck_assert(text_copy(out, sizeof(out), "new"));
	ck_assert_str_eq(out, "new");
}
END_TEST

START_TEST(printed_text_is_one_line)
{
	AUTO_CLOSE int fd = fd_from_bytes("", 0);
	size_t length;

	text_print(fd, "job %s", "one\ntwo");

	AUTO_FREE char *printed = fd_read_all(fd, 100, &length);

	ck_assert_pstr_eq(printed, "job one\\x0atwo\n");
}
END_TEST

START_TEST(cause_is_an_error_less_its_remedy_whatever_their_words)
{
	struct error err;

	error_set(&err, "job \"a;b\" is queued");
	ck_assert(strcmp(error_cause(err).text, err.text) == 0);
	error_add_remedy(&err, "wait; or cancel it");
	error_add_prefix(&err, "on %s, ", "lab");
	ck_assert_str_eq(err.text, "on lab, job \"a;b\" is queued; wait; or cancel it");

	const struct error cause = error_cause(err);

	ck_assert_str_eq(cause.text, "on lab, job \"a;b\" is queued");
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_test(tests, cause_is_an_error_less_its_remedy_whatever_their_words);
	ADD_TABLE(tests, number_is_digits_alone, numbers);
	ADD_TABLE(tests, word_is_plain_and_no_option, words);
	ADD_TABLE(tests, only_valid_utf8_is_decoded, characters);
	ADD_TABLE(tests, escaped_text_is_harmless_and_cut_between_characters, escapes);
	tcase_add_test(tests, copy_is_whole_or_not_made);
	tcase_add_test(tests, printed_text_is_one_line);
}
