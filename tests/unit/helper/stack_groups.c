#include "helper/commands/stack_groups.h"

#include "common/slurm/step.h"
#include "common/util/memory.h"
#include "tests/unit/unit.h"

#define STACKS_MAX 8

struct given {
	uint32_t rank;
	bool is_child;
	const char *node;
	const char *frames; /* with a | between them */
	const char *error, *state;
};

/* A stack with no frames, not even "", ends the list. */
static char *text_of(const struct given *given, bool as_json)
{
	struct stack stacks[STACKS_MAX];
	size_t count = 0;

	for (; count < STACKS_MAX && given[count].frames; count++) {
		AUTO_FREE char *frames = memory_format("%s", given[count].frames);

		stacks[count] = (struct stack){ .rank = given[count].rank,
						.node = given[count].node,
						.pid = 100 + (uint32_t)count,
						.is_child = given[count].is_child,
						.error = given[count].error,
						.state = given[count].state };
		for (char *rest = *frames ? frames : NULL; rest;)
			list_add(&stacks[count].frames, "%s", strsep(&rest, "|"));
	}

	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	stack_groups_write(out, stacks, count, as_json);
	fclose(out);

	while (count > 0)
		list_free(&stacks[--count].frames);
	return text;
}

#define RANK(number, where, stack)                                                                 \
	{                                                                                          \
		.rank = (number), .node = (where), .frames = (stack)                               \
	}
#define CHILD(number, where, stack)                                                                \
	{                                                                                          \
		.rank = (number), .node = (where), .frames = (stack), .is_child = true             \
	}
#define UNREAD(number, where, why, how)                                                            \
	{                                                                                          \
		.rank = (number), .node = (where), .frames = "", .error = (why), .state = (how)    \
	}

static const struct {
	struct given stacks[STACKS_MAX];
	const char *text;
} runs[] = {
	/* The smallest group comes first, whatever the order of arrival. */
	{ { RANK(6, "b", "wait|main"), RANK(0, "a", "wait|main"), RANK(5, "b", "read|main"),
	    RANK(1, "a", "wait|main") },
	  "1 rank: 5 (b)\n    read\n    main\n"
	  "3 ranks: 0-1,6\n    wait\n    main\n" },
	/* Groups of one size go by their lowest rank. A stack is not the same as its outer part. */
	{ { RANK(3, "b", "main"), RANK(2, "b", "main"), RANK(1, "a", "f|main"),
	    RANK(0, "a", "f|main") },
	  "2 ranks: 0-1 (a)\n    f\n    main\n"
	  "2 ranks: 2-3 (b)\n    main\n" },
	/* On one node, its name tells nothing. */
	{ { RANK(0, "a", "main"), RANK(1, "a", "main") }, "2 ranks: 0-1\n    main\n" },
	/* Within an MPI call only the shared frames are shown, and none splits the group. */
	{ { RANK(0, "a", "yield|progress|PMPI_Recv|main"),
	    RANK(1, "a", "poll|tcp|progress|PMPI_Recv|main"),
	    RANK(2, "a", "progress|PMPI_Recv|main"),
	    RANK(3, "a", "yield|progress|PMPI_Barrier|main") },
	  "1 rank: 3 (a)\n    yield\n    progress\n    PMPI_Barrier\n    main\n"
	  "3 ranks: 0-2\n    progress\n    PMPI_Recv\n    main\n" },
	/* A stopped rank stands out, though its frames are the others'. */
	{ { RANK(0, "a", "main"),
	    { .rank = 1, .node = "a", .frames = "main", .state = "T" },
	    RANK(2, "a", "main") },
	  "1 rank: 1 (a)\n    state: T\n    main\n"
	  "2 ranks: 0,2\n    main\n" },
	/* Ranks that were not read go by their reason and state. */
	{ { UNREAD(0, "a", "no tool", "S"), UNREAD(1, "a", "no tool", "D in nfs"),
	    UNREAD(2, "a", "no tool", "S"), UNREAD(3, "a", "held", NULL) },
	  "1 rank: 1 (a)\n    not read: no tool\n    state: D in nfs\n"
	  "1 rank: 3 (a)\n    not read: held\n"
	  "2 ranks: 0,2\n    not read: no tool\n    state: S\n" },
	{ { RANK(0, "a", "main"), UNREAD(RANK_NONE, "n10", "silent", NULL),
	    UNREAD(RANK_NONE, "n9", "silent", NULL) },
	  "unknown ranks (n9,n10)\n    not read: silent\n"
	  "1 rank: 0 (a)\n    main\n" },
	/* Children split no group. Each stack of theirs is shown once, unless it is their rank's. */
	{ { RANK(0, "a", "odd"), CHILD(0, "a", "idle"), CHILD(0, "a", "stuck"),
	    RANK(1, "b", "main"), CHILD(1, "b", "idle"), CHILD(1, "b", "idle"),
	    RANK(2, "a", "main"), CHILD(2, "a", "main") },
	  "1 rank: 0 (a)\n    odd\n"
	  "  1 child of rank 0 (a, pid 102)\n      stuck\n"
	  "2 ranks: 1-2\n    main\n"
	  "  3 children of ranks 0-1\n      idle\n" },
	/* Two launchers may each have a rank 0. */
	{ { RANK(0, "a", "main"), RANK(0, "b", "main") }, "2 ranks: 0\n    main\n" },
	{ { RANK(0, "a", "\033[2J\n9 ranks: \xff") },
	  "1 rank: 0 (a)\n    \\x1b[2J\\x0a9 ranks: \\xff\n" },
};

START_TEST(each_stack_is_shown_once)
{
	AUTO_FREE char *text = text_of(runs[_i].stacks, false);

	ck_assert_str_eq(text, runs[_i].text);
}
END_TEST

START_TEST(json_has_the_same_groups)
{
	static const struct given stacks[] = { RANK(10, "b", "\"\\\n\xff|main"),
					       CHILD(10, "b", "idle"),
					       RANK(9, "a", "\"\\\n\xff|main"),
					       UNREAD(4, "a", "no tool", "S"),
					       { 0 } };
	AUTO_FREE char *json = text_of(stacks, true);

	ck_assert_str_eq(
		json,
		"[\n"
		"  {\"ranks\": [4], \"nodes\": [\"a\"], \"frames\": [], \"error\": \"no tool\", \"state\": \"S\", \"children\": []},\n"
		"  {\"ranks\": [9, 10], \"nodes\": [\"a\", \"b\"], \"frames\": [\"\\\"\\\\\\u000a\\ufffd\", \"main\"], \"error\": null, \"state\": null, \"children\": [\n"
		"    {\"ranks\": [10], \"nodes\": [\"b\"], \"frames\": [\"idle\"], \"error\": null, \"state\": null, \"count\": 1}]}\n"
		"]\n");
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, each_stack_is_shown_once, runs);
	tcase_add_test(tests, json_has_the_same_groups);
}
