/* JOB as the user typed it, and the place in it that they asked for. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/auth/hello.h"
#include "common/util/error.h"
#include "places.h"

/* Slurm refuses a longer job name. */
#define SPECIFIER_MAX 1024

struct specifier {
	char text[SPECIFIER_MAX + 1]; /* whatever its form, it may also be a name */
	enum specifier_form {
		FORM_NAME,
		FORM_ID,	 /* 123 */
		FORM_ARRAY_TASK, /* 123_4 */
		FORM_HET_PART,	 /* 123+1 */
	} form;
	uint32_t id, part;
	struct places places; /* from the options; `text` may name more */
	char domain[130];     /* such as ".lab", which may follow those; or empty */
	bool may_attach;      /* the caller can do without a published server */
	bool is_first_part;   /* of a heterogeneous job, whose parts may all have the name */
};

/*
 * Parses `text`, less `suffix` if it ends with that in either case. Returns 0, or -1 with `err`
 * filled in and `specifier` untouched.
 */
int specifier_parse(struct specifier *specifier, const char *text, const char *suffix,
		    struct error *err);

size_t specifier_length_without(const char *text, const char *suffix);

/* Makes it name that job, and keeps its places. */
void specifier_set_id(struct specifier *specifier, uint32_t id);
