#!/usr/bin/env bats
# Several steps in one allocation: which of them serves.
# shellcheck disable=SC2016 # the session expands these

load ../helpers
load ../lib/shapes

setup_file() {
	set_up_laptop
}

# start_step NAME IMAGE_OPTION NODE
start_step() {
	in_allocation "$1" --devssh --nodes=1 --nodelist="$3" "$2" sleep 3600
	eventually has_printed "$1" 'is ready'
}

start_allocation() {
	job=$(submit --nodes=2 --comment=mine) && eventually job_is "$job" RUNNING
}

publishes_step() {
	assert_matches "$(job_comment "$job")" ",step=$1(,|\$)"
}

@test "when the newest step ends, the older one is entered again" {
	start_allocation
	start_step older "$IN_BUSYBOX" node1
	start_step newer "$IN_DEBIAN" node2
	lands_in "$job" debian node2
	as_alice scancel "$job.1"
	finish newer
	assert_matches "$(resolve "$job")" '^node1:'
	lands_in "$job" busybox node1
	has_servers 1
	has_own_word "$job" mine
}

@test "a step that ends by itself gives the tag back to the batch script" {
	start_job --comment=mine
	endpoint=$(job_endpoint "$job")
	mkfifo "$BATS_TEST_TMPDIR/keyboard"
	in_allocation step --devssh "$IN_BUSYBOX" head -n1 <>"$BATS_TEST_TMPDIR/keyboard"
	eventually has_printed step 'is ready'
	publishes_step 0
	lands_in "$job" busybox
	echo >"$BATS_TEST_TMPDIR/keyboard"
	finish step
	assert_prints "$endpoint" resolve "$job"
	# The script's server has not seen that container, but reads of it in the tag.
	run -255 ssh_job "-oProxyCommand=ssh login nc ${endpoint/:/ }" "$job" true
	assert_contains "$output" "job $job uses a container"
	session_has "$job.host" SLURM_JOB_ID "$job"
}

@test "of steps that start together, the newest is published, and an older one after it" {
	start_allocation
	for step in 0 1 2 3; do
		in_allocation "step$step" --devssh --nodes=1 "$IN_BUSYBOX" sleep 3600
	done
	for step in 0 1 2 3; do
		eventually has_printed "step$step" 'is ready'
	done
	eventually publishes_step 3
	session_has "$job" SLURM_STEP_ID 3
	has_own_word "$job" mine

	as_alice scancel "$job.3"
	eventually has_servers 3
	assert_matches "$(ssh_job "$job" 'echo "$SLURM_STEP_ID"')" '^[012]$'
}

@test "an older step that is ready last still stands behind the newer one" {
	start_allocation
	go=$(shared_directory)/go
	printf '#!/bin/sh\nuntil [ -e %s ]; do sleep 0.1; done\n' "$go" | install /dev/stdin "$go.sh"
	in_allocation slow --devssh --nodes=1 --task-prolog="$go.sh" sleep 3600
	eventually publishes_step 0
	start_step newest "$IN_DEBIAN" node2
	# As when neither saw the other at first.
	set_comment "$job" "$(job_comment "$job" | sed 's/,earlier=[^,]*//')"
	touch "$go"
	eventually has_printed slow 'is ready'
	assert_matches "$(job_comment "$job")" ',step=1,.*earlier=0@'
}

@test "the steps of an salloc start one server, even together and on two nodes" {
	background salloc as_alice salloc --devssh -J many --nodes=2 sh -c "
		for node in node1 node2 node1 node2; do
			srun --overlap -N1 -w \$node $IN_BUSYBOX sh -c 'echo began \$SLURM_STEP_ID; exec sleep 3600' &
		done; wait"
	for text in 'is ready' began\ {0..3}; do
		eventually has_printed salloc "$text"
	done
	eventually has_servers 1
	lands_in many busybox
}

@test "a batch job has one server, however many tasks its steps have" {
	start_job --nodes=2 --ntasks=4 --wrap "srun $IN_BUSYBOX sh -c 'echo task \$SLURM_PROCID; exec sleep 3600'"
	for text in task\ {0..3}; do
		eventually job_has_printed "$job" "$text"
	done
	has_servers 1
	lands_in "$job" busybox node1
}
