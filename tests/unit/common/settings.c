#include "common/slurm/settings.h"

#include "common/util/memory.h"
#include "config.h"
#include "tests/unit/unit.h"

static const struct {
	char *words[4];
	struct settings settings;
} good[] = {
	{ { NULL }, { { 0, 0 }, true, false, true, true, true, SSHD_PATH, NULL, true, NULL } },
	{ { "ports=52000-52999" },
	  { { 52000, 52999 }, true, false, true, true, true, SSHD_PATH, NULL, true, NULL } },
	{ { "ports=1024-65535" },
	  { { 1024, 65535 }, true, false, true, true, true, SSHD_PATH, NULL, true, NULL } },
	{ { "ports=2000-2000" },
	  { { 2000, 2000 }, true, false, true, true, true, SSHD_PATH, NULL, true, NULL } },
	{ { "keyless=no" },
	  { { 0, 0 }, false, false, true, true, true, SSHD_PATH, NULL, true, NULL } },
	{ { "require_munge=yes" },
	  { { 0, 0 }, true, true, true, true, true, SSHD_PATH, NULL, true, NULL } },
	{ { "attach=no" },
	  { { 0, 0 }, true, false, false, true, true, SSHD_PATH, NULL, true, NULL } },
	{ { "slurm_commands=no" },
	  { { 0, 0 }, true, false, true, false, true, SSHD_PATH, NULL, true, NULL } },
	{ { "ptrace=no" },
	  { { 0, 0 }, true, false, true, true, false, SSHD_PATH, NULL, true, NULL } },
	{ { "sshd=/opt/sshd", "sshd_config=/etc/a=b" },
	  { { 0, 0 }, true, false, true, true, true, "/opt/sshd", "/etc/a=b", true, NULL } },
	{ { "guest_keys=no" },
	  { { 0, 0 }, true, false, true, true, true, SSHD_PATH, NULL, false, NULL } },
	{ { "partitions=a,b" },
	  { { 0, 0 }, true, false, true, true, true, SSHD_PATH, NULL, true, "a,b" } },
	{ { "keyless=no", "keyless=yes" },
	  { { 0, 0 }, true, false, true, true, true, SSHD_PATH, NULL, true, NULL } },
};

START_TEST(each_setting_changes_only_itself)
{
	const struct settings *expected = &good[_i].settings;
	struct settings got;
	struct error err;
	int count = 0;

	while (good[_i].words[count])
		count++;
	ck_assert_int_eq(settings_parse(&got, count, good[_i].words, &err), 0);
	ck_assert_uint_eq(got.ports.first, expected->ports.first);
	ck_assert_uint_eq(got.ports.last, expected->ports.last);
	ck_assert_int_eq(got.keyless, expected->keyless);
	ck_assert_int_eq(got.require_munge, expected->require_munge);
	ck_assert_int_eq(got.attach, expected->attach);
	ck_assert_int_eq(got.slurm_commands, expected->slurm_commands);
	ck_assert_int_eq(got.ptrace, expected->ptrace);
	ck_assert_str_eq(got.sshd, expected->sshd);
	ck_assert_pstr_eq(got.sshd_config, expected->sshd_config);
	ck_assert_int_eq(got.guest_keys, expected->guest_keys);
	ck_assert_pstr_eq(got.partitions, expected->partitions);
}
END_TEST

static const struct {
	char *word;
	const char *remedy;
} bad[] = {
	{ "ports=", "LOW-HIGH" },
	{ "ports=52000", "LOW-HIGH" },
	{ "ports=52000-", "LOW-HIGH" },
	{ "ports=52009-52000", "LOW-HIGH" },
	{ "ports=1023-2000", "1024-65535" },
	{ "ports=2000-65536", "1024-65535" },
	{ "ports=2000-4294970296", "1024-65535" },
	{ "ports=+2000-3000", "LOW-HIGH" },
	{ "ports=2000-3000x", "LOW-HIGH" },
	{ "ports=2000:3000", "LOW-HIGH" },
	{ "keyless=", "yes or no" },
	{ "keyless=No", "yes or no" },
	{ "require_munge=1", "yes or no" },
	{ "attach=yess", "yes or no" },
	{ "slurm_commands=off", "yes or no" },
	{ "guest_keys=0", "yes or no" },
	{ "partitions=", "a comma between" },
	{ "partitions=,a", "a comma between" },
	{ "partitions=a,", "a comma between" },
	{ "partitions=a,,b", "a comma between" },
	{ "sshd=", "absolute path" },
	{ "sshd=sshd", "absolute path" },
	{ "sshd_config=~/config", "absolute path" },
	{ "", "the settings are" },
	{ "keyless", "the settings are" },
	{ "port=2000-3000", "the settings are" },
	{ "=yes", "the settings are" },
};

START_TEST(bad_setting_is_named_and_changes_nothing)
{
	char *const words[] = { "ports=3000-3001", bad[_i].word };
	struct settings settings = { .ports = { 4000, 4001 } };
	struct error err;

	ck_assert_int_eq(settings_parse(&settings, 2, words, &err), -1);
	ASSERT_CONTAINS(err.text, bad[_i].word);
	ASSERT_CONTAINS(err.text, bad[_i].remedy);
	ck_assert_uint_eq(settings.ports.first, 4000);
}
END_TEST

START_TEST(one_byte_past_the_limit_is_refused)
{
	const int room = SETTING_MAX - (int)strlen("sshd=/");
	AUTO_FREE char *fits = memory_format("sshd=/%0*d", room, 0);
	AUTO_FREE char *too_long = memory_format("sshd=/%0*d", room + 1, 0);
	struct settings settings;
	struct error err;

	ck_assert_int_eq(settings_parse(&settings, 1, &fits, &err), 0);
	ck_assert_int_eq(settings_parse(&settings, 1, &too_long, &err), -1);
	ASSERT_CONTAINS(err.text, "longer than 4096 bytes");
}
END_TEST

static const struct {
	const char *setting, *partition;
	bool served;
} partitions[] = {
	{ NULL, "gpu", true },
	{ "gpu", "gpu", true },
	{ "gpu,dev", "gpu", true },
	{ "gpu,dev", "dev", true },
	{ "gpu-long,dev", "gpu", false },
	{ "gpu,dev", "gpu-long", false },
	{ "gpu,dev", "gpu,dev", false },
	{ "gpu", "GPU", false },
	{ "gpu", "", false },
};

START_TEST(partition_is_served_by_its_whole_name)
{
	const struct settings settings = { .partitions = partitions[_i].setting };

	ck_assert_int_eq(settings_serve_partition(&settings, partitions[_i].partition),
			 partitions[_i].served);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, partition_is_served_by_its_whole_name, partitions);
	ADD_TABLE(tests, each_setting_changes_only_itself, good);
	ADD_TABLE(tests, bad_setting_is_named_and_changes_nothing, bad);
	tcase_add_test(tests, one_byte_past_the_limit_is_refused);
}
