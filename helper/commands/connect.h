/* The commands for a ProxyCommand. */
#pragma once

#include "invocation.h"

/* --connect: joins stdin and stdout to the job's server. */
enum status connect_run(struct invocation *call, struct error *err);

/* These print NODE:PORT, and NODE PORT. */
enum status connect_print_endpoint(struct invocation *call, struct error *err);
enum status connect_print_nc(struct invocation *call, struct error *err);
