#!/usr/bin/env bats
# MPI programs in a session, and under --devssh-hold, with real Open MPI.
# shellcheck disable=SC2016 # the sessions expand these

load ../helpers

GATE=/home/alice/gate

setup_file() {
	set_up_laptop
	mpicc -o /srv/mpi_rank "$PROGRAMS/mpi_rank.c"
	cc -o /srv/pmi2_rank "$PROGRAMS/pmi2_rank.c" -lpmi2
	# The nodes share two processors, and have no fabric.
	as_alice mkdir /home/alice/.openmpi
	printf '%s\n' btl=self,tcp pml=ob1 mpi_yield_when_idle=1 rmaps_base_oversubscribe=1 \
		hwloc_base_binding_policy=none >/home/alice/.openmpi/mca-params.conf
}

setup() {
	after_test rm -f "$GATE"
}

# start_ranks COMMAND [SBATCH_OPTION...]: it starts two ranks, which wait at the gate.
start_ranks() {
	job=$(submit --nodes=2 --ntasks=2 "${@:2}" --wrap "$1 $GATE")
	eventually job_has_printed "$job" 'rank 0 of 2'
	eventually job_has_printed "$job" 'rank 1 of 2'
	eventually job_is_ready "$job"
}

# holders_of FILE: those of alice's processes that have it open.
holders_of() {
	local pid

	for pid in $(pgrep --uid alice); do
		! grep -qxF "$1" <(readlink "/proc/$pid"/fd/*) || echo "$pid"
	done
}

ranks_finish() {
	touch "$GATE"
	eventually job_is "$job" COMPLETED
}

@test "beside a PMIx rank, an MPI program runs alone, and mpirun and srun start their own" {
	start_ranks 'srun --mpi=pmix --devssh /srv/mpi_rank'
	assert_prints 'rank 0 of 1' ssh_job "$job" timeout 20 /srv/mpi_rank
	assert_prints $'0: rank 0 of 1\n1: rank 0 of 1' eval \
		'as_alice devssh exec --all "$job" -- timeout 20 /srv/mpi_rank | sort'
	assert_prints $'rank 0 of 2\nrank 1 of 2' ssh_job "$job" \
		'mpirun --host "$SLURMD_NODENAME:2" -n 2 /srv/mpi_rank | sort'
	assert_prints $'rank 0 of 2\nrank 1 of 2' ssh_job "$job" 'srun --overlap --mpi=pmix /srv/mpi_rank | sort'
	assert_prints '0 0' ssh_job "$job" 'echo "$SLURM_PROCID $SLURM_STEPID"'
	ranks_finish
}

@test "beside a PMI-2 rank, a program runs alone, and only the rank has the descriptor" {
	local rank socket

	start_ranks 'srun --mpi=pmi2 --devssh-hold=1h /srv/pmi2_rank'
	assert_prints 'rank 0 of 1' ssh_job "$job" timeout 20 /srv/pmi2_rank
	assert_prints 'rank 0 of 1' ssh_job "$job" timeout 20 /srv/mpi_rank
	assert_prints $'0: rank 0 of 1\n1: rank 0 of 1' eval \
		'as_alice devssh exec --all "$job" -- timeout 20 /srv/pmi2_rank | sort'
	background session ssh_job "$job" 'echo open; exec sleep 3600'
	eventually has_printed session open
	for rank in $(pgrep --exact pmi2_rank); do
		socket=$(readlink "/proc/$rank/fd/$(grep -zoP '^PMI_FD=\K.*' "/proc/$rank/environ" | tr -d '\0')")
		assert_prints "$rank" holders_of "$socket"
	done
	ranks_finish
}

@test "with the environment of a rank that mpirun started, it is the same" {
	job=$(submit --devssh --wrap "mpirun -n 2 sh -c 'PATH=/of/rank:\$PATH /srv/mpi_rank $GATE; true'")
	eventually job_has_printed "$job" 'rank 1 of 2'
	eventually job_is_ready "$job"
	assert_contains "$(ssh_job "$job" 'echo "$PATH"')" /of/rank:
	assert_prints 'rank 0 of 1' ssh_job "$job" timeout 20 /srv/mpi_rank
	assert_prints $'rank 0 of 2\nrank 1 of 2' ssh_job "$job" 'mpirun -n 2 /srv/mpi_rank | sort'
	ranks_finish
}

@test "a PMIx rank that segfaults is held, while another waits for it" {
	job=$(submit --nodes=2 --wrap "srun --mpi=pmix --devssh-hold=1h /srv/mpi_rank / crash; echo step ended")
	eventually job_has_printed "$job" 'holding job'
	assert_prints 'rank 0 of 1' ssh_job "$job" timeout 20 /srv/mpi_rank
	assert_prints "$job.0" ssh_job "$job" 'echo "$SLURM_JOB_ID.$SLURM_STEPID"'
	assert_lacks "$(job_output "$job")" 'step ended'
	assert_lacks "$(job_output "$job")" 'Error handler invoked'
}

@test "PMIx ranks that succeed under --devssh-hold end as without it" {
	start_ranks 'srun --mpi=pmix --devssh-hold=1h /srv/mpi_rank'
	ranks_finish
	assert_lacks "$(job_output "$job")" error
}
