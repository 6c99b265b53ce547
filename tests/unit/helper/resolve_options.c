#include "helper/options.h"

#include "tests/unit/unit.h"

#define WORDS_MAX 4

static const struct command *command;

static int parse(struct options *options, char *const words[WORDS_MAX], struct error *err)
{
	char *argv[WORDS_MAX + 2] = { "devssh-resolve" };
	int argc = 1;

	for (size_t i = 0; i < WORDS_MAX && words[i]; i++)
		argv[argc++] = words[i];
	return options_parse(&command, options, true, argc, argv, err);
}

static const struct {
	char *words[WORDS_MAX];
	const char *flag, *job, *login;
} good[] = {
	{ { "train" }, "", "train", NULL },
	{ { "--nc", "train" }, "nc", "train", NULL },
	{ { "train", "--nc", "--nc" }, "nc", "train", NULL },
	{ { "--connect", "--suffix=.lab", "--", "a.lab" }, "connect", "a", NULL },
	{ { "a.lab", "--suffix", ".lab" }, "", "a", NULL },
	{ { "--suffix=", "a.lab" }, "", "a.lab", NULL },
	{ { "--", "--help" }, "", "--help", NULL },
	{ { "-" }, "", "-", NULL },
	{ { "--ssh-config" }, "ssh-config", "", NULL },
	{ { "--ssh-config=login-1.example.org" }, "ssh-config", "", "login-1.example.org" },
	{ { "--ssh-config=2001:db8::1" }, "ssh-config", "", "2001:db8::1" },
	{ { "--known-hosts" }, "known-hosts", "", NULL },
	{ { "--check" }, "check", "", NULL },
	{ { "--check", "--wait", "--suffix=.lab", "a.lab" }, "check", "a", NULL },
	{ { "--json", "--list" }, "list", "", NULL },
	{ { "--connect", "--submit=x.sh", "--wait=5m", "12a" }, "connect", "12a", NULL },
	{ { "--connect", "--node=n1", "--step=batch", "a" }, "connect", "a", NULL },
	{ { "--connect", "--pass-fd", "a" }, "connect", "a", NULL },
	{ { "--check", "--host", "-Mfar", "a" }, "check", "a", NULL },
	{ { "--log", "--node=n1", "--suffix=.lab", "a.lab" }, "log", "a", NULL },
	{ { "--list", "--clusters", "far" }, "list", "", NULL },
	{ { "--help" }, "help", "", NULL },
	{ { "--nc", "train", "-h" }, "help", "", NULL },
	{ { "--version" }, "version", "", NULL },
	{ { "-V" }, "version", "", NULL },
};

START_TEST(command_line_is_read)
{
	struct options options;
	struct error err;

	ck_assert_int_eq(parse(&options, good[_i].words, &err), 0);
	ck_assert_str_eq(options.given[OPTION_HELP]    ? "help" :
			 options.given[OPTION_VERSION] ? "version" :
							 command->flag,
			 good[_i].flag);
	ck_assert_str_eq(options.job.text, good[_i].job);
	ck_assert_pstr_eq(options.value, good[_i].login);
}
END_TEST

static const struct {
	char *words[WORDS_MAX];
	const char *complaint;
} bad[] = {
	{ { NULL }, "give a job's name or id" },
	{ { "--connect", "--" }, "give a job's name or id" },
	{ { "" }, "names no job" },
	{ { "--suffix=.lab", ".lab" }, "names no job" },
	{ { "my", "job" }, "one JOB, not 2" },
	{ { "--frob", "train" }, "unknown option --frob" },
	{ { "train", "--frob=1" }, "unknown option --frob=1" },
	{ { "-train" }, "unknown option -t" },
	{ { "train", "--suffix" }, "--suffix needs a value" },
	{ { "--nc=1", "train" }, "--nc takes no value" },
	{ { "--nc", "--connect", "train" }, "--nc and --connect cannot" },
	{ { "--ssh-config", "--known-hosts" }, "--ssh-config and --known-hosts cannot" },
	{ { "--ssh-config", "--suffix=.x" }, "--suffix and --ssh-config cannot" },
	{ { "--ssh-config", "login" }, "equals sign" },
	{ { "--known-hosts", "train" }, "takes no JOB" },
	{ { "--wait=5", "a" }, "bad time" },
	{ { "--wait=", "a" }, "bad time" },
	{ { "--wait", "5m", "a" }, "--wait=TIME with its equals sign" },
	{ { "--check", "--wait" }, "give a job's name or id" },
	{ { "--submit=", "a" }, "needs the path" },
	{ { "--submit=x.sh", "12" }, "12 is an id" },
	{ { "--submit=x.sh", "--suffix=.lab", "12_3.lab" }, "12_3 is an id" },
	{ { "--submit=x.sh", "--check", "a" }, "--submit and --check cannot" },
	{ { "--list", "--wait" }, "--wait and --list cannot" },
	{ { "--list", "a" }, "--list takes no JOB" },
	{ { "--json", "a" }, "--json needs --list" },
	{ { "--list", "--json", "--names" }, "--json and --names cannot" },
	{ { "--host", "a" }, "--host needs --connect or --check" },
	{ { "--node=n1", "a" }, "--node needs --connect or --check or --log" },
	{ { "--pass-fd", "a" }, "--pass-fd needs --connect" },
	{ { "--check", "--pass-fd", "a" }, "--pass-fd and --check cannot" },
	{ { "--log" }, "give a job's name or id" },
	{ { "--log", "--host", "a" }, "--host and --log cannot" },
	{ { "--log", "--submit=x.sh", "a" }, "--submit and --log cannot" },
	{ { "--nc", "--node=n1", "a" }, "--node and --nc cannot" },
	{ { "--check", "--step=1" }, "give a job's name or id" },
	{ { "--connect", "--step=1.0", "a" }, "bad step" },
	{ { "--connect", "--step=1", "--host", "a" }, "--step and --host cannot" },
	{ { "--connect", "--node=n[1-2]", "a" }, "bad node" },
	{ { "-Mone,two", "a" }, "bad cluster" },
	{ { "a", "-M" }, "-M needs" },
	{ { "--ssh-config=" }, "bad LOGIN" },
	{ { "--ssh-config=a b" }, "bad LOGIN" },
	{ { "--ssh-config=a\nUser b" }, "bad LOGIN" },
	{ { "--ssh-config=-v" }, "bad LOGIN" },
	{ { "--ssh-config=%h" }, "bad LOGIN" },
	{ { "--ssh-config=alice@login" }, "bad LOGIN" },
	{ { "--ssh-config=login:22" }, "bad LOGIN" },
};

START_TEST(bad_command_line_is_refused)
{
	struct options options = { .value = "untouched" };
	struct error err;

	ck_assert_int_eq(parse(&options, bad[_i].words, &err), -1);
	ASSERT_CONTAINS(err.text, bad[_i].complaint);
	ck_assert_str_eq(options.value, "untouched");
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, command_line_is_read, good);
	ADD_TABLE(tests, bad_command_line_is_refused, bad);
}
