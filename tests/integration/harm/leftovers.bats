#!/usr/bin/env bats
# What sessions leave on the node. lib/faults checks for files and processes after each test.
# shellcheck disable=SC2016 # the sessions expand these

load ../helpers
load ../lib/faults

ROOTFS=${DEBIAN%.sqsh}
IN_OWN_PIDS="unshare --map-root-user --pid --fork --mount sh -c 'mount --rbind $ROOTFS $ROOTFS
	cd $ROOTFS; mount --rbind /dev dev; mount -t proc proc proc; /sbin/pivot_root . mnt
	exec sleep 3600'"

@test "connections to a container with a PID namespace leave no process" {
	start_served --wrap "$IN_OWN_PIDS"
	eventually task_pid "$job"
	for _ in 1 2 3; do
		assert_prints debian ssh_job "$job" cat /etc/devssh-image
	done
	eventually not pids_of 'devssh-(tools|reap|conn)'
}

@test "there, what a session left running can borrow after the logout" {
	start_served --wrap "$IN_OWN_PIDS"
	eventually task_pid "$job"
	ssh_job "$job" "nohup sh -c 'until [ -e /dev/shm/go ]; do sleep 0.05; done
		squeue --noheader --format=%i >/dev/shm/borrowed' >/dev/null 2>&1 &"
	eventually not pids_of 'sshd.*'
	on node1 root touch /dev/shm/go
	eventually assert_prints "$job" on node1 root cat /dev/shm/borrowed
	on node1 root rm /dev/shm/{go,borrowed}
	eventually not pids_of 'devssh-(tools|reap|conn)'
}

@test "a job that ends under a forwarded agent leaves no socket" {
	background agent laptop ssh-agent -D -a /tmp/agent
	eventually laptop env SSH_AUTH_SOCK=/tmp/agent ssh-add
	start_served --wrap "$UNTIL_GO"
	background session laptop env SSH_AUTH_SOCK=/tmp/agent ssh -A "$job.lab" 'ssh-add -l; sleep 3600'
	eventually has_printed session alice@laptop
	pids_of 'sshd.*' | signal_all KILL
	go
	eventually job_is "$job" COMPLETED
	laptop env SSH_AUTH_SOCK=/tmp/agent SSH_AGENT_PID="$(pgrep --uid alice --exact ssh-agent)" ssh-agent -k
}

@test "a lent sbatch that is interrupted leaves no file" {
	start_served --container-image="$DEBIAN"
	background session ssh_job "$job" 'printf "#!/bin/sh\nexec sleep 3600\n" >/tmp/real
		ln -s real /tmp/script; sbatch --wait /tmp/script'
	eventually has_printed session 'Submitted batch job'
	pids_of devssh-command | signal_all KILL
}

@test "there, a session hears from the server why it ends" {
	start_served --wrap "$IN_OWN_PIDS"
	eventually task_pid "$job"
	background plain ssh_plain "$job" 'echo landed; sleep 3600'
	eventually has_printed plain landed
	kill -TERM "$(pids_of devsshd)"
	eventually has_printed plain "devssh: the server of job $job has stopped"
}
