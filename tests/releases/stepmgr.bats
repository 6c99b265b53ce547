#!/usr/bin/env bats
# A cluster whose nodes keep their jobs' steps, so that the controller does not list them.

load ../integration/helpers
load ../integration/lib/resolve

setup_file() {
	set_up_laptop
}

lists() {
	assert_contains "$(resolve --list)" "$(job_endpoint "$1")"
}

@test "--list has the endpoint of each step's server, and each lets its owner in" {
	local jobs=() job

	set_slurm_conf SlurmctldParameters=enable_stepmgr PrologFlags=Contain
	for node in node1 node2; do
		jobs+=("$(submit --nodelist="$node" --wrap "srun --devssh --container-image=$BUSYBOX sleep 3600")")
	done
	for job in "${jobs[@]}"; do
		eventually job_is_ready "$job"
	done
	for job in "${jobs[@]}"; do
		lists "$job"
		assert_prints busybox ssh_job "$job" cat /etc/devssh-image
	done
}
