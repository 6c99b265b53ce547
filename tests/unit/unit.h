/* Each unit test is one program: a file that defines unit_add_tests(), linked with main.c. */
#pragma once

#include <check.h>
#include <string.h>

#include "common/util/error.h"

/* Runs `test` once for each entry of `table`, which it finds at index _i. */
#define ADD_TABLE(tests, test, table) tcase_add_loop_test(tests, test, 0, (int)COUNT_OF(table))

#define ASSERT_CONTAINS(text, part)                                                                \
	ck_assert_msg(strstr(text, part), "\"%s\" is not in \"%s\"", part, text)

void unit_add_tests(TCase *tests);
