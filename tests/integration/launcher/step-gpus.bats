#!/usr/bin/env bats
# Our steps ask for the GPUs that the job has on each node.

load ../helpers
load ../lib/attach
load gpus

setup_file() {
	set_up_gpus
}

@test "--gpus on two nodes, and on only one of them" {
	start_step '--nodes=2 --gpus=8' ''
	gpus_are 0 '0: 0 1 2 3|1: 0 1 2 3'
	assert_prints '1: 0 1 2 3' gpus_beside_ranks "$job.node2"
	has_clean_record "$job"
}

@test "a step on fewer nodes than its job" {
	start_step '--nodes=2 --gpus=8' '--nodes=1 --ntasks=1 --nodelist=node2 --gpus=4'
	gpus_are 0 '0: 0 1 2 3'
}

@test "nodes with unequal counts" {
	eventually task_pid "$(submit --nodelist=node1 --gres=gpu:3)"
	start_step '--nodes=2 --gpus=4' ''
	gpus_are 0 '0: 3|1: 0 1 2'
	has_clean_record "$job"
}

@test "--gpus-per-node with --cpus-per-gpu and --mem-per-gpu" {
	start_step '--nodes=2 --ntasks=2 --gpus-per-node=2 --cpus-per-gpu=1 --mem-per-gpu=100M' ''
	gpus_are 0 '0: 0 1|1: 0 1'
}

@test "a job that has its node to itself, and so more GPUs than it asked for" {
	sed -i 's/OverSubscribe=[^ ]*//' /etc/slurm/slurm.conf
	cluster-service reset
	start_step '--exclusive --nodes=1 --ntasks=1 --gres=gpu:1' ''
	gpus_are 0 '0: 0'
	assert_prints '0 1 2 3' ssh_job "$job.batch" "$CUDA"
	assert_matches "$(ssh_job "$job.batch" cat /proc/self/cgroup)" 'step_[1-9]'
}

@test "GPUs of two types" {
	printf 'Name=gpu Type=%s File=/dev/nvidia%s\n' a100 '[0-1]' v100 '[2-3]' >/etc/slurm/gres.conf
	sed -i 's/Gres=gpu:4/Gres=gpu:a100:2,gpu:v100:2/' /etc/slurm/slurm.conf
	cluster-service reset
	start_step '--nodes=1 --nodelist=node1 --ntasks=1 --gres=gpu:a100:1,gpu:v100:2' --gres=gpu:v100:1
	gpus_are 0 '0: 2'
	start_step '--nodes=1 --nodelist=node2 --ntasks=2 --gpus-per-task=2' ''
	gpus_are 0 '0: 0 1|1: 2 3'
}

@test "a shard of a GPU" {
	echo 'Name=shard Count=4' >>/etc/slurm/gres.conf
	sed -i 's/Gres=gpu:4/Gres=gpu:4,shard:4/; s/GresTypes=gpu/&,shard/' /etc/slurm/slurm.conf
	cluster-service reset
	eventually task_pid "$(submit --nodelist=node1 --gres=gpu:1)"
	start_step '--nodelist=node1 --gres=shard:1' ''
	gpus_are 0 '0: 1'
}

@test "a part of a heterogeneous job" {
	local leader

	leader=$(as_alice sbatch --parsable --nodelist=node1 --gres=gpu:1 : --nodelist=node2 --ntasks=2 \
		--gpus-per-task=1 --wrap "srun --het-group=1 $RANK")
	job=$leader
	eventually assert_prints '0: 0|1: 1' gpus_of_ranks 0
	assert_prints '0: 0|1: 1' gpus_beside_ranks "$leader+1"
	assert_prints 1 as_alice devssh exec "$leader+1.rank1" -- "$CUDA"
}
