/*
 * Slurm kills a step once a rank's connection to PMIx closes before MPI_Finalize. So under a hold
 * that connection goes through devssh-hold, which keeps Slurm's end open for as long as it lives.
 */
#pragma once

#include <stdint.h>

/* Relays, in threads of its own, from `listener` to that port on the loopback address. */
void pmix_relay_start(int listener, uint16_t port);
