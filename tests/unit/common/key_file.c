#include "common/auth/key_file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "tests/unit/unit.h"

#define KEYS "home/.ssh/keys"
#define CONTENT "ssh-ed25519 AAAA alice@laptop\n"

static char *scratch;

/* Each test runs in a directory of its own, which holds KEYS. */
static void make_home(void)
{
	const char *parent = getenv("TMPDIR");

	umask(077);
	scratch = memory_format("%s/devssh-test.XXXXXX", parent ? parent : "/tmp");
	ck_assert(mkdtemp(scratch) && chdir(scratch) == 0);
	ck_assert(mkdir("home", 0700) == 0 && mkdir("home/.ssh", 0700) == 0);

	AUTO_CLOSE int fd = creat(KEYS, 0600);

	ck_assert_int_eq(fd_write_all(fd, CONTENT, strlen(CONTENT)), 0);
}

static int remove_entry(const char *path, const struct stat *st, int type, struct FTW *place)
{
	(void)st;
	(void)type;
	(void)place;
	return remove(path);
}

static void remove_home(void)
{
	ck_assert_int_eq(nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
	free(scratch);
}

static void assert_accepted(const char *path, size_t expected_length)
{
	struct error err = { 0 };
	size_t length = 0;
	AUTO_FREE char *bytes = key_file_read(path, "home", &length, &err);

	ck_assert_msg(bytes, "refused: %s", err.text);
	ck_assert_pstr_eq(bytes, CONTENT);
	ck_assert_uint_eq(length, expected_length);
}

static void assert_refused(const char *path, int expected_errno, const char *cause)
{
	struct error err;
	size_t length;
	AUTO_FREE char *bytes = key_file_read(path, "home", &length, &err);
	const int got_errno = errno;

	ck_assert_ptr_null(bytes);
	ck_assert_int_eq(got_errno, expected_errno);
	ASSERT_CONTAINS(err.text, cause);
}

static const struct {
	const char *path;
	mode_t mode;
	const char *cause; /* NULL if it is accepted */
} modes[] = {
	{ KEYS, 0400, NULL },
	{ KEYS, 0644, NULL },
	{ "home/.ssh", 0755, NULL },
	{ ".", 0777, NULL }, /* above the home */
	{ KEYS, 0620, "others can write to the file" },
	{ KEYS, 0602, "others can write to the file" },
	{ "home/.ssh", 0770, "/home/.ssh, and so could add keys; chmod go-w" },
	{ "home/.ssh", 01777, "/home/.ssh, and so could add keys; chmod go-w" },
	{ "home", 0775, "/home, and so could add keys; chmod go-w" },
};

START_TEST(only_the_owner_may_be_able_to_write)
{
	ck_assert_int_eq(chmod(modes[_i].path, modes[_i].mode), 0);
	if (modes[_i].cause)
		assert_refused(KEYS, EPERM, modes[_i].cause);
	else
		assert_accepted(KEYS, strlen(CONTENT));
}
END_TEST

START_TEST(link_is_judged_by_where_it_leads)
{
	ck_assert_int_eq(symlink(".ssh/keys", "home/link"), 0);
	assert_accepted("home/link", strlen(CONTENT));
	ck_assert_int_eq(chmod("home/.ssh", 0777), 0);
	assert_refused("home/link", EPERM, "/home/.ssh,");
}
END_TEST

static const struct {
	const char *path;
	int error;
	const char *cause;
} not_files[] = {
	{ "home/missing", ENOENT, "check the path" },
	{ "home/.ssh", EINVAL, "not a plain file" },
	{ "home/fifo", EINVAL, "not a plain file" },
	{ "/dev/zero", EINVAL, "not a plain file" },
};

START_TEST(anything_but_a_file_is_refused_without_blocking)
{
	ck_assert_int_eq(mkfifo("home/fifo", 0600), 0);
	assert_refused(not_files[_i].path, not_files[_i].error, not_files[_i].cause);
}
END_TEST

START_TEST(one_byte_past_the_limit_is_refused)
{
	ck_assert_int_eq(truncate(KEYS, KEY_FILE_MAX), 0);
	assert_accepted(KEYS, KEY_FILE_MAX);
	ck_assert_int_eq(truncate(KEYS, KEY_FILE_MAX + 1), 0);
	assert_refused(KEYS, EFBIG, "larger than 1 MiB");
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, make_home, remove_home);
	ADD_TABLE(tests, only_the_owner_may_be_able_to_write, modes);
	tcase_add_test(tests, link_is_judged_by_where_it_leads);
	ADD_TABLE(tests, anything_but_a_file_is_refused_without_blocking, not_files);
	tcase_add_test(tests, one_byte_past_the_limit_is_refused);
}
