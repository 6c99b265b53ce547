#!/usr/bin/env bats
# --devssh-hold never keeps a job that should end. The clean-up checks that no node is drained.

load ../helpers
load ../lib/hold

setup_file() {
	set_up_laptop
}

# Sets `running`, and `held`, to which someone is connected. Slurm's SIGKILL comes after the test's
# time is up, so it cannot be what ends them.
start_running_and_held() {
	set_slurm_conf KillWait=300
	running=$(submit --devssh-hold=1h --container-image="$BUSYBOX")
	start_held --devssh-hold=1h
	held=$job
	eventually task_pid "$running"
	background session ssh_job "$held" 'echo connected; sleep 3600'
	eventually has_printed session connected
}

both_end_as() {
	PATIENCE=60 eventually job_is "$running" "$1"
	PATIENCE=60 eventually job_is "$held" "$1"
	finish session
	assert_lacks "$(job_output "$running")" "$HOLDING"
	eventually not pgrep --uid alice '^devssh'
}

@test "scancel ends the run and the hold" {
	start_running_and_held
	as_alice scancel "$running" "$held"
	both_end_as CANCELLED
}

@test "the time limit ends the run and the hold" {
	start_running_and_held
	on login root scontrol update "JobId=$running,$held" TimeLimit=1
	on login root scontrol update "JobId=$running,$held" EndTime=now+1
	both_end_as TIMEOUT
}

@test "slurmstepd answers during the hold, and other steps run" {
	start_held --devssh-hold=1h
	assert_matches "$(on "$(job_node "$job")" root scontrol listpids "$job.0")" "[0-9]+ +$job +0 +0"
	assert_prints beside as_alice srun --jobid="$job" --overlap echo beside
}

@test "the hold ends when devsshd is killed" {
	start_held --devssh-hold=1h
	kill -KILL "$(server_pid)"
	ends_with "$job" FAILED 3:0
}

@test "a run outlives a killed devsshd, and is then not held" {
	local task

	start_job --devssh-hold=1h --wrap 'sleep 3600; exit 4'
	eventually task_pid "$job"
	task=$(task_pid "$job")
	kill -KILL "$(server_pid)"
	kill "$task"
	ends_with "$job" FAILED 4:0
}

@test "without devssh-hold the job runs, and says so" {
	preserve "$DEVSSH_LIBEXEC/devssh-hold"
	rm "$DEVSSH_LIBEXEC/devssh-hold"
	goes_on_without_server 'devssh-hold is missing' --devssh-hold=1h
}

@test "with a damaged devssh-hold the job runs, and says so" {
	preserve "$DEVSSH_LIBEXEC/devssh-hold"
	echo damaged >"$DEVSSH_LIBEXEC/devssh-hold"
	goes_on_without_server 'devssh-hold' --devssh-hold=1h
}

@test "without devsshd a failed run is not held" {
	preserve "$DEVSSH_LIBEXEC/devsshd"
	rm "$DEVSSH_LIBEXEC/devsshd"
	job=$(submit --devssh-hold=1h --wrap 'exit 4')
	ends_with "$job" FAILED 4:0
}
