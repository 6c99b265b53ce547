#!/usr/bin/env bats
# Sites whose nodes have no names, sleep, or are kept private.

load ../helpers
load ../lib/shapes

setup_file() {
	set_up_laptop
}

# use_bare_addresses [KEY=VALUE...]: no host can look up a node's name.
use_bare_addresses() {
	cover_without /etc/hosts node login node1 node2
	node_lines 'node1 NodeAddr=198.51.100.11' 'node2 NodeAddr=198.51.100.12'
	set_slurm_conf ReturnToService=2 "$@"
}

# A batch job and a step, each on a node of its own.
both_are_entered() {
	start_job --nodelist=node1 "$IN_BUSYBOX"
	assert_prints "198.51.100.11:$(job_port "$job")" resolve "$job"
	lands_in "$job" busybox node1
	background srun as_alice srun --devssh -J step --nodelist=node2 "$IN_BUSYBOX" sleep 3600
	eventually has_printed srun 'is ready'
	lands_in step busybox node2
}

@test "a node is reached by its NodeAddr alone" {
	use_bare_addresses
	both_are_entered
}

@test "so it is where PrivateData hides that address" {
	use_bare_addresses PrivateData=nodes
	both_are_entered
}

@test "a job whose node is powering up is not ready, and --wait sits it out" {
	set_slurm_conf SuspendProgram=/bin/true ResumeProgram=/bin/true SuspendTime=3600 SuspendTimeout=1
	cluster-service stop node1 slurmd
	on login root scontrol update NodeName=node1 State=POWER_DOWN_FORCE
	eventually assert_prints 'idle~' on login root sinfo --noheader --nodes=node1 --format=%t
	job=$(submit --devssh --nodelist=node1 "$IN_BUSYBOX")
	eventually job_is "$job" CONFIGURING
	resolve_fails 4 'its nodes are powering up' "$job"

	background visitor ssh_job -oProxyCommand="ssh login devssh-resolve --connect --wait $job" "$job" cat /etc/devssh-image
	eventually has_printed visitor 'powering up'
	# With -b, slurmd says that its node has just booted. The controller looks every 30 s.
	echo -b >/etc/slurm/slurmd.args
	cluster-service start node1 slurmd
	PATIENCE=90 finish visitor
	assert_status 0
	assert_output busybox
}

@test "PrivateData hides a job from everyone but its owner" {
	set_slurm_conf PrivateData=jobs,nodes
	background srun as_alice srun --devssh -J secret "$IN_BUSYBOX" sleep 3600
	eventually has_printed srun 'is ready'
	lands_in secret busybox
	assert_contains "$(resolve --list)" "$(resolve secret)"
	run -3 as_bob devssh-resolve secret
}
