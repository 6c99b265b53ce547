#!/usr/bin/env bats
# MUNGE and Slurm's daemons stop, before the server has published its port and after.

load ../helpers
load ../lib/faults

# Slurm has started the job, and the server has yet to call anyone.
submit_stalled() {
	stall /usr/sbin/sshd
	submit_served
	eventually is_stalled
}

publishes_after_outage() {
	# libslurm tries for this long before it reports a failure.
	set_slurm_conf MessageTimeout=2
	submit_stalled
	cluster-service stop "$1" "$2"
	go
	PATIENCE=60 eventually job_has_printed "$job" 'devssh: cannot publish the port yet'
	assert_matches "$(job_output "$job")" "$3"
	assert_lacks "$(job_output "$job")" 'is ready'

	cluster-service start "$1" "$2"
	PATIENCE=60 eventually job_is_ready "$job"
	eventually job_has_printed "$job" 'is ready'
	assert_prints 1 grep -c 'cannot publish' <(job_output "$job")
}

@test "the port is published once the controller is back" {
	publishes_after_outage login slurmctld 'Unable to contact slurm controller'
}

@test "the port is published once the node's munged is back" {
	publishes_after_outage node1 munged '[Aa]uthentication|[Mm]unge|MUNGE'
}

@test "a session, and the nc route, outlast the controller" {
	start_served
	endpoint=$(job_endpoint "$job")
	open_session
	cluster-service stop login slurmctld
	session_answers
	ssh_job "-oProxyCommand=ssh -W $endpoint login" "$job" true

	cluster-service start login slurmctld
	session_answers
	ssh_job "$NO_KEY" "$job" true
}

@test "without the node's munged a session lasts, and a login needs a key" {
	start_served
	open_session
	cluster-service stop node1 munged
	session_answers
	ssh_job "$job" true
	assert_denied ssh_job "$NO_KEY" "$job" true
	assert_matches "$output" 'devssh[^:]*: .*MUNGE'

	cluster-service start node1 munged
	ssh_job "$NO_KEY" "$job" true
}

@test "while the node's munged hangs, a key still gets in" {
	start_served
	hang_service node1 munged
	ssh_job "$job" true
	assert_denied ssh_job "$NO_KEY" "$job" true
	assert_contains "$output" "MUNGE does not answer on the job's node"
	eventually not pids_of devssh-munge

	kill -CONT "$(cluster-service pid node1 munged)"
	ssh_job "$NO_KEY" "$job" true
}

@test "under require_munge=yes, a stopped munged is named to the client" {
	set_settings require_munge=yes
	start_served
	cluster-service stop node1 munged
	run -255 ssh_job "$job" true
	assert_matches "$output" '(MUNGE|munge).*require_munge=yes'
	cluster-service start node1 munged
}

@test "the server and its sessions outlast slurmd" {
	start_served --container-image="$BUSYBOX"
	open_session
	cluster-service stop node1 slurmd
	assert_prints busybox ssh_job "$job" cat /etc/devssh-image
	cluster-service start node1 slurmd
	session_answers
	assert_prints busybox ssh_job "$job" cat /etc/devssh-image
}

@test "a task that ends during an outage does not wait for the controller" {
	start_served --wrap "$UNTIL_GO"
	open_session
	cluster-service stop login slurmctld
	go
	session_ends_with 'devssh.*ended'
	eventually assert_prints '' processes_of alice
	cluster-service start login slurmctld
}
