#!/usr/bin/env bats
# What sites do to their nodes: hidepid=2, pam_slurm_adopt, and homes on NFS.
# shellcheck disable=SC2154 # the helpers set `job` and `pid`

load helpers

hide_processes() {
	after_test mount -o remount,hidepid=0 /proc
	mount -o remount,hidepid=2 /proc
	not as_alice test -e /proc/1
}

# Prints the pid of the task that waits at the gate.
gated_task() {
	local task

	read -r task <"$SCOPE/job_$job/step_0/user/task_0/cgroup.procs" &&
		grep -q wait_for_partner "/proc/$task/wchan" && echo "$task"
}

@test "with hidepid=2, an attach step finds the container" {
	hide_processes
	start_container
	lands_in_container 1
}

@test "with hidepid=2, a connection waits for a container that is still starting" {
	local gate=/srv/gate logins

	hide_processes
	after_test rm "$gate"
	mkfifo "$gate"
	set_plugstack "required $DEVSSH_PLUGIN" 'required /srv/cluster/spank_gate.so' \
		"required $CONTAINER_PLUGIN"
	start_job --wrap "GATE=$gate srun $IN_BUSYBOX sleep 3600"
	eventually gated_task
	not as_alice test -e "/proc/$(gated_task)"

	run ! ssh_job "$job" true
	assert_contains "$output" "step 0 of job $job is still starting its container"

	# An earlier test's job may have had the same id.
	logins=$(grep -c "login user=alice job=$job " /srv/log/syslog)
	background patient ssh_job "$job" 'cat /etc/devssh-image || echo host'
	eventually assert_prints $((logins + 1)) grep -c "login user=alice job=$job " /srv/log/syslog
	: >"$gate"
	finish patient
	assert_output busybox
}

# ssh_node USER COMMAND...: to node1's port 22.
ssh_node() {
	on laptop "$1" ssh -oBatchMode=yes node1 "${@:2}"
}

@test "pam_slurm_adopt admits, adopts and refuses, beside a devssh session" {
	start_job "$IN_BUSYBOX"
	run -255 ssh_node bob true
	assert_contains "$output" 'Access denied by pam_slurm_adopt'
	stay adopted ssh_node alice
	assert_prints "$job.extern" step_of "$pid"
	lands_in_container 0

	as_alice scancel "$job"
	finish adopted
	finish session
}

# alice gets a new home, with her authorized_keys alone, from this machine's own NFS server.
mount_nfs_home() {
	install -d -m 700 -o alice -g alice /srv/nfs{,/.ssh}
	cp -a /home/alice/.ssh/authorized_keys /srv/nfs/.ssh
	echo '/srv/nfs 127.0.0.1(rw,root_squash,no_subtree_check)' >/etc/exports
	systemctl start nfs-server
	mount -t nfs 127.0.0.1:/srv/nfs /home/alice
	after_test umount --lazy /home/alice
}

@test "a home on NFS with root_squash holds the host key, the user's keys and a session's files" {
	preserve "$LAPTOP_HOME/.ssh/known_hosts"
	mount_nfs_home
	run ! ls /home/alice
	assert_contains "$output" 'Permission denied'

	start_job "$IN_BUSYBOX" --container-mount-home
	[[ -s /srv/nfs/.config/devssh/host_key ]]
	set_up_laptop
	ssh_job "$job" 'cat /etc/devssh-image >~/written'
	assert_prints busybox cat /srv/nfs/written

	set_settings keyless=no
	start_job "$IN_BUSYBOX"
	assert_prints busybox ssh_job "$job" cat /etc/devssh-image
}
