/* Looking along a PATH. */
#pragma once

/* Returns the first executable `name` in an absolute one of `directories`, or NULL. Free it. */
char *search_program(const char *directories, const char *name);

/*
 * Appends to `*path` each of the `directories` that it lacks, unless that directory begins with
 * `except`. Any of the three may be NULL.
 */
void search_extend(char **path, const char *directories, const char *except);
