#include "tcp_traffic.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "common/util/fd.h"

#define EVERY_STATE UINT32_MAX
#define DUMP_PACKET_MAX 32768

static int by_number(const void *one, const void *other)
{
	const uint32_t a = *(const uint32_t *)one;
	const uint32_t b = *(const uint32_t *)other;

	return (a > b) - (a < b);
}

static int64_t bytes_of(struct nlmsghdr *message)
{
	struct rtattr *attribute =
		(struct rtattr *)((struct inet_diag_msg *)NLMSG_DATA(message) + 1);
	int64_t left = (int64_t)NLMSG_PAYLOAD(message, sizeof(struct inet_diag_msg));
	struct tcp_info info = { 0 };

	for (; RTA_OK(attribute, left); attribute = RTA_NEXT(attribute, left)) {
		/* The kernel's struct may be longer or shorter than ours. */
		const size_t length = RTA_PAYLOAD(attribute);

		if (attribute->rta_type == INET_DIAG_INFO)
			memcpy(&info, RTA_DATA(attribute),
			       length < sizeof(info) ? length : sizeof(info));
	}
	return (int64_t)(info.tcpi_bytes_acked + info.tcpi_bytes_received);
}

static int64_t traffic_of_family(uint8_t family, const uint32_t *inodes, size_t count)
{
	AUTO_CLOSE int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
	const struct {
		struct nlmsghdr header;
		struct inet_diag_req_v2 body;
	} request = {
		{ .nlmsg_len = sizeof(request),
		  .nlmsg_type = SOCK_DIAG_BY_FAMILY,
		  .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP },
		{ .sdiag_family = family,
		  .sdiag_protocol = IPPROTO_TCP,
		  .idiag_ext = 1 << (INET_DIAG_INFO - 1),
		  .idiag_states = EVERY_STATE },
	};
	struct nlmsghdr packet[DUMP_PACKET_MAX / sizeof(struct nlmsghdr)];
	int64_t bytes = 0;

	if (kernel < 0 || send(kernel, &request, sizeof(request), 0) < 0)
		return -1;
	for (ssize_t left; (left = recv(kernel, packet, sizeof(packet), 0)) > 0;) {
		for (struct nlmsghdr *message = packet; NLMSG_OK(message, left);
		     message = NLMSG_NEXT(message, left)) {
			const struct inet_diag_msg *found = NLMSG_DATA(message);

			/* Both of these begin with an error number, or 0. */
			if (message->nlmsg_type == NLMSG_DONE || message->nlmsg_type == NLMSG_ERROR)
				return *(const int *)NLMSG_DATA(message) == 0 ? bytes : -1;
			if (bsearch(&found->idiag_inode, inodes, count, sizeof(*inodes), by_number))
				bytes += bytes_of(message);
		}
	}
	return -1;
}

int64_t tcp_traffic(uint32_t *inodes, size_t count)
{
	if (count == 0)
		return 0;
	qsort(inodes, count, sizeof(*inodes), by_number);

	const int64_t ipv4 = traffic_of_family(AF_INET, inodes, count);
	const int64_t ipv6 = traffic_of_family(AF_INET6, inodes, count);

	return ipv4 < 0 || ipv6 < 0 ? -1 : ipv4 + ipv6;
}
