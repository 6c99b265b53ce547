#!/usr/bin/env bats
# Ranks under real launchers. Each rank prints its own number and pid, and devssh must agree.
# shellcheck disable=SC2016,SC2154 # the jobs expand these, and bats sets stderr

load ../helpers
load ../lib/conda
load ../lib/ranks

BIN=$CONDA_ENVIRONMENT/bin
CRASH=/home/alice/crash

setup_file() {
	set_up_laptop
	install -m 644 "$PROGRAMS/launched.py" /srv/launched.py
	install /dev/stdin /srv/rank <<-'EOF'
		#!/bin/sh
		printf 'rank %s is %s\nbegun\n' "$(printenv "$1")" $$
		exec sleep 3600
	EOF
}

# start COUNT COMMAND [SBATCH_OPTION...]
start() {
	job=$(submit "${@:3}" --wrap "$2")
	PATIENCE=120 eventually have_begun "$job" "$1"
}

own_numbers() {
	job_output "$job" | sed -n 's/^rank \(.*\) is /\1: /p' | sort
}

pid_of_rank() {
	own_numbers | sed -n "s/^$1: //p"
}

# listed FORMAT: a line for each rank, by jq.
listed() {
	as_alice devssh ps --json "$job" | jq -r ".[] | select(.rank != null) | \"\(.rank): $1\"" | sort
}

on_all() {
	as_alice devssh exec --all "$job" -- sh -c "$1" </dev/null | sort
	return "${PIPESTATUS[0]}"
}

# all_agree RANK...: ps, exec --all, and the names of those ranks.
all_agree() {
	local rank

	assert_prints "$(own_numbers)" listed '\(.pid)'
	run -0 on_all 'echo $DEVSSH_PID'
	assert_equal "$output" "$(own_numbers)"
	for rank; do
		assert_prints "$(pid_of_rank "$rank")" ssh_job "$job.rank$rank" 'echo $DEVSSH_PID'
	done
}

open_mpi_is_right() {
	start 4 "$1 --bind-to none /srv/rank OMPI_COMM_WORLD_RANK" --nodes=2 --ntasks-per-node=2
	all_agree 1 2
	assert_prints $'0: node1 batch\n1: node1 batch\n2: node2 0\n3: node2 0' listed '\(.node) \(.step)'
}

@test "Open MPI 4, whose first node's ranks are in the batch step" {
	open_mpi_is_right mpirun.openmpi
	assert_equal "$(as_alice devssh-resolve --places "$job" | grep rank | xargs)" "$(echo "$job".rank{0..3})"
	run -0 --separate-stderr as_alice devssh exec --all "$job.step0" -- echo here
	assert_equal "$(sort <<<"$output")" $'2: here\n3: here'
	assert_contains "$stderr" 'ranks 0-1 of 4 are missing from step 0; another step may have them'
}

@test "Open MPI 5" {
	needs_conda
	open_mpi_is_right "$BIN/mpirun"
}

@test "Open MPI's daemon is no rank on a node that has none" {
	start 2 'mpirun.openmpi -n 2 --bind-to none /srv/rank OMPI_COMM_WORLD_RANK' --nodes=2 --ntasks-per-node=2
	all_agree 0
}

@test "MPICH's Hydra" {
	start 4 'mpiexec.hydra /srv/rank PMI_RANK' --nodes=2 --ntasks-per-node=2
	all_agree 3
}

@test "Lightning, whose first rank starts the others" {
	needs_conda
	start 3 "DEVICES=3 $BIN/python /srv/launched.py fabric; true"
	all_agree 0 2
}

@test "Lightning on two nodes" {
	needs_conda
	start 4 "DEVICES=2 MASTER_ADDR=node1 MASTER_PORT=29611 \
		srun sh -c 'NODE_RANK=\$SLURM_NODEID $BIN/python /srv/launched.py fabric; true'" --nodes=2
	all_agree 3
}

@test "Accelerate" {
	needs_conda
	start 2 "$BIN/accelerate launch --multi_gpu --num_processes=2 /srv/launched.py plain; true"
	all_agree 1
}

@test "torch.multiprocessing.spawn is one rank, which is the program" {
	local parent

	needs_conda
	start 2 "$BIN/python /srv/launched.py spawn; true" --devssh
	parent=$(job_output "$job" | sed -n 's/^parent is //p')
	assert_prints "0: $parent" listed '\(.pid)'
	assert_prints "0: $parent" on_all 'echo $DEVSSH_PID'
	assert_prints "$parent" ssh_job "$job" 'echo $DEVSSH_PID'
}

@test "\$DEVSSH_PID is the program under scripts and wrappers, in every place" {
	local place

	start 1 "DEVSSH_PID=1 srun --container-image=$DEBIAN --container-mounts=/srv/rank:/srv/rank \
		sh -c 'timeout 3600 /srv/rank SLURM_PROCID; true'; true" --devssh
	all_agree 0
	for place in '' .host .batch .step0; do
		assert_prints "$(pid_of_rank 0)" ssh_job "$job$place" 'echo $DEVSSH_PID'
	done
	assert_contains "$(ssh_job -tt "$job" <<<'echo "pid=$DEVSSH_PID."; exit')" "pid=$(pid_of_rank 0)."
}

@test "it is also a program that has written over its environment" {
	start 1 "perl -e '\$0 = q(title); \$| = 1; print qq(rank 0 is \$\$\nbegun\n); sleep'; true"
	all_agree
}

@test "a script that sets RANK for srun or a monitor has no ranks of its own" {
	start 1 'export RANK=0 LOCAL_RANK=0; sleep 3600 & srun /srv/rank SLURM_PROCID; true'
	all_agree 0
}

@test "ranks that have died are named" {
	local missing='ranks 1,3 of 4 are missing from step 0'

	start 4 'srun --wait=0 --kill-on-bad-exit=0 /srv/rank SLURM_PROCID' --nodes=2 --ntasks-per-node=2
	kill "$(pid_of_rank 1)" "$(pid_of_rank 3)"
	eventually not kill -0 "$(pid_of_rank 1)" "$(pid_of_rank 3)"
	run -0 --separate-stderr as_alice devssh ps "$job"
	assert_contains "$stderr" "$missing"
	run -1 --separate-stderr on_all 'echo here'
	assert_equal "$output" $'0: here\n2: here'
	assert_contains "$stderr" "$missing"
	assert_prints '2: here' as_alice devssh exec --all "$job.node2" -- echo here
	run -3 as_alice devssh stacks "$job.rank3"
	assert_contains "$output" "rank 3 of job $job has ended or has yet to start"
}

@test "torchrun's ranks keep their numbers when they are held" {
	local who='echo $SLURMD_NODENAME $RANK $(cat /etc/devssh-image) ${DEVSSH_PID-none}'

	needs_conda
	after_test rm -f "$CRASH"
	start 4 "srun --devssh-hold=1h --container-image=$DEBIAN $MOUNT_CONDA,/srv/launched.py:/srv/launched.py,/home/alice:/home/alice \
		sh -c 'exec $BIN/torchrun --nnodes=2 --nproc-per-node=2 --node-rank=\$SLURM_NODEID \
		--master-addr=node1 /srv/launched.py plain $CRASH'" --nodes=2
	all_agree
	assert_equal "$(as_alice devssh-resolve --places "$job" | grep rank | xargs)" "$(echo "$job".rank{0..3})"
	touch "$CRASH"
	eventually job_has_printed "$job" "connect with: ssh $job.node2.rank2.lab"
	assert_prints $'0: node1 false\n1: node1 false\n2: node2 true\n3: node2 true' listed '\(.node) \(.state == "held")'
	assert_prints 'node2 3 debian none' ssh_job "$job.rank3" "$who"
	assert_prints "node1 1 debian $(pid_of_rank 1)" ssh_job "$job.rank1" "$who"
	is_refused 3 'its ranks there are: 2-3' devssh shell "$job.node2.rank1"

	kill -KILL "$(pid_of_rank 0)"
	eventually job_has_printed "$job" "connect with: ssh $job.node1.rank0.lab"
	run -0 on_all "$who"
	assert_equal "$output" "$(printf '%s: node%s %s debian none\n' 0 1 0 1 1 1 2 2 2 3 2 3)"
}

@test "a task that is held is listed and reached, and what it left behind is no rank" {
	job=$(submit --ntasks=2 --nodes=1 --wrap "srun --devssh-hold=1h --container-image=$BUSYBOX \
		sh -c '[ \$SLURM_PROCID = 1 ] || exec sleep 3600; sleep 3601 & exit 5'")
	eventually job_has_printed "$job" "$job.node1.rank1.lab"
	assert_matches "$(as_alice devssh ps "$job")" $'\n1 +node1 +0 +- +held '
	run -0 on_all "$WHO"
	assert_equal "$output" $'0: node1 0 busybox\n1: node1 1 busybox'
}
