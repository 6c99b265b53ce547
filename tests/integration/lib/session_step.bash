# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the tests
# The step in which sessions run.

# A command that prints the id of the step that it runs in, by its cgroup.
PRINT_STEP='sed -En "s|.*/step_([^/]+).*|\1|p" /proc/self/cgroup | sort -u'
NO_OWN_STEP='sessions have no step of their own'

# session_steps JOB: the ids of those that run, without the job's.
session_steps() {
	on login root squeue --noheader --steps --jobs="$1" --format='%j %i' |
		sed -n 's/^devssh-session [0-9]*\.//p'
}

# in_own_step SSH_COMMAND...: it runs commands in the one step that $job has for sessions.
in_own_step() {
	local step

	step=$("$@" "$PRINT_STEP") || return
	assert_matches "$step" '^[0-9]+$' && assert_prints "$step" session_steps "$job"
}

# job_record JOB: its state and its two exit codes, on one line.
job_record() {
	on login root scontrol --details show job "$1" | grep -oE '\b(JobState|(Derived)?ExitCode)=\S+' |
		paste -sd' '
}
