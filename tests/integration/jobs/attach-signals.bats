#!/usr/bin/env bats
# What happens to the job neither ends an attach step early nor shows in the job's record.
# shellcheck disable=SC2154 # the helpers set `job`

load ../helpers
load ../lib/attach
load ../lib/resolve

setup_file() {
	set_up_laptop
}

# log_in_through_both_steps [SBATCH_OPTION...]
# A session that takes both kinds of step. It ends once ~/leave exists, and the job once ~/end does.
log_in_through_both_steps() {
	after_test rm -f /home/alice/{leave,end}
	block_ports node1 reject
	start_plain_job --wrap 'until [ -e end ]; do sleep 0.1; done' "$@"
	background session ssh_job "$job" \
		"trap '' {1..64}; echo in; until [ -e leave ]; do sleep 0.1; done 2>/dev/null; echo out"
	eventually has_printed session in
}

# survives SIGNAL...
survives() {
	local signal

	log_in_through_both_steps
	for signal; do
		as_alice scancel --signal="$signal" "$job"
	done
	ssh_job "$job" touch leave
	finish session
	assert_status 0
	assert_contains "$output" out
	assert_prints "$job.0"$'\n'"$job.1" attach_steps "$job"
	has_clean_record "$job"
}

@test "the usual signals for a job's program end neither step" {
	survives USR1 USR2 HUP INT QUIT
}

@test "no other signal ends the task of either step" {
	local task signal tasks
	log_in_through_both_steps
	tasks=$(pgrep --uid alice --full '^[^ ]*devssh-node (serve|tunnel) ')
	# Each step's task and its child, and the channel's process.
	assert_equal "$(wc -l <<<"$tasks")" 5
	for task in $tasks; do
		for signal in {1..8} {10..14} {16..18} {20..31} {34..64}; do
			kill "-$signal" "$task"
		done
	done
	ssh_job "$job" touch leave
	finish session
	assert_status 0
	assert_prints "$job.0"$'\n'"$job.1" attach_steps "$job"
}

@test "a job that ends under them keeps its record" {
	log_in_through_both_steps
	touch /home/alice/end
	eventually job_is "$job" COMPLETED
	eventually assert_prints '' kept_for "$job"
	has_clean_record "$job"
}

@test "a job that is cancelled under them keeps its record" {
	log_in_through_both_steps
	as_alice scancel "$job"
	eventually job_is "$job" CANCELLED
	eventually assert_prints '' kept_for "$job"
	has_clean_record "$job"
}

# outlasts_term COMMAND...: that ends $job, whose program ignores TERM until KillWait is over.
outlasts_term() {
	log_in_through_both_steps --requeue --wrap 'trap "" TERM; sleep 3600'
	eval "$*"
	PATIENCE=60 eventually not task_pid "$job"
	eventually assert_prints '' attach_steps "$job"
	eventually not job_is "$job" COMPLETING
	has_clean_record "$job"
}

# shellcheck disable=SC2016 # outlasts_term expands these
@test "so does a cancelled one whose program ignores TERM" {
	outlasts_term 'as_alice scancel "$job"'
}

# shellcheck disable=SC2016
@test "and a requeued one" {
	outlasts_term 'as_alice scontrol requeuehold "$job"'
}

# shellcheck disable=SC2016
@test "and one that runs out of time" {
	outlasts_term 'on login root scontrol update job "$job" EndTime=now+1'
}

@test "TERM ends them, and leaves the record alone" {
	log_in_through_both_steps
	as_alice scancel --signal=TERM "$job"
	eventually assert_prints '' attach_steps "$job"
	has_clean_record "$job"
}
