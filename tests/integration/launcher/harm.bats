#!/usr/bin/env bats
# Our steps take nothing that the job needs, and leave its record clean.
# shellcheck disable=SC2016 # the jobs expand these

load ../helpers
load ../lib/attach

setup_file() {
	set_up_laptop
}

start_plain_job() {
	job=$(submit "$@")
	eventually task_pid "$job"
}

# count_successes COUNT COMMAND...: runs them one after another.
count_successes() {
	local i count=0

	for ((i = 0; i < $1; i++)); do
		! "${@:2}" &>/dev/null </dev/null || count=$((count + 1))
	done
	echo "$count"
}

@test "the job keeps its last steps, and a refusal spends none" {
	set_slurm_conf MaxStepCount=20
	start_plain_job
	assert_prints 10 count_successes 20 as_alice devssh ps "$job"
	run -1 as_alice devssh ps "$job"
	assert_contains "$output" "job $job has used 10 of the 20 steps that MaxStepCount allows"
	assert_prints 10 steps_spent "$job"

	# A login may go a little further.
	assert_prints "$job" ssh_job "$job" printenv SLURM_JOB_ID
}

@test "the job's own steps count, though they have ended" {
	set_slurm_conf MaxStepCount=8
	start_plain_job --devssh --wrap 'for i in 1 2 3 4 5 6; do srun true; done; exec sleep 3600'
	eventually job_is_ready "$job"
	run -1 as_alice devssh ps "$job"
	assert_contains "$output" 'has used 6 of the 8 steps'
	assert_prints "$job" ssh_job "$job" printenv SLURM_JOB_ID
	assert_prints 6 steps_spent "$job"
}

@test "callers that come at once, from three hosts, leave them too" {
	local host i spent

	set_slurm_conf MaxStepCount=20
	start_plain_job
	for host in login node1 node2; do
		for i in {1..8}; do
			background "$host-$i" on "$host" alice devssh ps "$job" </dev/null
		done
	done
	for i in {login,node1,node2}-{1..8}; do
		PATIENCE=60 finish "$i"
	done
	spent=$(steps_spent "$job")
	((spent >= 10 && spent <= 12)) || fail "they spent $spent steps"
}

@test "the job's own steps do not wait for ours" {
	start_plain_job --nodelist=node1 --ntasks=2 --gres=gpu:2 --mem=300M
	background session ssh_job "$job" 'echo in; exec sleep 3601'
	eventually has_printed session in
	background all as_alice devssh exec --all "$job" -- sh -c 'echo in; exec sleep 3601'
	eventually has_printed all in
	for options in '' --exclusive '--exact --ntasks=2' '--exact --ntasks=1 --cpus-per-task=2'; do
		# shellcheck disable=SC2086 # several options
		as_alice srun --jobid="$job" --immediate=2 --gres=gpu:2 --mem=300M $options true
	done
}

@test "no option of a plugin reaches our steps" {
	start_plain_job
	run --separate-stderr as_alice env PYXIS_CONTAINER_IMAGE=absent SLURM_CONTAINER=/absent \
		SLURM_SPANK__SLURM_SPANK_OPTION_{pyxis,container}_container_image=absent \
		_SLURM_SPANK_OPTION_{pyxis,container}_container_image=absent \
		SLURM_SPANK__SLURM_SPANK_OPTION_devssh_devssh_hold=1h devssh ps "$job"
	assert_status 0
	assert_contains "$output" 'sleep 3600'
	has_clean_record "$job"
}

# srun_of JOB: the pid of the srun of its attach step.
srun_of() {
	pgrep --oldest --full -- "^srun .*--jobid=$1 "
}

@test "an attach step outlives an srun that is killed, crashes, or is told to end" {
	local signal pid

	for signal in KILL SEGV TERM; do
		start_plain_job
		pid=$(ssh_job "$job" 'nohup tail -f /dev/null >/dev/null 2>&1 & echo $!')
		kill "-$signal" "$(srun_of "$job")"
		eventually not srun_of "$job"
		ssh_job "$job" kill "$pid"
		eventually assert_prints "$job.0" attach_steps "$job"
		cancel_all_jobs
		has_clean_record "$job"
	done
}

@test "a step whose caller is killed ends by itself, with a clean record" {
	start_plain_job
	background all as_alice devssh exec --all "$job" -- sh -c 'while echo in; do :; done'
	eventually has_printed all in
	kill -KILL "$(pgrep --oldest --full '^devssh exec --all')"
	eventually not srun_of "$job"
	eventually assert_prints batch as_alice squeue --noheader --steps --jobs="$job" --format=%j
	has_clean_record "$job"
}

@test "a step that a user's program has given one of our names is the job's" {
	install --owner=alice /dev/stdin /home/alice/devssh-node <<<$'#!/bin/sh\nexec sleep 3600'
	start_plain_job --wrap 'srun ./devssh-node'
	assert_prints '0: 0' as_alice devssh exec --all "$job" -- printenv SLURM_STEP_ID
}
