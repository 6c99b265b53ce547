#include "presence.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#define PROBES_MISSED 4

bool presence_is_silent(int connection, uint32_t probe_seconds)
{
	struct tcp_info info;
	socklen_t length = sizeof(info);

	return probe_seconds > 0 &&
	       getsockopt(connection, IPPROTO_TCP, TCP_INFO, &info, &length) == 0 &&
	       info.tcpi_last_data_recv / 1000 / PROBES_MISSED >= probe_seconds;
}
