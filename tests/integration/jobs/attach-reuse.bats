#!/usr/bin/env bats
# How long an attach step lasts, and who shares it.
# shellcheck disable=SC2154 # the helpers set `job`

load ../helpers
load ../lib/attach
load ../lib/resolve

setup_file() {
	set_up_laptop
}

daemon_socket() {
	echo "devssh-attach/$(id -u alice)/lab/$job/0/node1"
}

@test "connections share one step, which ends by itself unless something was left running" {
	start_plain_job
	local busy=$job
	ssh_job "$busy" 'nohup tail -f /dev/null >/dev/null 2>&1 &'

	start_plain_job
	race 4
	ssh_job "$job" true
	assert_prints "$job.0" attach_steps "$job"
	assert_prints 1 steps_spent "$job"
	assert_contains "$(kept_for "$job")" srun

	PATIENCE=45 eventually assert_prints '' attach_steps "$job"
	eventually assert_prints '' kept_for "$job"
	assert_prints "$busy.0" attach_steps "$busy"
	assert_prints "$job" ssh_job "$job" printenv SLURM_JOB_ID
}

@test "the attach daemon answers its owner alone, and ends with the job" {
	start_plain_job
	ssh_job "$job" true
	local ask=(socat -u "ABSTRACT-CONNECT:$(daemon_socket),type=5" -)
	assert_contains "$(as_alice "${ask[@]}" | tr -d '\0')" devssh=node1:
	assert_prints '' as_bob "${ask[@]}"
	as_alice scancel "$job"
	eventually assert_prints '' kept_for "$job"
}

@test "a stranger who has the attach daemon's name costs only the reuse" {
	start_plain_job
	background squatter as_bob socat "ABSTRACT-LISTEN:$(daemon_socket),type=5,fork" EXEC:cat
	eventually on login root grep -qF "@$(daemon_socket)" /proc/net/unix
	assert_prints "$job" ssh_job "$job" printenv SLURM_JOB_ID
	assert_prints "$job" ssh_job "$job" printenv SLURM_JOB_ID
}

@test "a server with leftovers outlives the login node's processes, and is found again" {
	local signal pid

	for signal in KILL TERM; do
		start_plain_job
		pid=$(ssh_job "$job" 'nohup tail -f /dev/null >/dev/null 2>&1 & echo $!')
		end_kept "$job" "$signal"
		assert_prints "$job" ssh_job "$job" printenv SLURM_JOB_ID
		eventually assert_prints "$job.0" attach_steps "$job"
		ssh_job "$job" kill "$pid"
		as_alice scancel "$job"
		eventually job_is "$job" CANCELLED
		has_clean_record "$job"
	done
}
