#include "spank/job/process/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "tests/unit/unit.h"

static char directory[] = "/tmp/devssh-files-XXXXXX";
static int root;

static void make_root(void)
{
	static const char *const directories[] = { "usr", "usr/bin", "etc", "proc" };
	static const char *const links[][2] = {
		{ "bin", "usr/bin" },
		{ "usr/bin/sh", "/etc/alternative" },
		{ "etc/alternative", "../bin/dash" },
		{ "etc/top", "/" },
		{ "etc/above", "../../../.." },
		{ "etc/of-the-host", "/dev/null" },
		{ "etc/loop", "/etc/loop" },
		{ "proc/self", "/usr" },
	};

	ck_assert_ptr_nonnull(mkdtemp(directory));
	root = open(directory, O_PATH | O_CLOEXEC);
	for (size_t i = 0; i < COUNT_OF(directories); i++)
		ck_assert_int_eq(mkdirat(root, directories[i], 0700), 0);
	for (size_t i = 0; i < COUNT_OF(links); i++)
		ck_assert_int_eq(symlinkat(links[i][1], root, links[i][0]), 0);
	ck_assert_int_eq(mknodat(root, "usr/bin/dash", S_IFREG | 0600, 0), 0);
}

static int remove_entry(const char *path, const struct stat *st, int type, struct FTW *place)
{
	(void)st, (void)type, (void)place;
	return remove(path);
}

static void remove_root(void)
{
	close(root);
	nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static const struct {
	const char *path, *file;
} found[] = {
	{ "/", "." },
	{ "/..", "." },
	{ "/bin/", "usr/bin" },
	{ "/bin/..", "usr" },
	{ "/bin/sh", "usr/bin/dash" },
	{ "bin//./sh", "usr/bin/dash" },
	{ "/../../bin/sh", "usr/bin/dash" },
	{ "/etc/top", "." },
	{ "/etc/top/../etc/top/etc", "etc" },
	{ "/etc/above/etc", "etc" },
};

START_TEST(path_is_resolved_inside_the_root)
{
	AUTO_CLOSE int opened = files_open(root, found[_i].path, O_RDONLY);
	AUTO_CLOSE int expected = openat(root, found[_i].file, O_PATH | O_CLOEXEC);

	ck_assert(fd_is_same_file(opened, expected));
}
END_TEST

static const struct {
	const char *path;
	int cause;
} lost[] = {
	{ "/etc/of-the-host", ENOENT }, { "/etc/above/dev/null", ENOENT },
	{ "/absent/../etc", ENOENT },	{ "/bin/sh/", ENOTDIR },
	{ "/bin/sh/..", ENOTDIR },	{ "/etc/loop", ELOOP },
	{ "/proc/self/bin", ELOOP },
};

START_TEST(failure_has_its_cause)
{
	const int fd = files_open(root, lost[_i].path, O_PATH);
	const int cause = errno;

	ck_assert_int_eq(fd, -1);
	ck_assert_int_eq(cause, lost[_i].cause);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_unchecked_fixture(tests, make_root, remove_root);
	ADD_TABLE(tests, path_is_resolved_inside_the_root, found);
	ADD_TABLE(tests, failure_has_its_cause, lost);
}
