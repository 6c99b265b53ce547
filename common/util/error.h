/* Errors travel up, and are printed once, at the top. Callers decide by the code, never the text. */
#pragma once

#define PRINTF_LIKE(text, rest) __attribute__((format(printf, text, rest)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum error_code {
	ERROR_GENERAL,		/* no caller treats it apart */
	ERROR_CHILD_COMPLAINED, /* a program ran, and the text is its own reason for failing */
	ERROR_NO_CONTROLLER,	/* the controller has not answered, so a later try may work */
};

struct error {
	char text[768];
	enum error_code code;
	unsigned int remedy; /* where "; REMEDY" begins in the text; 0 if none was added */
};

/* Fills in `err`, whose old text may be among the arguments. Returns -1 and keeps errno. */
int error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same, with a code. error_set() gives ERROR_GENERAL. */
int error_set_code(struct error *err, enum error_code code, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Both add to an error that is filled in, keep its code, and return -1. */
int error_add_remedy(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
int error_add_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* The error less what error_add_remedy() added, for a caller that has a remedy of its own. */
struct error error_cause(struct error message);

/*
 * An error that another of our programs sent as a line, whose format is CAUSE[; REMEDY]. The split
 * sets only how much error_cause() shows. What the reader must decide by travels as a code.
 */
struct error error_from_line(const char *line);
