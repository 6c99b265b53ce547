#!/usr/bin/env bats
# When the job runs out of memory, sessions and strangers go before any task, and the job ends as it
# would have.
# shellcheck disable=SC2016 # the jobs expand these

load ../helpers
load ../lib/cgroups
load ../lib/faults
load ../lib/hold

# Larger than any one process of the sessions, so that the kernel would choose it by size alone.
TRAINING='perl -e '\''$| = 1; vec($kept, 180 << 20, 8) = 1; print "training\n";
	select undef, undef, undef, 0.05 until -e "/home/alice/go"; print "trained\n"'\'
HOG='tail /dev/zero'
NOTICE='devssh: the job is out of memory'

start_training() {
	start_served --mem=300M --wrap "$TRAINING" "$@"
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

@test "the job then completes, in a container too, and what depends on it runs" {
	local container next
	for container in '' "--container-image=$DEBIAN --container-mounts=/home/alice:/home/alice"; do
		rm -f /home/alice/go
		# shellcheck disable=SC2086 # they are two options
		start_training $container
		next=$(submit --dependency="afterok:$job" --wrap true)
		run ! ssh_plain "$job" "$HOG"
		finishes_training
		eventually job_is "$next" COMPLETED
		assert_contains "$(job_record "$job")" 'JobState=COMPLETED ExitCode=0:0'
	done
}

@test "a script that stops at the first error goes on after such a step" {
	job=$(submit --nodelist=node1 --mem=300M --wrap "set -e; srun --devssh $TRAINING; echo saved")
	eventually job_has_printed "$job" training
	eventually job_is_ready "$job"
	run ! ssh_job "$job" "$HOG"
	finishes_training
	eventually job_is "$job" COMPLETED
	job_has_printed "$job" saved
}

@test "a script that recovers from its own step's kill completes, with a session open" {
	start_served --mem=200M --wrap "$UNTIL_GO; srun $HOG || echo recovered"
	open_session
	go
	eventually job_has_printed "$job" recovered
	eventually job_is "$job" COMPLETED
}

@test "a terminal is told too" {
	start_training
	mkfifo "$BATS_TEST_TMPDIR/shell.in"
	background shell ssh_job -tt "$job" <>"$BATS_TEST_TMPDIR/shell.in"
	tell_session shell "unset HISTFILE; $HOG"
	eventually has_printed shell "$NOTICE"
	finishes_training
}

# scores_of NAME: the different ones of those processes.
scores_of() {
	local pid

	for pid in $(pids_of "$1"); do
		cat "/proc/$pid/oom_score_adj" 2>/dev/null || true
	done | sort -u
}

@test "a stranger's connection goes first, and the main server does not" {
	start_served
	background stranger as_bob nc node1 "$(job_port "$job")" <<<SSH-2.0-slow
	eventually has_printed stranger SSH-2.0-OpenSSH
	assert_prints 1000 scores_of 'devssh-conn|sshd.*'
	assert_prints "$(scores_of sleep)" scores_of devsshd
}

@test "after a login the session goes first, and nothing that is in the task's step does" {
	start_served --container-image="$DEBIAN"
	open_session
	assert_prints 1000 scores_of sh
	assert_prints "$(scores_of sleep)" scores_of 'devssh.*|sshd.*|srun'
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
