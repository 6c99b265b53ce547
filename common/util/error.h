/* Errors travel up, and are printed once, at the top. Callers decide by the code, never the text. */
#pragma once

#define PRINTF_LIKE(text, rest) __attribute__((format(printf, text, rest)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum error_code {
	ERROR_GENERAL, /* no caller treats it apart */
};

struct error {
	char text[768];
	enum error_code code;
};

/* Fills in `err`, whose old text may be among the arguments. Returns -1 and keeps errno. */
int error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same, with a code. error_set() gives ERROR_GENERAL. */
int error_set_code(struct error *err, enum error_code code, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* A message, less the "; REMEDY" at its end. */
struct error error_cause(struct error message);
