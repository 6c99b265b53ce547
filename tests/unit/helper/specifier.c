#include "helper/find/specifier.h"

#include "tests/unit/unit.h"

static const struct {
	const char *typed, *suffix, *text;
	enum specifier_form form;
	uint32_t id, part;
} good[] = {
	{ "train", "", "train", FORM_NAME, 0, 0 },
	{ "123", "", "123", FORM_ID, 123, 0 },
	{ "4294967295", "", "4294967295", FORM_ID, UINT32_MAX, 0 },
	{ "123_4", "", "123_4", FORM_ARRAY_TASK, 123, 4 },
	{ "123_0", "", "123_0", FORM_ARRAY_TASK, 123, 0 },
	{ "123+1", "", "123+1", FORM_HET_PART, 123, 1 },
	{ "0", "", "0", FORM_NAME, 0, 0 },
	{ "0_0", "", "0_0", FORM_NAME, 0, 0 },
	{ "4294967296", "", "4294967296", FORM_NAME, 0, 0 },
	{ "1_4294967295", "", "1_4294967295", FORM_NAME, 0, 0 },
	{ "123_", "", "123_", FORM_NAME, 0, 0 },
	{ "123_4x", "", "123_4x", FORM_NAME, 0, 0 },
	{ "123_4+1", "", "123_4+1", FORM_NAME, 0, 0 },
	{ "123.0", "", "123.0", FORM_NAME, 0, 0 },
	{ "+123", "", "+123", FORM_NAME, 0, 0 },
	{ " 123", "", " 123", FORM_NAME, 0, 0 },
	{ "Train.lab", ".lab", "Train", FORM_NAME, 0, 0 },
	{ "train.lab", ".LAB", "train", FORM_NAME, 0, 0 },
	{ "123_4.lab", ".lab", "123_4", FORM_ARRAY_TASK, 123, 4 },
	{ "a.lab.lab", ".lab", "a.lab", FORM_NAME, 0, 0 },
	{ "a.lab.sh", ".lab", "a.lab.sh", FORM_NAME, 0, 0 },
	{ "ab", ".lab", "ab", FORM_NAME, 0, 0 },
};

START_TEST(specifier_is_read)
{
	struct specifier specifier;
	struct error err;

	ck_assert_int_eq(specifier_parse(&specifier, good[_i].typed, good[_i].suffix, &err), 0);
	ck_assert_str_eq(specifier.text, good[_i].text);
	ck_assert_int_eq(specifier.form, good[_i].form);
	ck_assert_uint_eq(specifier.id, good[_i].id);
	ck_assert_uint_eq(specifier.part, good[_i].part);
}
END_TEST

static const char *const empty[] = { "", ".lab", ".LAB" };

START_TEST(empty_name_is_refused)
{
	struct specifier specifier = { .id = 99 };
	struct error err;

	ck_assert_int_eq(specifier_parse(&specifier, empty[_i], ".lab", &err), -1);
	ASSERT_CONTAINS(err.text, "names no job");
	ck_assert_uint_eq(specifier.id, 99);
}
END_TEST

START_TEST(length_is_limited_after_the_suffix_is_gone)
{
	char text[SPECIFIER_MAX + 2] = "";
	struct specifier specifier;
	struct error err;

	memset(text, 'x', SPECIFIER_MAX + 1);
	ck_assert_int_eq(specifier_parse(&specifier, text, "", &err), -1);
	ASSERT_CONTAINS(err.text, "1025 bytes");
	ck_assert_int_eq(specifier_parse(&specifier, text, "x", &err), 0);
	ck_assert_uint_eq(strlen(specifier.text), SPECIFIER_MAX);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, specifier_is_read, good);
	ADD_TABLE(tests, empty_name_is_refused, empty);
	tcase_add_test(tests, length_is_limited_after_the_suffix_is_gone);
}
