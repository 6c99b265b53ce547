#include "refusals.h"

#include <string.h>

#include "common/util/memory.h"

/* A client asks within moments. Only the pages that a refusal has written to take memory. */
#define REFUSALS_MAX 256

struct refusals {
	_Atomic uint32_t count;
	struct refusal {
		struct tcp_end peer;
		struct error reason;
	} latest[REFUSALS_MAX];
};

struct refusals *refusals_open(void)
{
	return memory_share(sizeof(struct refusals));
}

/* REFUSALS_MAX if there is none. */
static uint32_t index_of(const struct refusals *refusals, const struct tcp_end *peer)
{
	for (uint32_t i = 0; i < refusals->count && i < REFUSALS_MAX; i++)
		if (strcmp(refusals->latest[i].peer.text, peer->text) == 0)
			return i;
	return REFUSALS_MAX;
}

void refusals_keep(struct refusals *refusals, struct tcp_end peer, const char *reason)
{
	uint32_t index = index_of(refusals, &peer);

	if (index == REFUSALS_MAX && !*reason)
		return;
	if (index == REFUSALS_MAX)
		index = refusals->count++ % REFUSALS_MAX;
	refusals->latest[index].peer = peer;
	error_set(&refusals->latest[index].reason, "%s", reason);
}

struct error refusals_find(const struct refusals *refusals, struct tcp_end peer)
{
	const uint32_t index = index_of(refusals, &peer);

	return index == REFUSALS_MAX ? (struct error){ 0 } : refusals->latest[index].reason;
}
