/* Signing the hello with MUNGE. `munge_socket` is empty for MUNGE's default. */
#pragma once

#include "common/util/error.h"
#include "hello.h"

/* Signs the statement of `side`, so that only our own user can decode it. */
int credential_make(struct hello_line *credential, const struct hello *hello, enum hello_side side,
		    const char *munge_socket, struct error *err);

/*
 * Returns 0 only if `credential` is fresh, signed by our own user, and holds that statement. If
 * munged cannot be asked, errno is ENOTCONN.
 */
int credential_check(const char *credential, const struct hello *hello, enum hello_side side,
		     const char *munge_socket, struct error *err);
