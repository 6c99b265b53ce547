/* Looking along a PATH. */
#pragma once

/* Returns the first executable `name` in an absolute one of `directories`, or NULL. Free it. */
char *search_program(const char *directories, const char *name);
