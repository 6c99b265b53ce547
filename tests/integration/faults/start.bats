#!/usr/bin/env bats
# A job that ends at each moment of the server's start-up.

load ../helpers
load ../lib/faults

cancel_unready() {
	as_alice scancel "$job"
	eventually job_is "$job" CANCELLED
	eventually assert_prints '' processes_of alice
	assert_lacks "$(job_output "$job")" 'is ready'
	assert_lacks "$(job_output "$job")" 'ask the admin'
	run -255 ssh_job "$job" true
	assert_matches "$output" 'CANCELLED|cancelled'
}

@test "scancel before devsshd has left the task" {
	stall "$DEVSSH_LIBEXEC/devsshd"
	# Here it must hang before its work, which is to fork.
	printf '%s\n' '#!/bin/sh' | install /dev/stdin /srv/real-devsshd
	submit_served
	eventually is_stalled
	cancel_unready
}

@test "scancel while the host key is made: the next job removes the draft" {
	forget_host_key
	stall /usr/bin/ssh-keygen
	submit_served
	eventually is_stalled
	cancel_unready
	not test -e "$HOST_KEY"

	go
	start_served
	assert_prints host_key ls -A "${HOST_KEY%/*}"
}

@test "a job whose draft another has removed uses that one's key" {
	forget_host_key
	stall /usr/bin/ssh-keygen
	submit_served
	eventually is_stalled
	line=$(as_alice devssh-resolve --known-hosts)
	assert_prints host_key ls -A "${HOST_KEY%/*}"
	go
	eventually job_is_ready "$job"
	assert_prints "$line" as_alice devssh-resolve --known-hosts
}

@test "scancel while sshd is checked" {
	stall /usr/sbin/sshd
	submit_served
	eventually is_stalled
	cancel_unready
}

@test "scancel in the task prolog, with the port published as starting" {
	printf '%s\n' '#!/bin/sh' "$UNTIL_GO" | install /dev/stdin /srv/prolog
	job=$(submit --nodelist=node1 --wrap 'srun --devssh --task-prolog=/srv/prolog sleep 3600')
	eventually assert_comment_is_starting
	cancel_unready
}

assert_comment_is_starting() {
	assert_contains "$(job_comment "$job")" state=starting
}

@test "scancel while the controller is awaited" {
	stall /usr/sbin/sshd
	submit_served
	eventually is_stalled
	# Only this node loses the controller, so that scancel works.
	on node1 root ip rule add ipproto tcp dport 6817 uidrange "$(id -u alice)-$(id -u alice)" prohibit
	after_test on node1 root ip rule delete ipproto tcp dport 6817 prohibit
	go
	eventually not is_stalled
	pids_of devssh-announce
	cancel_unready
}

@test "a start-up that is killed is named, and the job goes on" {
	stall /usr/sbin/sshd
	submit_served
	eventually is_stalled
	kill -KILL "$(pids_of devssh-announce)"
	eventually job_has_printed "$job" "devssh: the server's start-up was killed by signal 9"
	eventually not pids_of devsshd
	not is_stalled
	task_pid "$job"
}

@test "a task that exits at once keeps its status, and is named to a client" {
	for image in '' "$BUSYBOX"; do
		submit_served ${image:+"--container-image=$image"} --wrap 'exit 3'
		eventually job_is "$job" FAILED
		assert_contains "$(as_alice scontrol show job "$job")" ExitCode=3:0
		assert_lacks "$(job_output "$job")" 'ask the admin'
		run -255 ssh_job "$job" true
		assert_matches "$output" 'FAILED|failed'
	done
}
