#include "spank/job/gpus/visible.h"

#include "common/util/variables.h"
#include "tests/unit/unit.h"

#define KNOWN(set) .devices = (set), .known = true

static const struct {
	struct gpus its;
	uint64_t ours;
	const char *before, *after; /* NULL: not set; and no value will do */
} rows[] = {
	{ { KNOWN(0x2) }, 0x3, "0", "1" },
	{ { KNOWN(0xc) }, 0xe, "1,0", "2,1" },
	{ { KNOWN(0xc) }, 0xf, NULL, "2,3" },
	{ { KNOWN(0xc) }, 0xf, "", "" },
	{ { KNOWN(0xc) }, 0xf, "0,2,1", "2" },
	{ { KNOWN(0xc) }, 0xf, "-1", "-1" },
	{ { KNOWN(0xc) }, 0xf, "1.1", "3.1" },
	{ { KNOWN(0) }, 0xf, NULL, "" },
	{ { KNOWN(0x3) }, 0x2, "1", "0" },
	{ { KNOWN(0x3) }, 0x2, "0,1", NULL },
	{ { KNOWN(0x2), .hidden = 0x1 }, 0x3, "0", "0" },
	{ { KNOWN(0x2), .hidden = 0x2 }, 0x3, "0", "" },
	{ { .known = false }, 0x3, "0", NULL },
	{ { .known = false }, 0x3, NULL, NULL },
	{ { .known = false }, 0x3, "MIG-4e2a,GPU-77c1", "MIG-4e2a,GPU-77c1" },
};

START_TEST(same_gpus_are_selected_or_none)
{
	AUTO_LIST struct list environment = { 0 };

	variables_set(&environment, "CUDA_VISIBLE_DEVICES", rows[_i].before);
	variables_set(&environment, "ZE_AFFINITY_MASK", rows[_i].before);
	ck_assert(visible_translate(&environment, rows[_i].its,
				    (struct gpus){ KNOWN(rows[_i].ours) },
				    GPU_MAKER_OTHER) == (rows[_i].after != NULL));

	const char *after = rows[_i].after ? rows[_i].after : "";

	ck_assert_str_eq(variables_get(&environment, "CUDA_VISIBLE_DEVICES"), after);
	ck_assert_pstr_eq(variables_get(&environment, "ZE_AFFINITY_MASK"),
			  rows[_i].before ? after : NULL);
}
END_TEST

START_TEST(only_amds_first_variable_changes)
{
	AUTO_LIST struct list environment = { 0 };

	list_add(&environment, "CUDA_VISIBLE_DEVICES=0");
	ck_assert(visible_translate(&environment, (struct gpus){ KNOWN(0x2) },
				    (struct gpus){ KNOWN(0x3) }, GPU_MAKER_AMD));
	ck_assert_str_eq(variables_get(&environment, "ROCR_VISIBLE_DEVICES"), "1");
	ck_assert_str_eq(variables_get(&environment, "CUDA_VISIBLE_DEVICES"), "0");
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, same_gpus_are_selected_or_none, rows);
	tcase_add_test(tests, only_amds_first_variable_changes);
}
