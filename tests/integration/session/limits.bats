#!/usr/bin/env bats
# Every process of a session is in the job's cgroup, is under its limits, and dies with it.

load ../helpers
load ../lib/cgroups

SMALL_JOB=(--nodelist=node1 --cpus-per-task=1 --mem=200M --gres=gpu:1 "--container-image=$DEBIAN"
	'--container-mounts=/dev/nvidia0:/mnt/gpu0,/dev/nvidia1:/mnt/gpu1')

setup_file() {
	set_up_laptop
}

# start_small_job [SBATCH_OPTION...]: sets `job` and `task`.
start_small_job() {
	job=$(submit "${SMALL_JOB[@]}" "$@")
	eventually task_pid "$job"
	task=$(task_pid "$job")
	[[ $* != *--devssh* ]] || eventually job_is_ready "$job"
}

# Starts one of each kind of process that a session can have. The daemon outlives its connection.
fill_job() {
	local name

	ssh_job "$job" 'trap "" HUP TERM; setsid --fork tail -f /dev/null </dev/null &>/dev/null'
	background shell ssh_job -tt "$job" 'echo landed; read -r'
	background lent ssh_job "$job" squeue --iterate=3600
	background sftp laptop sftp -b - "$job.lab" <<<$'pwd\n!sleep 3600'
	eventually has_printed shell landed
	eventually has_printed sftp 'Remote working directory'
	for name in devsshd devssh-conn devssh-tools 'sshd(-session)?' bash tail squeue; do
		eventually pids_on node1 --exact "$name"
	done
	eventually pids_on node1 --full 'internal-sftp|sftp-server'
}

# The limits are those of the job's cgroup, whichever step lies beneath.
confinement_of() {
	sed 's|/step_.*||' "/proc/$1/cgroup"
	grep Cpus_allowed_list "/proc/$1/status"
}

all_are_confined() {
	local pid

	assert_contains "$(confinement_of "$task")" "/job_$job"
	for pid in $(pids_on node1); do
		assert_prints "$(confinement_of "$task")" confinement_of "$pid" ||
			not ps --format pid,args "$pid"
	done
}

all_die_with() {
	"$@"
	for name in shell lent; do
		finish "$name"
	done
	eventually not pids_on node1
}

limits_hold() {
	local cpus

	cpus=$(grep Cpus_allowed_list "/proc/$task/status")
	assert_matches "$cpus" $':\t[0-9]+$'
	assert_prints "$cpus" ssh_job "$job" 'taskset ffff grep Cpus_allowed_list /proc/self/status'

	# No driver is behind these, so the job's own gets as far as ENXIO.
	run -1 ssh_job "$job" 'cat /mnt/gpu0 /mnt/gpu1'
	assert_contains "$output" 'gpu0: No such device or address'
	assert_contains "$output" 'gpu1: Operation not permitted'

	# tail keeps a whole line in memory.
	assert_prints 52428800 ssh_job "$job" 'head -c 50M /dev/zero | tail | wc -c'
	run ssh_job "$job" 'head -c 400M /dev/zero | tail >/dev/null'
	assert_status 137
}

@test "what a session runs is in a step of its own, and scancel ends them all" {
	start_small_job --devssh
	fill_job
	all_are_confined
	for pid in $(pids_on node1 --exact 'bash|tail|squeue|sftp-server'); do
		assert_prints "$job.0" step_of "$pid" || not ps --format pid,args "$pid"
	done
	all_die_with as_alice scancel "$job"
}

@test "through an attach step they are in the job too, and end when its task does" {
	start_small_job
	fill_job
	all_are_confined
	all_die_with kill "$task"
}

@test "a session has the job's CPUs, devices and memory, and no more" {
	start_small_job --devssh
	limits_hold
	assert_prints debian ssh_job "$job" cat /etc/devssh-image
}

@test "so has a remapped root" {
	start_small_job --devssh --container-remap-root
	limits_hold
}

@test "so has a session through an attach step" {
	start_small_job
	limits_hold
}
