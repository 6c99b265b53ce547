#include "spank/job/gpus/device_files.h"

#include <fcntl.h>
#include <stdlib.h>

#include "common/util/child.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "tests/unit/unit.h"

/* A host whose second file has the first place on the bus, and two containers. */
#define LAY_OUT                                                                                    \
	"cd \"$0\"; gpus=proc/driver/nvidia/gpus;"                                                 \
	"mkdir -p dev some/dev none/dev $gpus/0000:07:00.0 $gpus/0000:b7:00.0;"                    \
	"touch dev/nvidia0 dev/nvidia1 dev/nvidiactl some/dev/nvidia1;"                            \
	"printf 'Model: \\t H100\\nDevice Minor: \\t 1\\n' >$gpus/0000:07:00.0/information;"       \
	"printf 'Model: \\t H100\\nDevice Minor: \\t 0\\n' >$gpus/0000:b7:00.0/information"

static char top[] = "/tmp/devssh-test-XXXXXX";

static void run(char *script)
{
	struct error err;
	AUTO_FREE char *output =
		child_output((char *[]){ "sh", "-ec", script, top, NULL }, NULL, &err);

	ck_assert_msg(output, "%s", err.text);
}

static void set_up(void)
{
	ck_assert_ptr_nonnull(mkdtemp(top));
	run(LAY_OUT);
}

static void tear_down(void)
{
	run("rm -r \"$0\"");
}

START_TEST(files_stand_in_slurms_order)
{
	const bool by_bus = _i;
	AUTO_CLOSE int host = open(top, O_PATH | O_CLOEXEC);
	AUTO_CLOSE int some = openat(host, "some", O_PATH | O_CLOEXEC);
	AUTO_CLOSE int none = openat(host, "none", O_PATH | O_CLOEXEC);
	const struct device_files files = device_files_list(host, by_bus);

	ck_assert_uint_eq(files.count, 2);
	ck_assert_uint_eq(files.numbers[0], by_bus ? 1 : 0);
	ck_assert_uint_eq(device_files_missing(&files, some), by_bus ? 0x2 : 0x1);
	ck_assert_uint_eq(device_files_missing(&files, none), 0);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_unchecked_fixture(tests, set_up, tear_down);
	tcase_add_loop_test(tests, files_stand_in_slurms_order, 0, 2);
}
