#!/usr/bin/env bats
# From a session, sbatch acts as on the login node, and srun as in the batch script.
# shellcheck disable=SC2016 # the jobs and sessions expand these

load ../helpers

ONE_TASK='--nodes=1 --ntasks=1 --cpus-per-task=1 --mem=1000 --gpus=1 --cpu-bind=map_cpu:0 --label --job-name=one'
HOME_MOUNT=--container-mounts=/home/alice:/home/alice
TWO_NODES=(--nodes=2 --ntasks=4 --mem=1500 --gpus-per-node=2 --job-name=train)

setup_file() {
	set_up_laptop
	# Writes what its task got to the file DIRECTORY/TASK, less what differs between any two runs.
	install --owner=alice /dev/stdin /home/alice/probe <<-'EOF'
		#!/bin/bash
		mkdir -p "$1"
		{
			grep Cpus_allowed_list /proc/self/status
			for gpu in /dev/nvidia[01]; do echo "$gpu $(head -c0 "$gpu" 2>&1)"; done
			[[ ! $SLURM_STEP_ID ]] || scontrol show step "$SLURM_JOB_ID.$SLURM_STEP_ID" | grep -o 'TRES=.*'
			env | grep -E '^(_?SLURM|SRUN|SBATCH|PMI|CUDA|DEVSSH|BASH_|VSCODE|TORCH|MASTER|[A-Z_]*(RANK|WORLD_SIZE))' |
				sed -E '/^SLURM_SUBMIT_HOST=/d
					s/^(PMI_JOBID|SLURM_(JOB_?ID|STEP_?ID|TASK_PID|[A-Z_]*(PORT|_TIME|IPADDR|COMM_HOST)))=.*/\1/' | sort
		} >"$1/${SLURM_STEP_ID:+task}$SLURM_PROCID"
	EOF
	install --owner=alice /dev/stdin /home/alice/two-nodes.sh <<-'EOF'
		#!/bin/sh
		#SBATCH --nodes=2 --wait --quiet
		/home/alice/probe "$1"
		srun /home/alice/probe "$1"
	EOF
	# As torchrun's worker.
	install --owner=alice /dev/stdin /home/alice/worker <<-'EOF'
		#!/bin/sh
		export RANK=0 LOCAL_RANK=0 WORLD_SIZE=1 MASTER_PORT=29500 TORCHELASTIC_RUN_ID=none
		exec sh -c 'echo begun; exec sleep 3600'
	EOF
}

setup() {
	rm -rf /home/alice/{real,ours}
}

# start_step 'SRUN_OPTION...' SBATCH_OPTION...: the script probes, and then runs one worker. Sets `job`.
start_step() {
	job=$(submit "${@:2}" --wrap "${BEFORE-}
		srun --overlap /home/alice/probe /home/alice/real; srun $1 sh -c \"\$(cat /home/alice/worker)\"")
	eventually job_has_printed "$job" begun
}

probes_agree() {
	[[ -f /home/alice/real/task0 ]]
	diff -r --ignore-matching-lines="${UNKNOWN-^$}" /home/alice/{real,ours}
}

# srun_is_the_scripts PLACE [COMMANDS]
srun_is_the_scripts() {
	rm -rf /home/alice/ours
	ssh_job "$1" "cd /home/alice; ${2-} srun --overlap /home/alice/probe /home/alice/ours"
	# The one difference is the mark by which devssh tells a session's steps from the job's own.
	assert_contains "$(</home/alice/ours/task0)" SLURM_DEVSSH_SESSION_OF=
	sed -i /^SLURM_DEVSSH_SESSION_OF=/d /home/alice/ours/task*
	probes_agree
}

# sbatch_is_the_login_nodes PLACE [COMMANDS]
sbatch_is_the_login_nodes() {
	rm -rf /home/alice/{real,ours}
	as_alice sh -c "${2-} sbatch two-nodes.sh real"
	ssh_job "$1" "cd /home/alice; ${2-} sbatch two-nodes.sh ours"
	probes_agree
}

both_are_as_expected() {
	srun_is_the_scripts "$1"
	sbatch_is_the_login_nodes "$1"
}

@test "from a one-task step on the host" {
	start_step "$ONE_TASK --mpi=pmi2 --devssh" "${TWO_NODES[@]}"
	assert_prints '1 0' ssh_job "$job" 'echo $SLURM_NTASKS $RANK'
	both_are_as_expected "$job"
}

@test "from a one-task step in a container" {
	start_step "$ONE_TASK --container-image=$DEBIAN $HOME_MOUNT" --devssh "${TWO_NODES[@]}"
	both_are_as_expected "$job"
}

@test "from the batch script's own environment" {
	BEFORE='export SLURM_CPU_BIND=none WORLD_SIZE=4' start_step "$ONE_TASK" --devssh "${TWO_NODES[@]}"
	both_are_as_expected "$job.batch"
}

@test "on the script's node, what it exported holds too" {
	BEFORE='export SLURM_CPU_BIND=none SLURM_MPI_TYPE=pmi2' \
		start_step "$ONE_TASK --container-image=$BUSYBOX $HOME_MOUNT" --devssh --distribution=cyclic "${TWO_NODES[@]}"
	srun_is_the_scripts "$job.step1"
}

@test "beside a rank on another node, by an attach step" {
	start_step "$ONE_TASK --nodelist=node2" "${TWO_NODES[@]}"
	assert_prints node2 ssh_job "$job.rank0" hostname
	both_are_as_expected "$job.rank0"
}

@test "on a node where only the attach step runs" {
	start_step '--overlap --nodes=1 --ntasks=1 --nodelist=node1' --nodes=2 --ntasks-per-node=2 --mem-per-cpu=50 --gres=gpu:1
	# These only describe the job, and the session's environment is the login node's.
	UNKNOWN='^SLURM_\(CLUSTER_NAME\|EXPORT_ENV\|JOB_CPUS_PER_NODE\|JOB_GPUS\|NODE_ALIASES\|SUBMIT_DIR\)=' \
		srun_is_the_scripts "$job.node2"
	sbatch_is_the_login_nodes "$job.node2"
}

@test "whatever way the job asked for its tasks" {
	local shape

	for shape in '--nodes=2' '--ntasks=2 --cpus-per-task=2' '--nodes=2 --ntasks-per-node=2 --gpus-per-task=1' \
		'--ntasks=2 --nodelist=node2 : --ntasks=1 --nodelist=node1'; do
		echo "with $shape:"
		rm -rf /home/alice/real
		# shellcheck disable=SC2086
		start_step '--nodes=1 --ntasks=1 --nodelist=node2' $shape
		srun_is_the_scripts "$job.rank0"
		cancel_all_jobs
	done
}

@test "under salloc" {
	background salloc as_alice salloc --devssh "${TWO_NODES[@]}" \
		sh -c "srun --overlap ./probe real; srun $ONE_TASK ./worker"
	eventually has_printed salloc begun
	both_are_as_expected train
}

@test "with no plugin, from a container" {
	set_plugstack "required $CONTAINER_PLUGIN"
	start_step "$ONE_TASK --container-image=$DEBIAN $HOME_MOUNT" "${TWO_NODES[@]}"
	both_are_as_expected "$job"
}

@test "what the user set stays, before the job or in the session" {
	local own='export SLURM_NTASKS=3 RANK=7; unset SLURM_MEM_PER_NODE;'

	BEFORE="export SLURM_TIME_FORMAT=relative SBATCH_JOB_NAME=mine PATH=/venv/bin:\$PATH
		($own srun --overlap /home/alice/probe /home/alice/own)" \
		start_step "$ONE_TASK" --devssh "${TWO_NODES[@]}"
	rm -r /home/alice/real
	mv /home/alice/{own,real}
	srun_is_the_scripts "$job.rank0" "$own"
	run -0 ssh_job "$job.rank0" 'SLURM_NTASKS=3 sbatch --quiet --wait --output=new --wrap "echo \$SLURM_JOB_NAME \
		\$SLURM_TIME_FORMAT \$SLURM_NTASKS \${PATH%%:*}"; cat new'
	assert_output 'mine relative 3 /venv/bin'
}

@test "salloc, and srun with the job's id unset, make a job as on the login node" {
	local command

	start_step "$ONE_TASK --devssh" "${TWO_NODES[@]}"
	for command in 'salloc --quiet --nodes=2 srun' 'env -u SLURM_JOB_ID srun --quiet --nodes=2'; do
		rm -rf /home/alice/{real,ours}
		as_alice sh -c "$command ./probe real"
		ssh_job "$job" "$command ./probe ours"
		probes_agree
	done
}

@test "if the job cannot be read, srun says so and goes on" {
	start_step "$ONE_TASK --nodelist=node2 --devssh" "${TWO_NODES[@]}"
	background session ssh_job "$job" 'mkfifo go; echo open; cat go; srun --version'
	after_test rm /home/alice/go
	eventually has_printed session open
	hang_service login slurmctld
	: >/home/alice/go
	finish session
	assert_status 0
	assert_contains "$output$stderr" "devssh: the variables of this session's task stay in force: the Slurm controller has not answered"
}
