#!/usr/bin/env bats
# The real pam_slurm_adopt guards the nodes' port 22. It and devssh leave each other alone.

load ../helpers
load ../lib/cgroups
load ../lib/shapes

setup_file() {
	local node stack

	set_up_laptop
	set_slurm_conf PrologFlags=contain
	keep_slurm_files
	stack=$(shared_directory)/sshd
	cat /etc/pam.d/sshd - <<<'account required pam_slurm_adopt.so' >"$stack"
	for node in node1 node2; do
		on "$node" root mount --bind "$stack" /etc/pam.d/sshd
	done
}

# ssh_node USER NODE COMMAND...: to its port 22.
ssh_node() {
	on laptop "$1" ssh -oBatchMode=yes -J login "${@:2}"
}

# is_turned_away USER NODE
is_turned_away() {
	run -255 ssh_node "$1" "$2" true
	assert_contains "$output" 'Access denied by pam_slurm_adopt: you have no active jobs on this node'
}

# stay NAME SSH_COMMAND...: a session that lasts. Sets `pid` to that of its program.
stay() {
	background "$1" "${@:2}" "exec tail -f /dev/null /$1"
	eventually pids_on node1 --full "^tail -f /dev/null /$1"
	pid=$(pids_on node1 --full "^tail -f /dev/null /$1")
}

# guards_port_22 SBATCH_OPTION...: all that the module does, in the life of one such job.
guards_port_22() {
	is_turned_away alice node1
	job=$(submit --nodelist=node1 "$IN_BUSYBOX" "$@")
	eventually task_pid "$job"
	[[ $* != *--devssh* ]] || eventually job_is_ready "$job"

	is_turned_away bob node1
	is_turned_away alice node2
	stay adopted ssh_node alice node1
	assert_prints "$job.extern" step_of "$pid"
	assert_prints 'on the host' ssh_node alice node1 'cat /etc/devssh-image || echo on the host'

	as_alice scancel "$job"
	finish adopted
	eventually job_is "$job" CANCELLED
	eventually not pids_on node1
	is_turned_away alice node1
}

@test "without devssh in the plugstack, the module admits, adopts and refuses" {
	set_plugstack "required $CONTAINER_PLUGIN"
	guards_port_22
}

@test "it does the same with devssh in the plugstack" {
	guards_port_22
}

@test "it does the same for a job that has a server" {
	guards_port_22 --devssh
}

@test "a devssh session stays in devssh's step, beside an adopted one" {
	start_job --nodelist=node1 "$IN_BUSYBOX"
	stay adopted ssh_node alice node1
	assert_prints "$job.extern" step_of "$pid"
	for route in ssh_job ssh_plain; do
		assert_prints busybox "$route" "$job" cat /etc/devssh-image
		stay "$route" "$route" "$job"
		assert_prints "$job.0" step_of "$pid"
	done
}

@test "a session goes to the job that it names, though the module would pick the newest" {
	start_job --nodelist=node1 "$IN_BUSYBOX"
	older=$job
	start_job --nodelist=node1
	stay older ssh_job "$older"
	assert_prints "$older.0" step_of "$pid"
}

@test "an attach step finds the container, past the extern step and what it has adopted" {
	job=$(submit --nodelist=node1 "$IN_BUSYBOX")
	eventually task_pid "$job"
	stay adopted ssh_node alice node1
	lands_in "$job" busybox node1
}

@test "devssh works with port 22 closed" {
	cluster-service stop node1 sshd
	start_job --nodelist=node1 "$IN_BUSYBOX"
	run -255 ssh_node alice node1 true
	assert_contains "$output" 'Connection refused'
	lands_in "$job" busybox node1
	assert_prints busybox ssh_plain "$job" cat /etc/devssh-image

	job=$(submit --nodelist=node1 "$IN_BUSYBOX")
	eventually task_pid "$job"
	lands_in "$job" busybox node1
}
