#!/usr/bin/env bats
# Which tags in a job's comment devssh-resolve believes, and how long it waits for one.
# shellcheck disable=SC2154 # the helpers set `job`

load ../helpers
load ../lib/resolve

# Starts `resolve JOB` as the background command "waiter", and returns once it is seen to wait.
start_waiting_for() {
	local before

	before=$(job_lookups)
	background waiter resolve "$1"
	eventually has_had_lookups $((before + 2))
}

# The controller is asked only once, so there was no wait.
has_no_server_at_once() {
	local before

	before=$(job_lookups)
	resolve_fails 1 "job $1 is running but has no devssh server; use --connect" "$1" &&
		assert_equal "$(job_lookups)" "$((before + 1))"
}

@test "the tag is read amid the user's text, and unknown keys are skipped" {
	start_plain_job
	set_comment "$job" "before devssh=node1:4000,job=$job,new=1,restart=0,step=batch after"
	assert_prints node1:4000 resolve "$job"
}

@test "a job that has long had no server is not waited for, whatever stale tag it holds" {
	start_plain_job
	eventually has_no_server_at_once "$job"
	for word in "node1:4000" "node1:4000,job=$((job + 1)),restart=0,step=batch" \
		"node1:4000,job=$job,restart=1,step=batch" "node2:4000,job=$job,restart=0,step=batch" \
		"node1:0,job=$job,restart=0,step=batch"; do
		set_comment "$job" "devssh=$word"
		has_no_server_at_once "$job"
	done
}

@test "a numbered step's tag lasts as long as the step" {
	start_plain_job
	background step as_alice srun --jobid="$job" --overlap sh -c 'echo begun; exec sleep 3600'
	eventually has_printed step begun
	publish "$job" node1:4000 ,step=0
	assert_prints node1:4000 resolve "$job"
	as_alice scancel "$job.0"
	finish step
	resolve_fails 1 'no devssh server any more, as step 0 has ended' "$job"
}

@test "a new job's server is waited for" {
	start_plain_job
	start_waiting_for "$job"
	publish "$job" node1:4000
	finish waiter
	assert_status 0
	assert_output node1:4000
}

@test "a container that is being made is waited for, but not for ever" {
	start_plain_job
	publish "$job" node1:4000 ,state=starting
	resolve_fails 4 "job $job is starting: its container is still being made on node1" "$job"
	start_waiting_for "$job"
	as_alice scancel "$job"
	finish waiter
	assert_complaint 3 "job $job has ended"
}

@test "a job in its prolog is starting" {
	printf '%s\n' '#!/bin/sh' 'while [ -e /etc/slurm/hold ]; do /bin/sleep 0.1; done' >/etc/slurm/prolog
	chmod +x /etc/slurm/prolog
	touch /etc/slurm/hold
	set_slurm_conf Prolog=/etc/slurm/prolog PrologFlags=Alloc
	start_plain_job --devssh
	resolve_fails 4 "job $job is starting: its prolog is still running" "$job"
	rm /etc/slurm/hold
	eventually job_is_ready "$job"
	assert_prints "$(job_endpoint "$job")" resolve "$job"
}

@test "the node is NodeAddr if that resolves, else its name, else the tag's address" {
	start_plain_job
	after_test cluster-service reset
	publish "$job" node1:4000 ,addr=198.51.100.11
	on login root scontrol update NodeName=node1 NodeAddr=198.51.100.11
	assert_prints 198.51.100.11:4000 resolve "$job"
	on login root scontrol update NodeName=node1 NodeAddr=nowhere.invalid
	assert_prints node1:4000 resolve "$job"

	grep -v node1 /etc/hosts >/etc/slurm/hosts
	on login root mount --bind /etc/slurm/hosts /etc/hosts
	after_test on login root umount /etc/hosts
	assert_prints 198.51.100.11:4000 resolve "$job"
	publish "$job" node1:4000
	resolve_fails 1 'knows no address for node node1' "$job"
}

@test "a tag whose step has ended gives way to its earlier server, if that one's step runs" {
	start_plain_job
	set_comment "$job" "devssh=node1:4000,job=$job,restart=0,step=5,earlier=batch@node1:4001"
	assert_prints node1:4001 resolve "$job"
	assert_contains "$(resolve --list)" node1:4001
	set_comment "$job" "devssh=node1:4000,job=$job,restart=0,step=5,earlier=4@node1:4001"
	assert_lacks "$(resolve --list)" node1:400
}
