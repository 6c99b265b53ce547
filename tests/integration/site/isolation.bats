#!/usr/bin/env bats
# Sites that fence their jobs in more than usual, or less.
# shellcheck disable=SC2016 # the session expands these

load ../helpers
load ../lib/shapes

setup_file() {
	set_up_laptop
}

use_private_tmp() {
	printf '%s\n' AutoBasePath=true BasePath=/var/spool/job-tmp >/etc/slurm/job_container.conf
	set_slurm_conf JobContainerType=job_container/tmpfs PrologFlags=Contain
}

use_no_cgroups() {
	set_slurm_conf ProctrackType=proctrack/linuxproc TaskPlugin=task/none
}

@test "job_container/tmpfs: a session has its own job's /tmp" {
	use_private_tmp
	for name in one two; do
		start_job -J "$name" --nodelist=node1 --wrap "echo $name >/tmp/whose; exec sleep 3600"
	done
	for name in one two; do
		eventually assert_prints "$name" ssh_job "$name" cat /tmp/whose
	done
	on node1 root test ! -e /tmp/whose
}

@test "job_container/tmpfs: containers are entered, in the job's step or in a later one" {
	use_private_tmp
	start_job "$IN_BUSYBOX"
	lands_in "$job" busybox
	start_job --wrap "srun $IN_BUSYBOX sleep 3600"
	eventually lands_in "$job" busybox
	assert_prints "$job" ssh_job "$job" "squeue -h -j $job -o %A"
}

@test "proctrack/linuxproc: each job's inner container is found, and no other" {
	use_no_cgroups
	for image in "$BUSYBOX" "$DEBIAN"; do
		start_job -J "$(basename "$image" .sqsh)" --nodelist=node1 \
			--wrap "srun --container-image=$image sh -c 'echo began; exec sleep 3600'"
		eventually job_has_printed "$job" began
	done
	lands_in busybox busybox
	lands_in debian debian
}

@test "proctrack/linuxproc: nothing outlasts the job, however it ends" {
	use_no_cgroups
	for ending in 'scancel' 'scancel --full --signal=KILL' 'scancel --batch --signal=TERM'; do
		start_job "$IN_BUSYBOX"
		ssh_job "$job" 'setsid nohup sleep 3600 >/dev/null 2>&1 </dev/null &'
		background visitor ssh_job "$job" 'echo arrived; sleep 3600'
		eventually has_printed visitor arrived
		as_alice sh -c "$ending $job"
		finish visitor
		eventually nothing_is_left
	done
}

@test "proctrack/linuxproc: nor does what a session left in an inner container" {
	use_no_cgroups
	start_job --wrap "srun $IN_BUSYBOX sh -c 'echo began; exec sleep 3600'"
	eventually job_has_printed "$job" began
	ssh_job "$job" 'setsid nohup sleep 3600 >/dev/null 2>&1 </dev/null &'
	as_alice scancel "$job"
	eventually nothing_is_left
}
