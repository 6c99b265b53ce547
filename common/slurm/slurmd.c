#include "slurmd.h"

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <string.h>

#include "common/util/memory.h"

/* libslurm exports these, but its headers do not declare them. */
extern slurm_conf_t slurm_conf;
int slurm_conf_get_addr(const char *node, slurm_addr_t *address, uint16_t flags);
void slurm_set_addr(slurm_addr_t *address, uint16_t port, const char *host);
uint16_t slurm_get_port(slurm_addr_t *address);

uint32_t slurmd_kill_wait_seconds(void)
{
	return slurm_conf.kill_wait;
}

bool slurmd_answers(const struct running_step *step, const char *node)
{
	slurm_step_id_t id = { .job_id = step->job, .step_id = step->id, .step_het_comp = NO_VAL };
	AUTO_FREE char *name = memory_format("%s", node);
	job_step_pids_response_msg_t *answer = NULL;
	const int result = slurm_job_step_get_pids(&id, name, &answer);

	slurm_job_step_pids_response_msg_free(answer);
	return result != SLURM_COMMUNICATIONS_CONNECTION_ERROR &&
	       result != SLURM_PROTOCOL_SOCKET_IMPL_TIMEOUT;
}

bool slurmd_is_dialled_at(const char *node, const char *address)
{
	slurm_addr_t dialled = { 0 };
	slurm_addr_t current = { 0 };

	if (slurm_conf_get_addr(node, &dialled, 0) != SLURM_SUCCESS)
		return false;
	slurm_set_addr(&current, slurm_get_port(&dialled), address);
	return memcmp(&dialled, &current, sizeof(current)) == 0;
}
