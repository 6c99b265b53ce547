/* Looking along a PATH. */
#pragma once

/* Returns the first executable `name` in an absolute one of `directories`, or NULL. Free it. */
char *search_program(const char *directories, const char *name);

/*
 * Appends to `path`, which may start as NULL, the `directories` that it lacks, but for those that
 * begin with `except`. Either may be NULL.
 */
void search_extend(char **path, const char *directories, const char *except);
