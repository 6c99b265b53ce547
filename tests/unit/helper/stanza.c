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
	{ { "lab", "alice", "login", PATH, false, plain, NULL },
	  " login env A=/a B=b:1 " PATH " --connect " },
	{ { "lab", "alice", "login", PATH, false, NULL, NULL }, "Host *.lab\n" },
	{ { "lab", "alice", "login.lab", PATH, false, NULL, NULL }, "Host *.lab !login.lab\n" },
	{ { "lab", "alice", "login.LAB", PATH, false, NULL, NULL }, "Host *.lab !login.LAB\n" },
	{ { "lab", "alice", "login.lab.org", PATH, false, NULL, NULL }, "Host *.lab\n" },
	{ { "lab", "alice", "mylab", PATH, false, NULL, NULL }, "Host *.lab\n" },
	{ { "lab", "alice@corp", "login", PATH, false, NULL, NULL }, " User alice@corp\n" },
	{ { "lab", "alice@corp", "login", PATH, false, NULL, NULL }, " ssh -T -l alice@corp " },
	{ { "lab", "alice", "login", PATH, false, NULL, NULL },
	  " login " PATH " --connect --suffix=.lab -- %h\n" },
	{ { "lab", "alice", "login", PATH, false, NULL, NULL }, " HostKeyAlias devssh-lab\n" },
	{ { "far", "alice", "login", PATH, true, NULL, NULL },
	  " --connect --clusters=far --suffix=.far -- %h\n" },
	{ { "lab", "alice", "gate+login", PATH, false, NULL, NULL }, " gate+login " PATH },
	{ { "lab", "alice", "login", PATH, false, NULL, "work" }, "Host *.work\n" },
	{ { "lab", "alice", "login", PATH, false, NULL, "work" }, " HostKeyAlias devssh-work\n" },
	{ { "lab", "alice", "login", PATH, false, NULL, "work" },
	  " --connect --clusters=lab --suffix=.work -- %h\n" },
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
	{ { "lab", "alice", "login", PATH, false, spaced, NULL }, "variable \"A=/a b\"" },
	{ { "lab", "alice", "login", "/a=b/devssh-resolve", false, plain, NULL }, "path" },
	{ { "my lab", "alice", "login", PATH, false, NULL, NULL }, "cluster's name \"my lab\"" },
	{ { "", "alice", "login", PATH, false, NULL, NULL }, "cluster's name" },
	{ { "lab", "CORP\\alice", "login", PATH, false, NULL, NULL }, "user name" },
	{ { "lab", "alice", "", PATH, false, NULL, NULL }, "host name" },
	{ { "lab", "alice", "login", "/opt/my tools/devssh-resolve", false, NULL, NULL }, "path" },
	{ { "lab", "alice", "login", "/opt/%h/devssh-resolve", false, NULL, NULL }, "path" },
};

START_TEST(word_that_needs_quoting_is_refused)
{
	struct error err;
	AUTO_FREE char *text = stanza_ssh_config(&bad[_i].stanza, &err);

	ck_assert_ptr_null(text);
	ASSERT_CONTAINS(err.text, bad[_i].complaint);
	ck_assert_ptr_null(
		script_make(&bad[_i].stanza, &(struct list){ 0 }, "key\n", "", false, &err));
	ck_assert_ptr_null(
		script_make(&bad[_i].stanza, &(struct list){ 0 }, "key\n", "", true, &err));
}
END_TEST

static const struct {
	bool powershell;
	const char *part;
} scripts[] = {
	{ false, "'    User a@CLUSTER@b\n" }, { true, "'    User a@CLUSTER@b\n" },
	{ false, "<<'END'\nthe key\nEND\n" }, { true, " = 'the key'\n" },
	{ false, "\n#devssh-script\n" },      { true, "\n<#devssh#> }\n\n" },
};

START_TEST(script_holds_its_words_as_they_are)
{
	const struct stanza stanza = { "lab", "a@CLUSTER@b", "login.lab", PATH, false, NULL, NULL };
	struct error err;
	AUTO_FREE char *text = script_make(&stanza, &(struct list){ 0 }, "the key\n", "head:6817",
					   scripts[_i].powershell, &err);

	ck_assert_ptr_nonnull(text);
	ck_assert_ptr_nonnull(strstr(text, scripts[_i].part));
}
END_TEST

static const struct {
	const char *name;
	bool is_taken;
} names[] = {
	{ "lab", true },   { "Lab_2-b", true }, { "lab.example", true }, { "2b", true },
	{ "", false },	   { "-lab", false },	{ ".lab", false },	 { "lab.", false },
	{ "a..b", false }, { "a b", false },	{ "../a", false },	 { "*", false },
	{ "a'b", false },  { "1", false },	{ "a.10", false },
};

START_TEST(name_must_suit_a_host)
{
	const struct stanza stanza = { "lab", "alice", "login", PATH, false, NULL, names[_i].name };
	struct error err;
	AUTO_FREE char *text = script_make(&stanza, &(struct list){ 0 }, "key\n", "", false, &err);

	ck_assert(stanza_takes_name(names[_i].name) == names[_i].is_taken);
	ck_assert((text != NULL) == names[_i].is_taken);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, stanza_holds_its_words, good);
	ADD_TABLE(tests, word_that_needs_quoting_is_refused, bad);
	ADD_TABLE(tests, script_holds_its_words_as_they_are, scripts);
	ADD_TABLE(tests, name_must_suit_a_host, names);
}
