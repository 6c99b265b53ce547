/*
 * The child that does all of start-up that can block: it checks sshd and the host key, publishes
 * the port, and writes the ready line. libslurm's threads and memory end with it.
 */
#pragma once

#include "spank/server/base/server.h"

/* Its exit status when the server should end, and nothing is left to say. */
#define ANNOUNCER_GAVE_UP 3

struct announcer {
	pid_t pid;   /* 0 once it has ended */
	int channel; /* turns readable when announcer_receive() has something */
	bool heard;
};

int announcer_start(struct announcer *announcer, struct server *server, struct error *err);

/* Lets it say that the job is ready. */
void announcer_tell_task_began(const struct announcer *announcer);

/* Fills in the server's last fields. Returns -1 if the announcer has ended instead. */
int announcer_receive(struct announcer *announcer, struct server *server);

/* Stops it, and starts a short-lived child that removes the word. */
void announcer_retract(const struct announcer *announcer, struct server *server);
