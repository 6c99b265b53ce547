#!/usr/bin/env bats
# Idle and hold count only time in which the job runs, and idle knows of every login to the job.

load ../helpers
load ../lib/attach
load ../lib/hold
load ../lib/resolve

IDLE=--devssh-idle=10s

setup_file() {
	set_up_laptop
}

# Returns once a job that starts now, and that nobody visits, has been ended.
outwait_idle_time() {
	eventually job_is "$(submit "$IDLE")" CANCELLED
}

# comment_matches JOB REGEX
comment_matches() {
	assert_matches "$(job_comment "$1")" "$2"
}

# stay_in NAME JOB [RESOLVER_OPTION]: until ~/leave is there.
stay_in() {
	background "$1" ssh_with "${3-} $2" 'echo landed; until [ -e leave ]; do sleep 0.1; done'
	eventually has_printed "$1" landed
}

@test "a login counts in an inner step, on another node, and behind an overwritten comment" {
	local -A jobs
	after_test rm -f /home/alice/leave
	jobs[inner]=$(submit "$IDLE" --wrap 'srun --devssh sleep 3600')
	eventually comment_matches "${jobs[inner]}" step=0,
	stay_in inner "${jobs[inner]}"
	set_comment "${jobs[inner]}" epoch-3

	start_job "$IDLE" --nodes=2
	jobs[far]=$job
	stay_in far "$job" --node=node2

	outwait_idle_time
	for job in "${jobs[@]}"; do
		job_is "$job" RUNNING
	done
	touch /home/alice/leave
	for job in "${jobs[@]}"; do
		PATIENCE=60 eventually job_is "$job" CANCELLED
	done
}

@test "the last login to a step that has ended is left in the tag" {
	start_job --devssh-idle=1h --wrap 'srun --devssh sleep 3600; exec tail -f /dev/null'
	eventually comment_matches "$job" step=0,
	ssh_job "$job" true
	kill "$(task_pid "$job")"
	eventually comment_matches "$job" 'step=batch,.*seen=[1-9][0-9]{9}'
}

@test "suspended time counts for neither an idle job nor a held one" {
	local idle
	idle=$(submit "$IDLE")
	eventually job_is_ready "$idle"
	on login root scontrol suspend "$idle"
	submit_step --devssh-hold=10s false
	eventually job_has_printed "$job" "$HOLDING"
	on login root scontrol suspend "$job"
	outwait_idle_time
	on login root scontrol resume "$idle,$job"
	eventually ssh_job "$idle" true
	eventually ssh_job "$job" true
	ends_with "$job" FAILED 1:0
	eventually job_is "$idle" CANCELLED
}
