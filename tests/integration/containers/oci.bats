#!/usr/bin/env bats
# Sessions in containers of rootless Podman, and of Slurm's own --container.
# shellcheck disable=SC2016 # the jobs expand these

load ../helpers
load ../lib/runtimes

PODMAN='podman --cgroup-manager=cgroupfs --events-backend=none --storage-driver=vfs --root=/tmp/podman-root'
RUN="$PODMAN run --rm --cgroups=disabled --network=host --env=SLURM_JOB_ID --env=HOME=/tmp"
RUN+=" --env=PAYLOAD_VARIABLE=from-payload"
OWN_ROOTFS=/home/alice/rootfs

# shellcheck disable=SC2034 # lib/runtimes uses it
KINDS=(
	[plain]="$RUN --rootfs $OWN_ROOTFS"
	[direct-plain]="$RUN --rootfs $OWN_ROOTFS"
)

setup_file() {
	echo alice:300000:65536 | tee /etc/subuid >/etc/subgid
	cp -a "$ROOTFS" "$OWN_ROOTFS"
	chown -R alice: "$OWN_ROOTFS"
	# Two first runs at once would each make a pause process.
	for node in node1 node2; do
		on "$node" alice sh -c "$PODMAN unshare true"
	done
	start_runtimes
}

@test "a command has the payload's namespaces, user and environment" {
	in_every_kind runs_as_the_payload
}

@test "a shell has a terminal, and files are copied and lent" {
	in_every_kind has_a_terminal
	in_every_kind copies_by_sftp
	in_every_kind borrows_rsync_and_squeue
}

@test "a connection right after the ready line waits for the container" {
	in_kinds lands_there_at_once direct-plain
}

@test "where many uids are mapped, chown really works" {
	check() {
		assert_prints 123 ssh_job "$job" 'f=$(mktemp) && chown 123 "$f" && stat -c %u "$f"'
	}
	in_every_kind check
}

@test "a program that runs as another user is refused, and not swapped for the host" {
	start_job --wrap "$RUN --user=1000 --rootfs $OWN_ROOTFS sh -c 'echo began; exec sleep 3600'"
	eventually job_has_printed "$job" began
	run -255 ssh_job "$job" 'echo got in'
	assert_contains "$output" 'runs as another user'
}

@test "a session ends with a message when the payload does" {
	in_every_kind ends_with_a_message
}

# Last, as it starts Slurm afresh.
@test "Slurm's own --container is entered" {
	local crun='crun --root=/tmp/crun --cgroup-manager=disabled'

	mkdir /home/alice/bundle
	mv "$OWN_ROOTFS" /home/alice/bundle/rootfs
	cat >/home/alice/bundle/config.json <<-EOF
		{"ociVersion": "1.0.0", "root": {"path": "rootfs"},
		 "process": {"cwd": "/", "args": ["sh"], "env": [], "user": {"uid": 0, "gid": 0}},
		 "mounts": [{"destination": "/proc", "type": "proc", "source": "proc"}],
		 "linux": {"namespaces": [{"type": "pid"}, {"type": "user"}, {"type": "mount"}],
		  "uidMappings": [{"containerID": 0, "hostID": 2001, "size": 1}],
		  "gidMappings": [{"containerID": 0, "hostID": 2001, "size": 1}]}}
	EOF
	cat >/etc/slurm/oci.conf <<-EOF
		RunTimeQuery="$crun state %j.%s.%t"
		RunTimeKill="$crun kill %j.%s.%t"
		RunTimeDelete="$crun delete --force %j.%s.%t"
		RunTimeRun="$crun run --bundle %b %j.%s.%t"
	EOF
	cluster-service reset
	job=$(submit --wrap 'srun --devssh --container=/home/alice/bundle /bin/sleep 3600')
	eventually job_is_ready "$job"
	assert_prints debian ssh_job "$job" cat /etc/devssh-image
}
