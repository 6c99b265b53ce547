#!/usr/bin/env bats
# A job's used steps are read from a credential, which differs by release and by configuration.

load ../integration/helpers

# refuses_under KEY=VALUE...: with those in slurm.conf.
refuses_under() {
	set_slurm_conf MaxStepCount=8 "$@"
	job=$(submit --wrap 'for i in 1 2 3; do srun true; done; exec sleep 3600')
	eventually task_pid "$job"
	as_alice devssh ps "$job"
	run -1 as_alice devssh ps "$job"
	assert_contains "$output" 'has used 4 of the 8 steps'
}

@test "steps are counted under MUNGE" {
	refuses_under
}

@test "steps are counted where a node manages them" {
	refuses_under SlurmctldParameters=enable_stepmgr PrologFlags=Contain
}

@test "steps are counted under Slurm's own authentication" {
	head -c 1024 /dev/urandom | install -m 600 -o slurm /dev/stdin /etc/slurm/slurm.key
	on login root install -d -o slurm /run/slurmctld
	refuses_under AuthType=auth/slurm CredType=cred/slurm
}
