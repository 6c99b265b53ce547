# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with the tests
# Where processes are: by cgroup (v1 or v2), by step and by host.

# cgroup_of PID CONTROLLER: the directory.
cgroup_of() {
	if [[ -e /sys/fs/cgroup/cgroup.controllers ]]; then
		sed -n 's|^0::|/sys/fs/cgroup|p' "/proc/$1/cgroup"
	else
		sed -En "s|^[0-9]+:([^:]*,)?$2(,[^:]*)?:|/sys/fs/cgroup/$2|p" "/proc/$1/cgroup"
	fi
}

# step_of PID: as JOB.STEP, by the cgroup that Slurm tracks it with.
step_of() {
	cgroup_of "$1" freezer | sed -En 's|.*/job_([0-9]+)/step_([^/]+).*|\1.\2|p'
}

# pids_on NODE [PGREP_ARGUMENT...]: alice's live processes there, whatever their parent or cgroup.
pids_on() {
	pgrep --ns "$(<"/srv/cluster/$1/pid")" --nslist net --uid alice --runstates D,R,S,T,t "${@:2}"
}

# job_memory JOB now|peak: in KiB, with the kernel's share.
job_memory() {
	local directory files=(memory.current memory.usage_in_bytes) file

	directory=$(cgroup_of "$(task_pid "$1")" memory)
	[[ $2 == now ]] || files=(memory.peak memory.max_usage_in_bytes)
	for file in "${files[@]/#/${directory%/step_*}/}"; do
		if [[ -e $file ]]; then
			echo $(($(<"$file") / 1024))
			return
		fi
	done
	fail "$directory has none of: ${files[*]}"
}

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
