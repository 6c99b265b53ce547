#include "helper/commands/stanza.h"

#include "common/util/memory.h"
#include "tests/unit/unit.h"

#define PATH "/usr/bin/devssh-resolve"

static const struct {
	struct stanza stanza;
	const char *part;
} good[] = {
	{ { "lab", "alice", "login", PATH, false }, "Host *.lab\n" },
	{ { "lab", "alice", "login.lab", PATH, false }, "Host *.lab !login.lab\n" },
	{ { "lab", "alice", "login.LAB", PATH, false }, "Host *.lab !login.LAB\n" },
	{ { "lab", "alice", "login.lab.org", PATH, false }, "Host *.lab\n" },
	{ { "lab", "alice", "mylab", PATH, false }, "Host *.lab\n" },
	{ { "lab", "alice@corp", "login", PATH, false }, " User alice@corp\n" },
	{ { "lab", "alice@corp", "login", PATH, false }, " ssh -T -l alice@corp " },
	{ { "lab", "alice", "login", PATH, false },
	  " login " PATH " --connect --suffix=.lab -- %h\n" },
	{ { "lab", "alice", "login", PATH, false }, " HostKeyAlias devssh-lab\n" },
	{ { "far", "alice", "login", PATH, true },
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
	{ { "my lab", "alice", "login", PATH, false }, "cluster's name \"my lab\"" },
	{ { "", "alice", "login", PATH, false }, "cluster's name" },
	{ { "lab", "CORP\\alice", "login", PATH, false }, "user name" },
	{ { "lab", "alice", "", PATH, false }, "host name" },
	{ { "lab", "alice", "login", "/opt/my tools/devssh-resolve", false }, "path" },
	{ { "lab", "alice", "login", "/opt/%h/devssh-resolve", false }, "path" },
};

START_TEST(word_that_needs_quoting_is_refused)
{
	struct error err;
	AUTO_FREE char *text = stanza_ssh_config(&bad[_i].stanza, &err);

	ck_assert_ptr_null(text);
	ASSERT_CONTAINS(err.text, bad[_i].complaint);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, stanza_holds_its_words, good);
	ADD_TABLE(tests, word_that_needs_quoting_is_refused, bad);
}
