/* Leading a held task's PMIx client to pmix_relay.h, before the task begins. */
#pragma once

/* The trial's part; see common/proto/hold.h. It says so on stderr if a crash cannot be held. */
void pmix_port_divert(void);
