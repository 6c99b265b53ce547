#!/usr/bin/env bats
# Arrays and heterogeneous jobs: each part is a job of its own.
# shellcheck disable=SC2016 # the job expands these

load ../helpers
load ../lib/shapes

setup_file() {
	set_up_laptop
}

# submit_het OPTION SCRIPT: a part on each node, with the option on the first. Sets `job`.
submit_het() {
	job=$(as_alice sbatch --parsable -J het --comment=first -w node1 "$1" : \
		-J het --comment=second -w node2 --wrap "$2")
	eventually job_is "$job" $'RUNNING\nRUNNING'
}

@test "each task of an array is entered by its id, and writes no comment but its own" {
	array=$(submit --devssh -J sweep --comment=mine --array=0-3%2 "$IN_BUSYBOX")
	for task in 0 1; do
		eventually job_is_ready "${array}_$task"
		lands_in "${array}_$task" busybox
		session_has "${array}_$task" SLURM_ARRAY_TASK_ID "$task"
		has_own_word "${array}_$task" mine
	done
	assert_prints mine job_comment "${array}_3"
	run -255 ssh_job "${array}_3" true
	assert_contains "$output" "job ${array}_3 is queued"
	run -255 ssh_job sweep true
	assert_matches "$output" "${array}_0 .*${array}_1 |${array}_1 .*${array}_0 "

	# The last task to start has the array's own number, which Slurm may take to mean all of it.
	as_alice scontrol update "JobId=$array" ArrayTaskThrottle=4
	for task in 2 3; do
		eventually job_is_ready "${array}_$task"
		session_has "${array}_$task" SLURM_ARRAY_TASK_ID "$task"
	done
	assert_prints "$array" own_id "${array}_3"
	as_alice scancel "${array}_3"
	eventually has_servers 3
	for task in 0 1 2; do
		has_own_word "${array}_$task" mine
	done
}

@test "an idle task of an array ends alone, even the one with the array's number" {
	array=$(submit --devssh-idle=8s --array=0-1 "$IN_BUSYBOX")
	background visitor ssh_job -oProxyCommand="ssh login devssh-resolve --connect --wait ${array}_0" \
		"${array}_0" 'echo arrived; sleep 3600'
	eventually has_printed visitor arrived
	eventually job_is "${array}_1" CANCELLED
	assert_prints "$array" own_id "${array}_1"
	job_is "${array}_0" RUNNING
	lands_in "${array}_0" busybox
}

@test "srun serves each part of a heterogeneous job" {
	background srun as_alice srun --devssh -J het --comment=first -w node1 "$IN_BUSYBOX" sleep 3600 : \
		--devssh -J het --comment=second -w node2 "$IN_BUSYBOX" sleep 3600
	eventually has_servers 2
	job=$(as_alice squeue --noheader --format=%A | sort -n | head -1)
	for part in 0 1; do
		eventually has_printed srun "connect with: ssh $job+$part.lab"
		lands_in "$job+$part" busybox "node$((part + 1))"
	done
	has_own_word "$job+0" first
	has_own_word "$job+1" second
	resolve_fails 5 "$job+1 (node2)" het
}

@test "sbatch serves the part that runs the script, and the other is entered too" {
	submit_het --devssh "srun --het-group=0 $IN_BUSYBOX sleep 3600 &
		srun --het-group=1 $IN_DEBIAN sleep 3600"
	eventually job_has_printed "$job" "job $job+0 is ready"
	has_own_word "$job+0" first
	assert_prints second part_field "$job+1" %k
	has_servers 1
	eventually lands_in "$job+0" busybox node1
	eventually lands_in "$job+1" debian node2
	has_own_word "$job+0" first
}

@test "an idle part does not end a heterogeneous job while another part is in use" {
	submit_het --devssh-idle=8s "srun --het-group=1 --devssh $IN_BUSYBOX sleep 3600"
	eventually job_has_printed "$job" "job $job+1 is ready"
	background visitor ssh_job "$job+1" 'echo arrived; sleep 3600'
	eventually has_printed visitor arrived
	# This one started later, so by its end the first part's time has run out.
	eventually job_is "$(submit --devssh-idle=10s)" CANCELLED
	job_is "$job" $'RUNNING\nRUNNING'
	lands_in "$job+1" busybox node2
}

@test "nor does a later part end while someone is in the first" {
	background srun as_alice srun --devssh-idle=8s -w node1 "$IN_BUSYBOX" sleep 3600 : --devssh-idle=8s -w node2 sleep 3600
	eventually has_printed srun '+0 is ready'
	job=$(as_alice squeue --noheader --format=%A | sort -n | head -1)
	background visitor ssh_job "$job+0" 'echo arrived; sleep 3600'
	eventually has_printed visitor arrived
	eventually job_is "$(submit --devssh-idle=9s)" CANCELLED
	assert_prints RUNNING part_field "$job+1" %T
	lands_in "$job+0" busybox node1
}

@test "a heterogeneous job ends once all its parts are idle, and its neighbour does not" {
	start_job
	neighbour=$job
	background srun as_alice srun --devssh-idle=2s -w node1 sleep 3600 : --devssh-idle=2s -w node2 sleep 3600
	finish srun
	has_printed srun 'devssh: ending job'
	not has_printed srun 'cannot end'
	eventually assert_prints "$neighbour" as_alice squeue --noheader --format=%A
}
