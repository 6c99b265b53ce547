/* Errors travel up as text, and are printed once, at the top. */
#pragma once

#define PRINTF_LIKE(text, rest) __attribute__((format(printf, text, rest)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

struct error {
	char text[768];
};

/* Fills in `err`, whose old text may be among the arguments. Returns -1 and keeps errno. */
int error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* A message, less the "; REMEDY" at its end. */
struct error error_cause(struct error message);
