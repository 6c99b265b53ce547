#!/usr/bin/env bats
# Each kind of job, under systemd and cgroup v2.
# shellcheck disable=SC2016,SC2154 # the jobs expand these; the helpers set `job` and `pid`

load helpers
load ../integration/lib/hold

# Larger than the session can become, so that the kernel would choose it by size alone.
TRAINING='perl -e '\''$| = 1; vec($kept, 120 << 20, 8) = 1; print "training\n";
	select undef, undef, undef, 0.2 until -e "go"; print "trained\n"'\'

# outlasts_hog: $job ends well, though a session of its own has run out of memory.
outlasts_hog() {
	after_test rm -f /home/alice/go
	eventually job_has_printed "$job" training
	eventually job_is_ready "$job"
	eventually in_own_step ssh_job "$job"
	run ! ssh_job "$job" 'tail /dev/zero'
	assert_contains "$output" 'devssh: the job is out of memory'
	ssh_job "$job" touch go
	eventually job_has_printed "$job" trained
	eventually job_is "$job" COMPLETED
}

@test "the main job: a session is in its container and cgroup, and ends with it" {
	start_job "$IN_BUSYBOX"
	lands_in_container 0
	assert_contains "$(cgroup_of "$pid")" "$SCOPE/job_$job/"
	run -0 as_alice devssh-resolve --check "$job"

	as_alice scancel "$job"
	finish session
	eventually job_is "$job" CANCELLED
	eventually not test -e "$SCOPE/job_$job"
}

@test "a session finds the container of an inner step, and outlives a restart of slurmd" {
	start_container --devssh
	lands_in_container 1
	systemctl restart slurmd
	assert_prints 'busybox 0' ssh_job "$job" 'echo $(cat /etc/devssh-image) $SLURM_STEP_ID'
	kill -0 "$pid"
}

@test "an attach step reaches a job that has no server" {
	start_container
	lands_in_container 1
}

# holds_at PTRACE_SCOPE
holds_at() {
	set_ptrace_scope "$1"
	submit_step --devssh-hold=1h "$IN_BUSYBOX" false
	eventually is_held "$job" 1
	assert_prints busybox ssh_job "$job" cat /etc/devssh-image
}

@test "a failed task is held in its container" {
	holds_at 0
}

@test "it is held at ptrace_scope 2 as well" {
	holds_at 2
}

@test "a container borrows the host's Slurm commands and scp" {
	set_ptrace_scope 1
	start_job --job-name=train "$IN_BUSYBOX"
	laptop sh -c 'echo copied >file && scp -O file train.lab:/tmp/'
	assert_prints $'copied\ntrain\nnode1' \
		ssh_job train 'cat /tmp/file; squeue --noheader --format=%j; srun --overlap uname -n'
}

@test "a session that runs out of memory is killed, and the job completes" {
	job=$(submit --devssh --mem=200M --wrap "$TRAINING")
	outlasts_hog
}

@test "so it does where Slurm kills a whole step for that" {
	set_slurm_conf TaskPluginParam=OOMKillStep
	job=$(submit --mem=200M --wrap "set -e; srun --devssh $TRAINING; echo saved")
	outlasts_hog
	job_has_printed "$job" saved
}

@test "a job that ends under a session keeps a clean record" {
	after_test rm -f /home/alice/go
	job=$(submit --devssh --wrap 'until [ -e go ]; do sleep 0.2; done')
	eventually in_own_step ssh_job "$job"
	stay session ssh_job "$job"
	touch /home/alice/go
	eventually assert_prints 'JobState=COMPLETED ExitCode=0:0 DerivedExitCode=0:0' job_record "$job"
}
