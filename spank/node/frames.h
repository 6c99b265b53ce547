/*
 * The main thread's frames, from what a tracer printed. Each is "FUNCTION (FILE:LINE)", or
 * "FUNCTION (LIBRARY)" where the line is not known; the innermost comes first. None has an address.
 *
 * These make no system call, and write over `output`.
 */
#pragma once

#include "common/util/list.h"

/* py-spy dump --json */
void frames_from_py_spy(struct list *frames, char *output);

/* eu-stack -1 -m -s */
void frames_from_eu_stack(struct list *frames, char *output);

/* gdb's backtrace, under "set print frame-arguments none" */
void frames_from_gdb(struct list *frames, char *output);
