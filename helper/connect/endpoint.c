#include "endpoint.h"

#include <netdb.h>
#include <stdbool.h>
#include <string.h>

#include "common/slurm/cluster.h"
#include "common/util/text.h"

static bool resolves(const char *host)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	struct addrinfo *addresses;

	if (*host == '\0' || getaddrinfo(host, NULL, &hints, &addresses) != 0)
		return false;
	freeaddrinfo(addresses);
	return true;
}

int endpoint_among(struct endpoint *endpoint, const struct comment_tag *server,
		   const struct nodes *nodes, struct error *err)
{
	const char *node_address = cluster_node_address(nodes, server->node);

	/* NodeAddr is the node's name by default. A failed lookup is slow, so do not repeat it. */
	const char *const hosts[] = { strcmp(node_address, server->node) == 0 ? "" : node_address,
				      server->node, server->address };

	endpoint->port = server->port;
	for (size_t i = 0; i < COUNT_OF(hosts); i++)
		if (resolves(hosts[i]) &&
		    text_copy(endpoint->host, sizeof(endpoint->host), hosts[i]))
			return 0;
	error_set(err, "this host knows no address for node %s", server->node);
	return error_add_remedy(err, "ask the admin to give it a NodeAddr");
}

int endpoint_find(struct endpoint *endpoint, const struct comment_tag *server, struct error *err)
{
	AUTO_NODES struct nodes nodes = { 0 };

	cluster_load_nodes(&nodes, server->node);
	return endpoint_among(endpoint, server, &nodes, err);
}
