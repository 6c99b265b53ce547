#!/usr/bin/env bats
# Set-ups in which a look at the job could fail, and a session end up on the host.

load ../helpers
load ../lib/attach

ROOTFS=${DEBIAN%.sqsh}
IMAGE='cat /etc/devssh-image'

setup_file() {
	set_up_laptop
}

# start_script SCRIPT [SBATCH_OPTION...]: returns once it has a sleeping task.
start_script() {
	start_job --nodelist=node1 --wrap "$1" "${@:2}"
	eventually pgrep --uid alice --exact sleep
}

@test "a heterogeneous step" {
	start_script "srun --container-image=$BUSYBOX sleep 3600 : --container-image=$BUSYBOX sleep 3600" \
		--nodes=2 --nodelist=node1,node2
	assert_prints busybox ssh_job "$job" "$IMAGE"
}

@test "Pyxis on squashfuse, with remap-root" {
	needs_pyxis
	set_plugstack "required $DEVSSH_PLUGIN" "required $CONTAINER_PLUGIN use_squashfuse=1"
	start_script "srun --container-image=$DEBIAN --container-remap-root sleep 3600"
	assert_prints debian ssh_job "$job" "$IMAGE"
	assert_contains "$(ssh_job "$job" 'grep " / " /proc/self/mounts')" overlay
	assert_contains "$(as_alice devssh-resolve --check "$job")" 'ok bash is'
}

@test "an image with no shell says so, and has sftp" {
	after_test rm -r /srv/bare
	install -D "$(command -v busybox)" /srv/bare/sleep
	echo bare >/srv/bare/name
	start_script 'unshare --map-root-user --mount --root=/srv/bare /sleep 3600'
	run ! ssh_job "$job" 'echo got in'
	assert_contains "$output" 'an image needs a shell'
	laptop sftp -b - "$job.lab" <<<'get /name bare'
	assert_prints bare cat "$LAPTOP_HOME/bare"
}

@test "with hidepid=2, a container is found, and a process that is hidden is not taken for the host" {
	on node1 root mount -t proc -o hidepid=2 proc /proc
	after_test on node1 root umount --lazy /proc
	start_script "srun --container-image=$BUSYBOX sleep 3600"
	assert_prints busybox ssh_job "$job" "$IMAGE"
	cancel_all_jobs

	after_test rm /srv/sleep
	install --mode=711 /bin/sleep /srv/sleep
	start_script 'srun /srv/sleep 3600'
	run -255 ssh_job "$job" 'echo got in'
	assert_contains "$output" '/proc hides a process'
}

# No setuid runtime is packaged. /srv/runtime ROOT [UNSHARE_OPTION] does as they do: root makes the
# namespaces, and none is a user namespace.
install_setuid_runtime() {
	after_test rm /srv/unshare /srv/runtime
	install --mode=4755 /usr/bin/unshare /srv/unshare
	install /dev/stdin /srv/runtime <<-'EOF'
		#!/bin/sh
		exec /srv/unshare --mount --fork --setuid=0 $2 sh -c "
			mount --rbind /dev $1/dev && mount --rbind /proc $1/proc &&
			exec unshare --root=$1 --setuid=2001 --setgid=2001 sleep 3600"
	EOF
}

@test "a setuid runtime's container is entered" {
	install_setuid_runtime
	start_script "/srv/runtime $ROOTFS"
	assert_prints $'debian\n2001' ssh_job "$job" "$IMAGE; id -u"
	assert_prints "$job" ssh_job "$job" 'squeue --noheader --format=%i'
	assert_contains "$(ssh_job -tt "$job" tty)" /dev/pts/
}

@test "and refused if it has process ids of its own" {
	install_setuid_runtime
	start_script "/srv/runtime $ROOTFS --pid"
	run -255 ssh_job "$job" 'echo got in'
	assert_contains "$output" 'made by a setuid or root runtime'
}

# As under Ubuntu's AppArmor, which allows unshare() and denies what follows.
@test "and refused, with the reason, if the node lets no uid_map be written" {
	install_setuid_runtime
	start_script "/srv/runtime $ROOTFS"
	on node1 root mount -o remount,bind,ro /proc
	after_test on node1 root mount -o remount,bind,rw /proc
	run -255 ssh_job "$job" 'echo got in'
	assert_contains "$output" 'does not let a session make the user namespace'
}

@test "a step with a mount namespace from root, around the host's files, is the host" {
	install_setuid_runtime
	job=$(submit --nodelist=node1 --wrap 'exec /srv/unshare --mount --setuid=2001 sleep 3600')
	eventually task_pid "$job"
	run -0 ssh_job "$job" 'test ! -e /etc/devssh-image && cat /proc/self/cgroup'
	assert_contains "$output" "/job_$job/"
}

@test "under Yama a session keeps CAP_SYS_PTRACE alone, unless the job or the site says no" {
	local ambient='grep CapAmb /proc/self/status; squeue --version >/dev/null'

	on node1 root mount -t tmpfs yama /proc/sys/kernel
	after_test on node1 root umount /proc/sys/kernel
	on node1 root sh -c 'mkdir /proc/sys/kernel/yama && echo 1 >/proc/sys/kernel/yama/ptrace_scope'
	start_script "ch-run $ROOTFS -- sleep 3600"
	assert_prints $'CapAmb:\t0000000000080000' ssh_job "$job" "$ambient"
	assert_prints $'CapAmb:\t0000000000000000' ssh_with "--host $job" "$ambient"
	start_script "DEVSSH_PTRACE=no ch-run $ROOTFS -- sleep 3600"
	assert_prints $'CapAmb:\t0000000000000000' ssh_job "$job" "$ambient"
	set_settings ptrace=no
	start_script "ch-run $ROOTFS -- sleep 3600"
	assert_prints $'CapAmb:\t0000000000000000' ssh_job "$job" "$ambient"
}
