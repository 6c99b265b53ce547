#include "helper/setup/stanza.h"

#include "common/util/memory.h"
#include "helper/setup/script.h"
#include "tests/unit/unit.h"

#define PATH "/usr/bin/devssh-resolve"

static char *const plain[] = { "A=/a", "B=b:1", NULL };
static char *const spaced[] = { "A=/a b", NULL };

static const struct {
	struct stanza stanza;
	const char *part;
} good[] = {
	{ { "lab", "alice", "login", PATH, false, plain },
	  " login env A=/a B=b:1 " PATH " --connect " },
	{ { "lab", "alice", "login", PATH, false, NULL }, "Host *.lab\n" },
	{ { "lab", "alice", "login.lab", PATH, false, NULL }, "Host *.lab !login.lab\n" },
	{ { "lab", "alice", "login.LAB", PATH, false, NULL }, "Host *.lab !login.LAB\n" },
	{ { "lab", "alice", "login.lab.org", PATH, false, NULL }, "Host *.lab\n" },
	{ { "lab", "alice", "mylab", PATH, false, NULL }, "Host *.lab\n" },
	{ { "lab", "alice@corp", "login", PATH, false, NULL }, " User alice@corp\n" },
	{ { "lab", "alice@corp", "login", PATH, false, NULL }, " ssh -T -l alice@corp " },
	{ { "lab", "alice", "login", PATH, false, NULL },
	  " login " PATH " --connect --suffix=.lab -- %h\n" },
	{ { "lab", "alice", "login", PATH, false, NULL }, " HostKeyAlias devssh-lab\n" },
	{ { "far", "alice", "login", PATH, true, NULL },
	  " --connect --clusters=far --suffix=.far -- %h\n" },
};

START_TEST(stanza_holds_its_words)
{
	struct error err;
	AUTO_FREE char *text = stanza_ssh_config(&good[_i].stanza, &err);

	ck_assert_ptr_nonnull(text);
	ASSERT_CONTAINS(text, good[_i].part);
	ck_assert_ptr_null(strpbrk(text, "\"'\\$`;|&<>()"));
}
END_TEST

static const struct {
	struct stanza stanza;
	const char *complaint;
} bad[] = {
	{ { "lab", "alice", "login", PATH, false, spaced }, "variable \"A=/a b\"" },
	{ { "lab", "alice", "login", "/a=b/devssh-resolve", false, plain }, "path" },
	{ { "my lab", "alice", "login", PATH, false, NULL }, "cluster's name \"my lab\"" },
	{ { "", "alice", "login", PATH, false, NULL }, "cluster's name" },
	{ { "lab", "CORP\\alice", "login", PATH, false, NULL }, "user name" },
	{ { "lab", "alice", "", PATH, false, NULL }, "host name" },
	{ { "lab", "alice", "login", "/opt/my tools/devssh-resolve", false, NULL }, "path" },
	{ { "lab", "alice", "login", "/opt/%h/devssh-resolve", false, NULL }, "path" },
};

START_TEST(word_that_needs_quoting_is_refused)
{
	struct error err;
	AUTO_FREE char *text = stanza_ssh_config(&bad[_i].stanza, &err);

	ck_assert_ptr_null(text);
	ASSERT_CONTAINS(err.text, bad[_i].complaint);
	ck_assert_ptr_null(script_make(&bad[_i].stanza, "key\n", false, &err));
	ck_assert_ptr_null(script_make(&bad[_i].stanza, "key\n", true, &err));
}
END_TEST

static const struct {
	bool powershell;
	const char *part;
} scripts[] = {
	{ false, "\n    User a@CLUSTER@b\n" },
	{ true, "\n    User a@CLUSTER@b\n" },
	{ false, "<<'END'\nthe key\nEND\n" },
	{ true, "@'\nthe key\n'@\n" },
	{ false, "\nMatch originalhost *.lab,!login.lab exec " },
};

START_TEST(script_holds_its_words_as_they_are)
{
	const struct stanza stanza = { "lab", "a@CLUSTER@b", "login.lab", PATH, false, NULL };
	struct error err;
	AUTO_FREE char *text = script_make(&stanza, "the key\n", scripts[_i].powershell, &err);

	ck_assert_ptr_nonnull(text);
	ck_assert_ptr_nonnull(strstr(text, scripts[_i].part));
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, stanza_holds_its_words, good);
	ADD_TABLE(tests, word_that_needs_quoting_is_refused, bad);
	ADD_TABLE(tests, script_holds_its_words_as_they_are, scripts);
}
