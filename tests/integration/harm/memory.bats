#!/usr/bin/env bats
# When the job runs out of memory, connections and sessions go before any task.
# shellcheck disable=SC2016 # the jobs expand these

load ../helpers
load ../lib/faults
load ../lib/hold

# Larger than any one process of the sessions, so that the kernel would choose it by size alone.
TRAINING='perl -e '\''$| = 1; vec($kept, 180 << 20, 8) = 1; print "training\n";
	select undef, undef, undef, 0.05 until -e "/home/alice/go"; print "trained\n"'\'
HOG='tail /dev/zero'
NOTICE='devssh: the job is out of memory'

start_training() {
	start_served --mem=300M --wrap "$TRAINING"
	eventually job_has_printed "$job" training
}

finishes_training() {
	go
	eventually job_has_printed "$job" trained
}

@test "a command that takes too much is killed and told why, and the user can come back" {
	start_training
	run ! ssh_job "$job" "$HOG"
	assert_contains "$output" "$NOTICE"
	ssh_job "$job" true
	finishes_training
}

@test "a terminal is told too" {
	start_training
	mkfifo "$BATS_TEST_TMPDIR/shell.in"
	background shell ssh_job -tt "$job" <>"$BATS_TEST_TMPDIR/shell.in"
	tell_session shell "unset HISTFILE; $HOG"
	eventually has_printed shell "$NOTICE"
	finishes_training
}

@test "all that a connection starts goes first, a stranger's too, and the main server does not" {
	start_served
	open_session
	background stranger as_bob nc node1 "$(job_port "$job")" <<<SSH-2.0-slow
	eventually has_printed stranger SSH-2.0-OpenSSH
	for pid in $(pids_of 'devssh-conn|sshd.*|sh'); do
		[[ ! -e /proc/$pid ]] || cat "/proc/$pid/oom_score_adj"
	done | sort -u >"$BATS_TEST_TMPDIR/scores"
	assert_prints 1000 cat "$BATS_TEST_TMPDIR/scores"
	assert_prints "$(<"/proc/$(task_pid "$job")/oom_score_adj")" \
		cat "/proc/$(pids_of devsshd)/oom_score_adj"
}

@test "a task that runs out of memory is held" {
	submit_step --mem=64M --devssh-hold=1h --container-image="$BUSYBOX" sh -c 'exec tail /dev/zero'
	eventually is_held "$job" 137
	assert_prints busybox ssh_job "$job" cat /etc/devssh-image
}

@test "a session in an attach step leaves the job's record clean" {
	job=$(submit --nodelist=node1 --mem=300M --wrap "$TRAINING")
	eventually job_has_printed "$job" training
	run ! ssh_job "$job" "$HOG"
	assert_contains "$output" "$NOTICE"
	finishes_training
	eventually job_is "$job" COMPLETED
}
