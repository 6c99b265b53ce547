/* The server's tag in the job comment. These wait on the controller, so run in a child. */
#pragma once

#include "common/slurm/job.h"
#include "spank/server/base/server.h"

enum publish_result {
	PUBLISH_DONE,
	PUBLISH_OUTRANKED, /* another step's server is published, and should stay so */
	PUBLISH_REFUSED,   /* the controller answers, but will not take the tag */
	PUBLISH_UNREACHED,
};

/* One attempt. Fills in `label` unless the controller is unreached, and `err` on failure. */
enum publish_result publish_tag(const struct server *server, bool starting, struct job_label *label,
				struct error *err);

/* What an attach step does instead. This one never waits. */
void publish_to_stdout(const struct server *server);

/*
 * Removes the tag, if it is still this server's, and puts back the one that it replaced. It leaves
 * `last_login` there, in seconds since 1970, if --devssh-idle is counting.
 */
void publish_withdraw(const struct server *server, uint32_t last_login);
