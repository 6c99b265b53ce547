/*
 * sshd calls PAM after authentication and before any session or forward, which is just when to
 * move. The node's own modules never run: they would pull the session out of the job's step.
 */
#include "pam.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "common/util/variables.h"

/* Most of these ignore most of what libpam would be given. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

struct pam_handle {
	char *user;
	struct pam_conv conversation;
};

int pam_start(const char *service, const char *user, const struct pam_conv *conversation,
	      struct pam_handle **handle)
{
	*handle = memory_resize(NULL, 1, sizeof(**handle));
	**handle = (struct pam_handle){ memory_format("%s", user ? user : ""), *conversation };
	return PAM_SUCCESS;
}

int pam_end(struct pam_handle *handle, int status)
{
	free(handle->user);
	free(handle);
	return PAM_SUCCESS;
}

int pam_set_item(struct pam_handle *handle, int type, const void *item)
{
	if (type == PAM_CONV && item)
		handle->conversation = *(const struct pam_conv *)item;
	return PAM_SUCCESS;
}

int pam_get_item(const struct pam_handle *handle, int type, const void **item)
{
	*item = type == PAM_USER ? handle->user : NULL;
	return PAM_SUCCESS;
}

int pam_authenticate(struct pam_handle *handle, int flags)
{
	entry.keyless = entry.may_be_keyless && entry_names_owner(handle->user);
	return entry.keyless ? PAM_SUCCESS : PAM_AUTH_ERR;
}

/* sshd sends this to the client as a banner when it refuses the account. */
static void tell_client(const struct pam_handle *handle, const char *reason)
{
	AUTO_FREE char *text = memory_format("devssh: %s", reason);
	char escaped[2048];
	const struct pam_message message = { PAM_ERROR_MSG, escaped };
	const struct pam_message *messages[] = { &message };
	struct pam_response *responses = NULL;

	text_escape(escaped, sizeof(escaped), text);
	if (handle->conversation.converse(1, messages, &responses, handle->conversation.data) ==
		    PAM_SUCCESS &&
	    responses) {
		free(responses->text);
		free(responses);
	}
}

int pam_acct_mgmt(struct pam_handle *handle, int flags)
{
	struct error err;

	if (!entry_names_owner(handle->user))
		return PAM_PERM_DENIED;
	if (entry_fetch_target(&err) == 0)
		return PAM_SUCCESS;
	tell_client(handle, err.text);
	return PAM_PERM_DENIED;
}

int pam_open_session(struct pam_handle *handle, int flags)
{
	struct error err;

	/* A returned error would only restrict the connection, and leave it on the host. */
	if (entry_enter(&err) < 0) {
		text_print(STDERR_FILENO, "devssh: %s", err.text);
		_exit(EXIT_FAILURE);
	}
	return PAM_SUCCESS;
}

/* sshd calls this in each session's process, for what it runs before the shell: xauth. */
char **pam_getenvlist(struct pam_handle *handle)
{
	struct list variables = { 0 };

	entry_begin_session();
	variables_set(&variables, "HOME", entry_home());
	if (*entry.shared.path && (entry.home_hangs || access(entry_home(), W_OK) < 0))
		list_add(&variables, "XAUTHORITY=%s/xauthority", entry.shared.path);
	return variables.items;
}

int pam_setcred(struct pam_handle *handle, int flags)
{
	return PAM_SUCCESS;
}

int pam_close_session(struct pam_handle *handle, int flags)
{
	return PAM_SUCCESS;
}

int pam_chauthtok(struct pam_handle *handle, int flags)
{
	return PAM_PERM_DENIED;
}

/* sshd tells PAM which key logged in, just before it opens the session. */
int pam_putenv(struct pam_handle *handle, const char *variable)
{
	const char *key = text_after(variable, "SSH_AUTH_INFO_0=publickey ");
	AUTO_CLOSE int file = key ? fd_from_bytes(key, strlen(key)) : -1;

	if (key && entry.has_target)
		entry_tell_supervisor(LIBRARY_KEY, file);
	return PAM_SUCCESS;
}

const char *pam_getenv(struct pam_handle *handle, const char *name)
{
	return NULL;
}

const char *pam_strerror(struct pam_handle *handle, int status)
{
	return status == PAM_SUCCESS ? "Success" : "Refused by devssh";
}

/* NOLINTEND(misc-unused-parameters) */
