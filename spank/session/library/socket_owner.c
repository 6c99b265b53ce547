#include "socket_owner.h"

#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>

#include "common/util/fd.h"

#define LOOPBACK_INTERFACE 1

/* The kernel has answered by the time that send() returns, so this never waits. */
static int ask(int kernel, uint16_t flags, const struct inet_diag_req_v2 *question,
	       struct inet_diag_msg *found)
{
	const struct {
		struct nlmsghdr header;
		struct inet_diag_req_v2 body;
	} request = { { sizeof(request), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | flags, 0, 0 },
		      *question };
	struct {
		struct nlmsghdr header;
		union {
			struct inet_diag_msg socket;
			int error; /* how a failure begins, and the end of a list */
		};
	} answer = { 0 };

	if (send(kernel, &request, sizeof(request), 0) < 0 ||
	    recv(kernel, &answer, sizeof(answer), MSG_DONTWAIT) < 0)
		return -1;
	*found = answer.socket;
	errno = answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY ? 0 : -answer.error;
	return errno ? -1 : 0;
}

int socket_owner_open(void)
{
	AUTO_CLOSE int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
	const struct inet_diag_req_v2 empty_list = { .sdiag_family = AF_INET,
						     .sdiag_protocol = IPPROTO_TCP };
	struct inet_diag_msg unused;

	/* A kernel without tcp_diag would later say of every socket that it does not exist. */
	return kernel < 0 || ask(kernel, NLM_F_DUMP, &empty_list, &unused) < 0 ? -1 :
										 fd_take(&kernel);
}

int socket_owner_find(int kernel, const struct socket_end *end, const struct socket_end *peer,
		      uint32_t *uid)
{
	const bool is_ipv4 = IN6_IS_ADDR_V4MAPPED(&end->address);
	const size_t length = is_ipv4 ? sizeof(struct in_addr) : sizeof(struct in6_addr);
	const size_t start = sizeof(struct in6_addr) - length;
	struct inet_diag_req_v2 question = {
		.sdiag_family = is_ipv4 ? AF_INET : AF_INET6,
		.sdiag_protocol = IPPROTO_TCP,
		.id = { .idiag_sport = end->port,
			.idiag_dport = peer ? peer->port : 0,
			.idiag_if = LOOPBACK_INTERFACE,
			.idiag_cookie = { INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE } },
	};
	struct inet_diag_msg found;

	memcpy(question.id.idiag_src, end->address.s6_addr + start, length);
	if (peer)
		memcpy(question.id.idiag_dst, peer->address.s6_addr + start, length);
	if (ask(kernel, 0, &question, &found) < 0)
		return -1;
	/*
	 * The kernel looks as it would for a packet, so it may give a listener in the place of a
	 * connection. A socket that is closed, or not yet accepted, has no inode and may read as
	 * root's.
	 */
	if ((peer && found.idiag_state == TCP_LISTEN) || (!found.idiag_inode && !found.idiag_uid)) {
		errno = ENOENT;
		return -1;
	}
	*uid = found.idiag_uid;
	return 0;
}
