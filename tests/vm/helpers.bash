# shellcheck shell=bash disable=SC2034 # the tests use our variables
# The suite's own helpers, and what differs in the virtual machine.

load ../integration/helpers
load ../integration/lib/cgroups

IN_BUSYBOX=--container-image=$BUSYBOX
# The cgroup that slurmd has asked systemd for.
SCOPE=/sys/fs/cgroup/system.slice/node1_slurmstepd.scope

setup_file() {
	[[ -f $LAPTOP_HOME/.ssh/config ]] || set_up_laptop
}

# No test stops one.
start_all_services() {
	:
}

# set_ptrace_scope LEVEL: Yama's, until the test ends.
set_ptrace_scope() {
	after_test sysctl --quiet "kernel.yama.ptrace_scope=$(</proc/sys/kernel/yama/ptrace_scope)"
	sysctl --quiet "kernel.yama.ptrace_scope=$1"
}

# start_container [SBATCH_OPTION...]: a job with no server, whose step is a container. Sets `job`.
start_container() {
	job=$(submit --wrap "srun $IN_BUSYBOX sleep 3600" "$@") && eventually task_pid "$job"
}

# stay NAME SSH_COMMAND...: a session that lasts. Sets `pid` to that of its program.
stay() {
	background "$1" "${@:2}" 'echo "$$ stays"; exec tail -f /dev/null'
	eventually grep -q stays "$BATS_TEST_TMPDIR/$1.out"
	read -r pid _ <"$BATS_TEST_TMPDIR/$1.out"
}

# Under emulation, the sessions' step may come too late for the login that asked for it.
wait_for_step() {
	eventually assert_step_is_numbered
}

assert_step_is_numbered() {
	assert_matches "$(ssh_job "$job" "$PRINT_STEP")" '^[0-9]+$'
}

# lands_in_container STEP: a session of $job is in the container, and in that step's cgroup.
lands_in_container() {
	wait_for_step
	stay session ssh_job "$job"
	assert_prints busybox cat "/proc/$pid/root/etc/devssh-image"
	assert_prints "$job.$1" step_of "$pid"
}
