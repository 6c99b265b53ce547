#!/usr/bin/env bats
# --wait and --submit wait for the place that was asked for.
# shellcheck disable=SC2154,SC2016 # the helpers set `job`, and the job expands these

load ../helpers
load ../lib/attach
load gates

setup_file() {
	set_up_gates
}

@test "--wait says at once what it waits for, and gets the container, the step or the ranks" {
	local where='echo $(cat /etc/devssh-image) $SLURM_PROCID' name

	start_job --nodes=2 --ntasks=2 --wrap "./gate 1; $IN_BUSYBOX sleep 3600"
	background container ssh_with "--wait $job" "$where"
	background nc as_alice devssh-resolve --nc --wait "$job"
	background step as_alice devssh exec --wait "$job.step0" -- sh -c "$where"
	background rank as_alice devssh exec --wait "$job.rank1" -- sh -c "$where"
	background all as_alice devssh exec --wait --all "$job" -- sh -c "$where"
	for name in container nc rank all; do
		eventually has_printed "$name" "waiting: job $job uses a container"
	done
	eventually has_printed step "waiting: step 0 of job $job has not started"
	run -4 as_alice devssh exec --wait=1s "$job" -- true
	assert_contains "$output" "gave up after 1s: job $job uses a container"

	open_gate 1
	for name in container step; do
		finish "$name"
		assert_output 'busybox 0'
	done
	finish rank
	assert_output 'busybox 1'
	finish all
	assert_equal "$(sort <<<"$output")" $'0: busybox 0\n1: busybox 1'
	finish nc
	assert_output "$(job_node "$job") $(job_port "$job")"
}

@test "--wait --all waits for the step of a job on the host, but not for a script that has none" {
	start_job --ntasks=2 --wrap './gate 1; srun sleep 3600'
	background all as_alice devssh exec --wait --all "$job" -- true
	eventually has_printed all "waiting: job $job runs no step yet"
	background ranks as_alice devssh exec --wait --all "$job" -- printenv SLURM_PROCID
	open_gate 1
	finish ranks
	assert_equal "$(sort <<<"$output")" $'0: 0\n1: 1'

	start_job --wrap './gate 1'
	assert_prints '0: here' as_alice devssh exec --wait --all "$job" -- echo here
}

@test "--submit waits for the container, and stops if the job ends without one" {
	printf '%s\n' '#!/bin/sh' './gate 1' "[ \$SLURM_JOB_NAME = never ] || $IN_DEBIAN sleep 3600" \
		>/home/alice/late.sbatch
	for name in late never; do
		background "$name" as_alice devssh exec --submit=late.sbatch "$name" -- sh -c "$IMAGE"
		eventually has_printed "$name" 'uses a container'
		open_gate 1 "$(as_alice squeue --noheader --name="$name" --format=%i)"
	done
	finish late
	assert_output debian
	finish never
	assert_status 3
	assert_contains "$stderr" 'has ended'
}

@test "a step that has ended, or is devssh's own, is no place to wait for" {
	job=$(submit --wrap 'srun true; ./gate 1')
	reaches_gate 1
	eventually not as_alice sh -c "squeue --steps --jobs=$job --format=%i | grep -qx $job.0"
	run -3 as_alice devssh exec --wait=5s "$job.step0" -- true
	background session ssh_job "$job" 'echo landed; exec tail -f /dev/null'
	eventually has_printed session landed
	for step in 0 1; do
		run -3 as_alice devssh exec --wait "$job.step$step" -- true
		assert_contains "$output" "step $step of job $job does not run"
	done
}

@test "a job that the scheduler has yet to look at is waited for" {
	set_slurm_conf SchedulerParameters=defer,sched_interval=3,batch_sched_delay=3
	job=$(submit --devssh)
	assert_prints None job_field "$job" %r
	assert_prints host ssh_job "$job" "$IMAGE"
}
