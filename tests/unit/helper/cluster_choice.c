#include "helper/find/cluster_choice.h"

#include "tests/unit/unit.h"

static const struct {
	const char *option, *suffix, *variable, *directive, *name;
	bool among_several;
} choices[] = {
	{ NULL, NULL, NULL, NULL, "lab", false },
	{ NULL, NULL, "", NULL, "lab", false },
	{ NULL, NULL, "far", NULL, "far", false },
	{ NULL, NULL, "LAB", NULL, "lab", false },
	{ NULL, NULL, ",far,", NULL, "far", false },
	{ NULL, NULL, "far,near", NULL, "far", true },
	{ NULL, NULL, "far,lab,near", NULL, "lab", true },
	{ NULL, NULL, "all", NULL, "lab", true },
	{ NULL, ".LAB", "far", NULL, "lab", false },
	{ NULL, ".other", "far", NULL, "far", false },
	{ NULL, ".far", NULL, NULL, "lab", false },
	{ "near", ".lab", "far,lab", NULL, "near", false },
	{ "Lab", NULL, "far", NULL, "lab", false },
	{ NULL, NULL, NULL, "far", "far", false },
	{ NULL, NULL, "", "far", "far", false },
	{ NULL, NULL, "near", "far", "near", false },
	{ NULL, ".lab", "near", "far", "far", false },
	{ "lab", NULL, NULL, "far", "lab", false },
};

START_TEST(one_cluster_is_chosen)
{
	const struct cluster_hints hints = { "lab", choices[_i].option, choices[_i].suffix,
					     choices[_i].variable, choices[_i].directive };
	const struct cluster_choice choice = cluster_choice_make(&hints);

	ck_assert_str_eq(choice.name, choices[_i].name);
	ck_assert_int_eq(choice.is_own, strcmp(choice.name, "lab") == 0);
	ck_assert_int_eq(choice.among_several, choices[_i].among_several);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, one_cluster_is_chosen, choices);
}
