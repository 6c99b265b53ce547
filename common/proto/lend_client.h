/* The caller's side of common/proto/lend.h: it stands in for a program that runs elsewhere. */
#pragma once

/* Sends the request, with our standard streams. Returns its channel, or -1 with errno. */
int lend_client_request(const char *socket, char *const *argv, char *const *environment);

/* Passes signals on until the program ends. Returns its wait status, or -1 if the channel broke. */
int lend_client_await(int channel);
