#include "helper/setup/stanza.h"

#include "common/util/memory.h"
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
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, stanza_holds_its_words, good);
	ADD_TABLE(tests, word_that_needs_quoting_is_refused, bad);
}
