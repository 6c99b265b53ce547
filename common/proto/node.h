/*
 * devssh-node, the task of every step that devssh starts:
 *
 *     devssh-node VERB JOB STEP -- [WORD...]
 *
 * STEP is the one whose tasks are ranks, or NODE_NUMBERED_STEPS. attach.h and tunnel.h describe
 * the verbs `serve` and `tunnel`.
 *
 * `ps`, `ranks`, `exec` and `stacks` print lines of "NODE_MARK NODE KIND RANK TEXT", short enough
 * for Slurm to pass on whole; RANK is RANK_NONE where it does not apply. Slurm may cut what a task
 * wrote just before it ended, so they stay until their stdin ends. An earlier end kills the
 * commands.
 */
#pragma once

#include "common/slurm/step.h"

#define NODE_PROGRAM (PKGLIBEXECDIR "/" NODE_STEP_NAME)
#define NODE_NUMBERED_STEPS "numbered"
#define NODE_MARK "devssh-node-2"
#define NODE_EXEC_DIRECTORY "--directory=" /* may begin the first WORD of `exec`, for -C */
#define NODE_TEXT_MAX 700
#define NODE_STATE_HELD 'h' /* a STATE that the kernel does not have */
#define NODE_ALIVE_MS 3000  /* the longest between two lines */

enum node_line {
	NODE_BEGUN = 'b', /* the first line: the id of devssh-node's own step */
	NODE_ALIVE = 'a',
	NODE_DONE = 'd',    /* the last line: how many came before it */
	NODE_TROUBLE = 't', /* a message */
	NODE_PROCESS = 'p', /* STEP PID STATE CPU_PERMILLE MEMORY_KIB COMMAND */
	/* STEP PORT WORLD IS_TASK. PORT is that of the server which holds it, or 0 if it runs. */
	NODE_RANK = 'r',
	NODE_ASKING = 'w', /* for NODE_GO_ON: how many of those it has heard */
	/*
	 * The rest are about a command, and begin with its number on that node and a space, since
	 * two launchers may each have a rank of one number.
	 */
	NODE_STARTED = 'c',
	NODE_STATUS =
		's', /* STATUS [BYTES]: how it ended and, if known, all it wrote, modulo 2^32 */
	/* A command's output, less its newline. The capitals are parts of a line that goes on. */
	NODE_STDOUT = 'o',
	NODE_STDOUT_PART = 'O',
	NODE_STDERR = 'e',
	NODE_STDERR_PART = 'E',
};

/* The bytes on the stdin of `exec` and `stacks`. Every node gets each. */
enum node_order {
	NODE_INTERRUPT = 'i', /* a Ctrl-C */
	NODE_GO_ON = 'g',     /* the output so far has been read, so more may be sent */
};

/*
 * `stacks` is `exec` with a command of our own. Its words are one of these two, and then the one
 * rank to read, or RANK_NONE.
 */
#define NODE_STACKS_PYTHON "python"
#define NODE_STACKS_NATIVE "native"

/* That command writes items: one of these letters, a text, and a NUL. */
enum node_stack_item {
	NODE_STACK_PROCESS = 'p', /* a pid: first the rank's program, and then each descendant */
	/* The rest are about the last process. */
	NODE_STACK_FRAME = 'f', /* the innermost first */
	NODE_STACK_ERROR = 'e', /* why it has no frames */
	NODE_STACK_STATE = 's', /* from /proc, as in "D in folio_wait_bit" */
};
