#!/usr/bin/env bats
# Which job devssh-resolve picks, and what it says when there is none to connect to.
# shellcheck disable=SC2154 # the helpers set `job`

load ../helpers
load ../lib/resolve

@test "a job is found by name, by name in another case, and by id" {
	start_job -J Train
	endpoint=$(job_endpoint "$job")
	assert_prints "$endpoint" resolve Train
	assert_prints "$endpoint" resolve train
	assert_prints "$endpoint" resolve "$job"
	assert_prints "$endpoint" resolve --suffix=.LAB train.lab
	assert_prints "${endpoint/:/ }" resolve --nc Train
}

@test "digits mean an id first, and then a name" {
	start_job
	first=$job
	start_job -J "$first"
	assert_prints "$(job_endpoint "$first")" resolve "$first"
	start_job -J 20240101
	assert_prints "$(job_endpoint "$job")" resolve 20240101
}

@test "a name stays text" {
	name=$'-my "job" %s \e[31m'
	resolve_fails 3 '"-my "job" %s \x1b[31m"' -- "$name"
	start_job --job-name="$name"
	assert_prints "$(job_endpoint "$job")" resolve -- "$name"
}

@test "no such job" {
	resolve_fails 3 'you have no job named "absent"; squeue --me' absent
	resolve_fails 3 'you have no job with the id or name "99999"' --connect 99999
}

@test "another user's job does not make a name ambiguous" {
	OWNER=bob start_job -J shared
	start_job -J shared
	assert_prints "$(job_endpoint "$job")" resolve shared
}

@test "an ended job says how it ended" {
	job=$(submit -J broken --wrap 'exit 1')
	eventually job_is "$job" FAILED
	resolve_fails 3 "job $job has ended (FAILED)" broken
	resolve_fails 3 "job $job has ended (FAILED)" "$job"
}

@test "queued jobs give Slurm's reason, and yield to one that runs" {
	held=$(submit --hold -J waiting)
	resolve_fails 4 "job $held is queued (JobHeldUser); let it go with scontrol release" waiting
	late=$(submit --begin=now+1hour -J waiting)
	eventually resolve_fails 4 "job $late is queued (BeginTime)" "$late"
	resolve_fails 4 'fits 2 jobs, all queued' waiting
	start_job -J waiting
	assert_prints "$(job_endpoint "$job")" resolve waiting
}

@test "a suspended job is not ready" {
	start_job
	on login root scontrol suspend "$job"
	resolve_fails 4 "job $job is suspended" "$job"
	on login root scontrol resume "$job"
	assert_prints "$(job_endpoint "$job")" resolve "$job"
}

@test "several running jobs of one name are listed" {
	start_job -J twin --nodelist=node1
	first=$job
	start_job -J twin --nodelist=node2
	resolve_fails 5 "$first (node1)" twin
	assert_contains "$stderr" "$job (node2)"
}

@test "each task of an array has its id, queued ones too" {
	array=$(submit --devssh -J sweep --array=0-9:3%2)
	for task in 0 3; do
		eventually job_is_ready "${array}_$task"
		assert_prints "$(job_endpoint "${array}_$task")" resolve "${array}_$task"
	done
	resolve_fails 4 "job ${array}_9 is queued" "${array}_9"
	resolve_fails 3 'you have no job' "${array}_7"
	resolve_fails 5 "${array}_3 (node" sweep
	resolve_fails 5 "${array}_0 (node" "$array"
}

@test "each part of a heterogeneous job has its id" {
	whole=$(as_alice sbatch --parsable -J het -w node1 : -J het -w node2 --wrap 'exec sleep 3600')
	eventually job_is "$whole" $'RUNNING\nRUNNING'
	publish "$((whole + 1))" node2:4001
	set_comment "$whole+0" "devssh=node1:4000,job=$whole,restart=0,step=batch"
	assert_prints node1:4000 resolve "$whole+0"
	assert_prints node2:4001 resolve "$whole+1"
	resolve_fails 5 "$whole+1 (node2)" het
}

@test "a job in a hidden partition is found" {
	on login root scontrol create PartitionName=unseen Nodes=node1 Hidden=YES
	after_test cluster-service reset
	start_job -J shy --partition=unseen
	assert_prints "$(job_endpoint "$job")" resolve shy
}

@test "an id asks the controller for that job alone" {
	local array parts before id
	array=$(submit --hold --array=1-5)
	parts=$(as_alice sbatch --parsable --hold -n1 : -n1 --wrap true)
	start_job
	before=$(requests 'REQUEST_JOB_USER_INFO|REQUEST_FED_INFO')
	resolve "$job"
	for id in "${array}_4" "$parts+1"; do
		resolve_fails 4 "job $id is queued" "$id"
	done
	assert_prints "$before" requests 'REQUEST_JOB_USER_INFO|REQUEST_FED_INFO'

	start_job -J "${array}_9"
	assert_prints "$(job_endpoint "$job")" resolve "${array}_9"
}

@test "a job that is still completing is said to have ended as it did" {
	job=$(submit)
	eventually task_pid "$job"
	hang_service "$(job_field "$job" %N)" slurmd
	as_alice scancel "$job"
	resolve_fails 3 'has ended (CANCELLED)' "$job"
	job_is "$job" COMPLETING
}
