/*
 * devssh-node, which the login node runs as the task of a step:
 *
 *     devssh-node serve|ps|ranks|exec JOB STEP [SETTING...] -- [COMMAND...]
 *
 * STEP is the one whose tasks are ranks, or NODE_NUMBERED_STEPS. `serve` does what the plugin does
 * for an attach step. The others print lines of "NODE_MARK NODE KIND RANK TEXT", short enough for
 * Slurm to pass on whole; RANK is RANK_NONE where it does not apply. Under `exec`, each byte on
 * stdin is a Ctrl-C, and its end kills the commands.
 */
#pragma once

#include "common/slurm/step.h"

#define NODE_PROGRAM (PKGLIBEXECDIR "/" NODE_STEP_NAME)
#define NODE_NUMBERED_STEPS "numbered"
#define NODE_MARK "devssh-node-1"
#define NODE_TEXT_MAX 700
#define NODE_ALIVE_MS 3000 /* the longest between two lines */

enum node_line {
	NODE_ALIVE = 'a',
	NODE_DONE = 'd',
	NODE_TROUBLE = 't', /* a message */
	NODE_PROCESS = 'p', /* STEP PID STATE CPU_PERMILLE MEMORY_KIB COMMAND */
	NODE_RANK = 'r',    /* STEP PORT: that of the server which holds it, or 0 if it runs */
	NODE_STATUS = 's',  /* of a rank's command */
	/* A command's output, less its newline. The capitals are parts of a line that goes on. */
	NODE_STDOUT = 'o',
	NODE_STDOUT_PART = 'O',
	NODE_STDERR = 'e',
	NODE_STDERR_PART = 'E',
};
