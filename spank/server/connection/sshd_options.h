/* How sshd is configured. Only keywords that OpenSSH 8.0 knows may appear. */
#pragma once

#include "common/util/list.h"
#include "spank/server/base/server.h"

/* Adds the arguments that every connection's sshd gets. */
int sshd_options_for_job(struct list *options, const struct server *server, struct error *err);

/* Adds those that say how one client may log in. */
void sshd_options_for_client(struct list *options, bool keyless);
