#!/usr/bin/env bats
# A cluster with only the system calls of Linux 4.18, as on Red Hat 8.
# shellcheck disable=SC2154,SC2016 # the helpers set `job`; the sessions expand their commands

load ../helpers
load ../lib/hold
load ../lib/resolve

ROOTFS=${DEBIAN%.sqsh}

on_old_kernel() {
	python3 "$PROGRAMS/old_kernel.py" "$@"
}

setup_file() {
	on_old_kernel cluster-service reset
	on_old_kernel cluster-service restart login sshd
	set_up_laptop
}

# The clean-up after a failed test may start Slurm afresh, without the filter.
setup() {
	run ! as_alice srun python3 -c 'import os; os.pidfd_open(os.getpid())'
	assert_contains "$output" 'Function not implemented'
}

lands_in() {
	assert_prints "$1" ssh_job "$job" cat /etc/devssh-image
}

@test "the main job: a login, --check, and an end that leaves nothing" {
	start_job --container-image="$DEBIAN"
	lands_in debian
	run -0 resolve --check "$job"
	assert_contains "$output" 'ok glibc is 2.'
	background session ssh_job "$job" 'echo is open; sleep 3601'
	eventually has_printed session 'is open'
	kill "$(task_pid "$job")"
	finish session
	eventually job_is "$job" FAILED
	eventually assert_prints '' processes_of alice
}

@test "an inner step, and an attach step" {
	start_job --wrap "srun --container-image=$BUSYBOX sleep 3600"
	eventually task_pid "$job"
	lands_in busybox
	start_plain_job --container-image="$DEBIAN"
	eventually task_pid "$job"
	lands_in debian
}

@test "a failed task is held" {
	start_held --devssh-hold=1h
	lands_in busybox
}

@test "rsync and sbatch are lent, and an absolute link stays in the container" {
	start_job --container-image="$DEBIAN"
	laptop sh -c 'printf "#!/bin/sh\necho from the container\n" >script'
	laptop rsync script "$job.lab:/opt/script"
	new=$(ssh_job "$job" 'ln -s /opt/script /tmp/link && sbatch --parsable /tmp/link')
	eventually job_has_printed "$new" 'from the container'
}

@test "what waits outside a container's PID namespace holds none of the connection's files" {
	start_job --wrap "unshare --map-root-user --pid --fork --mount sh -c 'mount --rbind $ROOTFS $ROOTFS
		cd $ROOTFS; mount --rbind /dev dev; mount -t proc proc proc; /sbin/pivot_root . mnt
		exec sleep 3600'"
	eventually task_pid "$job"
	background session ssh_job "$job" 'cat /etc/devssh-image; sleep 3601'
	eventually has_printed session debian
	reaper=$(pgrep --oldest --uid alice --exact devssh-reap)
	read -r waiter < <(ps --format ppid= "$reaper")
	assert_prints 0 ls "/proc/$waiter/fd"
}
