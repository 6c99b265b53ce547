/* The readers of /proc, over what real kernels have printed. */
#include "common/util/memory.h"
#include "spank/job/process/mounts.h"
#include "spank/job/process/processes.h"
#include "tests/unit/unit.h"

#define TIMES " 900 80 7 2 310 45 12 3 20 0 "
#define REST                                                                                       \
	" 0 123456 8617984 2048 18446744073709551615 1 1 140720 0 0 0 0 0 0 0 0 0 17 1 0 0 0 0 0 " \
	"94210 94220 94230 140722 140724 140724 140730 0\n"

static const struct {
	const char *stat;
	const char *name; /* NULL if it counts as dead */
	bool is_fork, is_exiting;
} processes[] = {
	{ "41 (python) S 40 41 39 0 -1 4194304" TIMES "9" REST, "python", false, false },
	{ "41 (a) R 1 (b) S 40 41 39 0 -1 4194304" TIMES "1" REST, "a) R 1 (b", false, false },
	{ "41 (slurmstepd) S 40 41 39 0 -1 4194624" TIMES "1" REST, "slurmstepd", true, false },
	{ "41 (python) R 40 41 39 0 -1 4194308" TIMES "1" REST, "python", false, true },
	/* Its first thread has ended, and the others run on. */
	{ "41 (python) Z 40 41 39 0 -1 4194308" TIMES "3" REST, "python", false, false },
	{ "41 (python) Z 40 41 39 0 -1 4194308" TIMES "1" REST, NULL, false, false },
	{ "41 (python) S 40 41", NULL, false, false },
};

START_TEST(stat_describes_a_process)
{
	AUTO_FREE char *text = memory_format("%s", processes[_i].stat);
	struct process process;

	ck_assert_int_eq(process_parse(&process, 41, text), processes[_i].name != NULL);
	if (!processes[_i].name)
		return;
	ck_assert_str_eq(process.name, processes[_i].name);
	ck_assert(process.parent == 40 && process.session == 39 && process.start == 123456);
	ck_assert(process.cpu == 355 && process.children_cpu == 15 && process.major_faults == 9);
	ck_assert_uint_eq(process.pages, 2048);
	ck_assert_uint_eq(process.environment_at, 140724);
	ck_assert_int_eq(process.is_fork, processes[_i].is_fork);
	ck_assert_int_eq(process.is_exiting, processes[_i].is_exiting);
}
END_TEST

static const struct {
	const char *text, *label, *value;
} fields[] = {
	{ "rchar: 12\nwchar: 3", "rchar", "12\nwchar: 3" },
	{ "Name:\tUmask: 777\nUmask:\t0022", "Umask", "0022" },
	{ "Threads_max:\t9\n\nThreads:\t1", "Threads", "1" },
	{ "Name:\tsh\n", "NSpid", "" },
	{ NULL, "Umask", "" },
};

START_TEST(field_is_found_only_at_the_start_of_a_line)
{
	ck_assert_str_eq(process_field(fields[_i].text, fields[_i].label), fields[_i].value);
}
END_TEST

START_TEST(mountinfo_is_read_with_its_escapes)
{
	AUTO_MOUNTS struct mounts mounts = mounts_parse(memory_format(
		"%s",
		"812 640 0:61 / / rw,nosuid - fuse.squashfuse squashfuse ro\n"
		"cut short\n"
		"815 812 254:0 /home/my\\040data /mnt/a\\134b rw master:1 - ext4 /dev/vda rw\n"));

	ck_assert_uint_eq(mounts.count, 2);
	ck_assert_uint_eq(mounts.items[0].id, 812);
	ck_assert_str_eq(mounts.items[0].point, "/");
	ck_assert_str_eq(mounts.items[1].device, "254:0");
	ck_assert_str_eq(mounts.items[1].root, "/home/my data");
	ck_assert_str_eq(mounts.items[1].point, "/mnt/a\\b");
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, stat_describes_a_process, processes);
	ADD_TABLE(tests, field_is_found_only_at_the_start_of_a_line, fields);
	tcase_add_test(tests, mountinfo_is_read_with_its_escapes);
}
