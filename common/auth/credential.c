#include "credential.h"

#include <errno.h>
#include <munge.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util/memory.h"
#include "common/util/text.h"

#define AUTO_CONTEXT __attribute__((cleanup(context_close)))

static void context_close(munge_ctx_t *context)
{
	const int saved = errno;

	if (*context)
		munge_ctx_destroy(*context);
	errno = saved;
}

static munge_err_t context_open(munge_ctx_t *context, const char *munge_socket)
{
	*context = munge_ctx_create();
	if (!*context)
		return EMUNGE_NO_MEMORY;
	return *munge_socket ? munge_ctx_set(*context, MUNGE_OPT_SOCKET, munge_socket) :
			       EMUNGE_SUCCESS;
}

static int failed(munge_err_t status, struct error *err)
{
	errno = status == EMUNGE_SOCKET ? ENOTCONN : EACCES;
	return error_set(err, "MUNGE: %s%s", munge_strerror(status),
			 status == EMUNGE_SOCKET ? "; is munged running?" : "");
}

int credential_make(struct hello_line *credential, const struct hello *hello, enum hello_side side,
		    const char *munge_socket, struct error *err)
{
	const struct hello_line statement = hello_statement(hello, side);
	AUTO_CONTEXT munge_ctx_t context = NULL;
	AUTO_FREE char *encoded = NULL;
	munge_err_t status = context_open(&context, munge_socket);

	if (status == EMUNGE_SUCCESS)
		status = munge_ctx_set(context, MUNGE_OPT_UID_RESTRICTION, getuid());
	if (status == EMUNGE_SUCCESS)
		status = munge_encode(&encoded, context, statement.text,
				      (int)strlen(statement.text));
	if (status != EMUNGE_SUCCESS)
		return failed(status, err);
	if (!text_copy(credential->text, sizeof(credential->text), encoded))
		return error_set(err, "MUNGE made a credential too long for the hello");
	return 0;
}

int credential_check(const char *credential, const struct hello *hello, enum hello_side side,
		     const char *munge_socket, struct error *err)
{
	const struct hello_line statement = hello_statement(hello, side);
	AUTO_CONTEXT munge_ctx_t context = NULL;
	AUTO_FREE void *payload = NULL;
	munge_err_t status = context_open(&context, munge_socket);
	uid_t signer = (uid_t)-1;
	int length = 0;

	if (status == EMUNGE_SUCCESS)
		status = munge_decode(credential, context, &payload, &length, &signer, NULL);
	/* An expired or replayed credential still yields its payload, so the status comes first. */
	if (status != EMUNGE_SUCCESS)
		return failed(status, err);
	errno = EACCES;
	if (signer != getuid())
		return error_set(err, "the hello was signed by uid %u, not by the job's owner",
				 signer);
	if (!payload || (size_t)length != strlen(statement.text) ||
	    memcmp(payload, statement.text, (size_t)length) != 0)
		return error_set(err, "the hello was made for another job or connection");
	return 0;
}
