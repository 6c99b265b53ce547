#!/usr/bin/env bats
# Jobs that wait, stop and start again.
# shellcheck disable=SC2016 # the session expands these

load ../helpers
load ../lib/shapes

setup_file() {
	set_up_laptop
}

# Slurm keeps a requeued job waiting for two minutes, unless told otherwise. slurmd refuses a run
# that begins in the same second as the last one was killed, and the two minutes then start again.
start_again() {
	eventually job_is "$job" PENDING
	on login root scontrol update "JobId=$job" StartTime=now+2
}

# stall_unpacking DIRECTORY: on node1, until that holds a file named "go".
stall_unpacking() {
	printf '#!/bin/sh\nuntil [ -e %s/go ]; do /bin/sleep 0.1; done\n' "$1" | install /dev/stdin "$1/gate"
	if [[ $CONTAINER_RUNTIME == pyxis ]]; then
		cp /usr/bin/unsquashfs "$1"
		echo "exec $1/unsquashfs \"\$@\"" >>"$1/gate"
		cover node1 /usr/bin/unsquashfs "$1/gate"
	else
		# The suite's own plugin unpacks nothing. A task prolog runs at the same stage, in the container.
		set_slurm_conf "TaskProlog=$1/gate"
	fi
}

is_in_second_run() {
	assert_contains "$(job_comment "$job")" restart=1, && job_is_ready "$job"
}

@test "a requeued job's old tag is never believed, and its new run is entered" {
	start_job --requeue --comment=mine --nodelist=node1 "$IN_BUSYBOX"
	old=$(job_comment "$job")
	background visitor ssh_job "$job" 'echo arrived; sleep 3600'
	eventually has_printed visitor arrived
	as_alice scontrol requeuehold "$job"
	finish visitor
	eventually job_is "$job" PENDING
	# As when the server had no time to remove it.
	set_comment "$job" "$old"
	resolve_fails 4 "job $job is queued" "$job"

	as_alice scontrol release "$job"
	start_again
	eventually is_in_second_run
	has_own_word "$job" mine
	lands_in "$job" busybox
	session_has "$job" SLURM_RESTART_COUNT 1

	# Or it would put its tag back.
	after_test pkill -CONT --uid alice --exact devsshd
	pkill -STOP --uid alice --exact devsshd
	eventually not pgrep --runstates D,R,S --exact devssh-announce
	set_comment "$job" "$old"
	resolve_fails 1 'has no devssh server' "$job"
}

@test "a preempted job loses its sessions, and is entered again when its turn comes" {
	set_slurm_conf PreemptType=preempt/partition_prio PreemptMode=REQUEUE \
		'PartitionName=main Nodes=node1 Default=YES PriorityTier=1' 'PartitionName=urgent Nodes=node1 PriorityTier=2'
	start_job --exclusive --requeue "$IN_BUSYBOX"
	background visitor ssh_job "$job" 'echo arrived; sleep 3600'
	eventually has_printed visitor arrived
	urgent=$(OWNER=bob submit --exclusive --partition=urgent)
	finish visitor
	eventually job_is "$urgent" RUNNING
	resolve_fails 4 "job $job is queued" "$job"
	has_servers 0

	as_bob scancel "$urgent"
	start_again
	eventually is_in_second_run
	lands_in "$job" busybox
}

@test "a session carries on after its job was suspended" {
	start_job "$IN_BUSYBOX"
	mkfifo "$BATS_TEST_TMPDIR/keyboard"
	background visitor ssh_job "$job" 'echo arrived; read -r line; echo "$line $(cat /etc/devssh-image)"' \
		<>"$BATS_TEST_TMPDIR/keyboard"
	eventually has_printed visitor arrived
	on login root scontrol suspend "$job"
	resolve_fails 4 "job $job is suspended" --connect "$job"
	echo still >"$BATS_TEST_TMPDIR/keyboard"
	on login root scontrol resume "$job"
	finish visitor
	assert_status 0
	assert_output $'arrived\nstill busybox'
	lands_in "$job" busybox
}

@test "a step in a hidden partition is entered" {
	on login root scontrol create PartitionName=unseen Nodes=node1 Hidden=YES
	after_test cluster-service reset
	background srun as_alice srun --devssh -J shy --partition=unseen "$IN_BUSYBOX" sleep 3600
	eventually has_printed srun 'is ready'
	lands_in shy busybox node1
}

@test "a held job and one whose image is being unpacked are told apart" {
	slow=$(shared_directory)
	stall_unpacking "$slow"
	job=$(submit --devssh --hold --nodelist=node1 "$IN_BUSYBOX" --container-mounts="$slow:$slow")
	run -255 ssh_job "$job" true
	assert_contains "$output" "job $job is queued (JobHeldUser)"

	as_alice scontrol release "$job"
	eventually job_is "$job" RUNNING
	run -255 ssh_job "$job" true
	assert_contains "$output" "job $job is starting: its container is still being made on node1"
	touch "$slow/go"
	eventually job_is_ready "$job"
	lands_in "$job" busybox
}
