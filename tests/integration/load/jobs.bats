#!/usr/bin/env bats
# Many jobs on one node, and what a job asks of the controller.

load ../helpers
load ../lib/load
load ../lib/resolve

export BATS_TEST_TIMEOUT=300

# The job id and port of each server that is ready.
servers() {
	on login root squeue --noheader --format='%A %k' |
		sed -En '/state=starting/d; s/^([0-9]+) devssh=node1:([0-9]+),job=\1,.*/\1 \2/p'
}

server_count() {
	servers | wc -l
}

# rpcs_to_start NODES TASKS [SRUN_OPTION...]: starts a job of one such step. Sets `rpcs` to the
# requests that the controller had meanwhile, from anyone, and `updates` to those that changed a job.
rpcs_to_start() {
	rpcs=$(requests 'REQUEST_\w+') updates=$(requests REQUEST_UPDATE_JOB)
	job=$(submit --nodes="$1" --ntasks="$2" --overcommit --wrap "srun ${*:3} sleep 3600")
	# None of these asks the controller.
	eventually assert_prints "$2" pgrep --count --uid alice --exact sleep
	[[ $* != *--devssh* ]] || eventually job_has_printed "$job" 'is ready'
	eventually not pgrep --exact devssh-announce
	rpcs=$(($(requests 'REQUEST_\w+') - rpcs)) updates=$(($(requests REQUEST_UPDATE_JOB) - updates))
}

# costs_three_rpcs NODES TASKS
costs_three_rpcs() {
	local bare

	rpcs_to_start "$@"
	bare=$rpcs
	cancel_all_jobs
	rpcs_to_start "$@" --devssh
	figure "$2 tasks on $1 nodes: $((rpcs - bare)) more RPCs than without --devssh, $updates of them updates"
	# A task that takes over a second to start is published twice.
	assert_matches "$updates" '^[12]$'
	assert_below $((rpcs - bare)) $((3 * updates + 1))

	# Withdrawing the tag is one update, if Slurm leaves the time for it.
	updates=$(requests REQUEST_UPDATE_JOB)
	cancel_all_jobs
	assert_below $(($(requests REQUEST_UPDATE_JOB) - updates)) 2
}

@test "100 jobs on one node get 100 ports, from a range of just 100" {
	set_settings ports=20000-20099
	submit --devssh --nodelist=node1 --array=1-100
	PATIENCE=200 eventually assert_prints 100 server_count
	assert_equal "$(servers | cut -d' ' -f2 | sort)" "$(seq 20000 20099)"

	# The hello names the job, so only that job's server gets as far as sshd.
	run -0 as_alice xargs --replace sh -c 'echo SSH-2.0-test | devssh-resolve --connect {} | head -n 1' \
		< <(servers | cut -d' ' -f1)
	assert_prints 100 grep -c ^SSH-2.0-OpenSSH <<<"$output"
}

@test "a server costs the controller three RPCs, for one task or for 64 on two nodes" {
	costs_three_rpcs 1 1
	costs_three_rpcs 2 64
}

@test "a job without --devssh costs the controller just what it does with no plugin" {
	rpcs_to_start 2 4
	with_plugin=$rpcs
	cancel_all_jobs
	set_plugstack "required $CONTAINER_PLUGIN"
	rpcs_to_start 2 4
	assert_equal "$with_plugin" "$rpcs"
}
