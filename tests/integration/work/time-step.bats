#!/usr/bin/env bats
# A step's own time limit. Slurm's least is a minute, so one test waits for several steps at once.

load ../helpers
load ../lib/keyboard

export BATS_TEST_TIMEOUT=200

setup_file() {
	set_up_laptop
}

# start_limited JOB_MINUTES SRUN_OPTION...: a script that outlasts its one step.
start_limited() {
	start_job --time="$1" --wrap "srun ${*:2} sh -c 'echo begun; exec sleep 3600'; sleep 3600"
	eventually job_has_printed "$job" begun
}

greeting() {
	ssh_job -tt "$1" <<<exit
}

@test "a greeting gives the nearer of the job's limit and the step's" {
	start_limited 60 --time=20 --container-image="$BUSYBOX"
	assert_contains "$(greeting "$job")" "devssh: 20 minutes left until the step's time limit"
	assert_contains "$(greeting "$job.host")" 'devssh: 1 hour 0 minutes left'
	on login root scontrol update "JobId=$job" TimeLimit=5
	assert_contains "$(greeting "$job")" "devssh: 5 minutes left until the job's time limit"
}

@test "sessions are warned of a step's limit, and told that it has ended them" {
	local -A jobs
	start_limited 60 --time=2 --container-image="$BUSYBOX"
	jobs[warned]=$job
	with_keyboard ssh_job -tt "$job"
	start_limited 60 --time=1 --container-image="$BUSYBOX"
	jobs[beside]=$job
	background beside ssh_job "$job" sleep 3600
	# This limit is cut after the login.
	start_limited 60 --time=30 --devssh
	eventually assert_prints 2 grep -c 'is ready' "/home/alice/slurm-$job.out"
	jobs[own]=$job
	background own ssh_job "$job" 'echo landed; sleep 3600'
	eventually has_printed own landed
	on login root scontrol update "StepId=$job.0" TimeLimit=1

	PATIENCE=90 eventually has_printed terminal \
		"step 0 of job ${jobs[warned]} reaches its time limit in 1 minute"
	for name in beside own; do
		PATIENCE=90 finish "$name"
		assert_contains "$stderr" \
			"step 0 of job ${jobs[$name]} has ended, and this session with it: it reached its time limit"
	done
}
