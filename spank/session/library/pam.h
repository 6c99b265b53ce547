/* The part of Linux-PAM's interface that sshd uses. We replace libpam, so need none of its files. */
#pragma once

#include "entry.h"

enum { PAM_SUCCESS = 0, PAM_PERM_DENIED = 6, PAM_AUTH_ERR = 7 };
enum { PAM_USER = 2, PAM_CONV = 5 };
enum { PAM_ERROR_MSG = 3 };

struct pam_handle;

struct pam_message {
	int style;
	const char *text;
};

struct pam_response {
	char *text;
	int unused;
};

struct pam_conv {
	int (*converse)(int count, const struct pam_message **messages,
			struct pam_response **responses, void *data);
	void *data;
};

STAND_IN int pam_start(const char *service, const char *user, const struct pam_conv *conversation,
		       struct pam_handle **handle);
STAND_IN int pam_end(struct pam_handle *handle, int status);
STAND_IN int pam_set_item(struct pam_handle *handle, int type, const void *item);
STAND_IN int pam_get_item(const struct pam_handle *handle, int type, const void **item);
STAND_IN int pam_authenticate(struct pam_handle *handle, int flags);
STAND_IN int pam_acct_mgmt(struct pam_handle *handle, int flags);
STAND_IN int pam_setcred(struct pam_handle *handle, int flags);
STAND_IN int pam_open_session(struct pam_handle *handle, int flags);
STAND_IN int pam_close_session(struct pam_handle *handle, int flags);
STAND_IN int pam_chauthtok(struct pam_handle *handle, int flags);
STAND_IN int pam_putenv(struct pam_handle *handle, const char *variable);
STAND_IN const char *pam_getenv(struct pam_handle *handle, const char *name);
STAND_IN char **pam_getenvlist(struct pam_handle *handle);
STAND_IN const char *pam_strerror(struct pam_handle *handle, int status);
