/* The bytes that TCP sockets have carried. /proc/PID/io counts neither send() nor recv(). */
#pragma once

#include <stddef.h>
#include <stdint.h>

/*
 * Sums the bytes in and out of the sockets with these inodes, and sorts `inodes`. Returns -1 if the
 * kernel does not tell.
 */
int64_t tcp_traffic(uint32_t *inodes, size_t count);
