# shellcheck shell=bash disable=SC2034,SC2154 # the helpers set and use `job`
# Nodes with four GPUs, and comparing a rank's GPUs with those of what runs beside it.

CUDA=/home/alice/cuda
RANK=/home/alice/rank
IN_CONTAINER="--container-image=$BUSYBOX --container-mounts=/home/alice:/home/alice"

# For `setup_file`.
set_up_gpus() {
	local number

	for number in 2 3; do
		mknod --mode=666 "/dev/nvidia$number" c 195 "$number"
	done
	echo 'Name=gpu File=/dev/nvidia[0-3] Flags=nvidia_gpu_env' >/etc/slurm/gres.conf
	sed -i 's/Gres=gpu:2/Gres=gpu:4/' /etc/slurm/slurm.conf
	cp -a /etc/slurm/. "$SLURM_FILES"
	cluster-service reset
	install --owner=alice "$PROGRAMS/cuda.sh" "$CUDA"
	install --owner=alice /dev/stdin "$RANK" <<-EOF
		#!/bin/sh
		echo "step \$SLURM_STEP_ID rank \$SLURM_PROCID: \$($CUDA)"
		exec sleep 3600
	EOF
	set_up_laptop
}

# gpus_of_ranks STEP: what the ranks of $job have printed, as "0: 2 3|1: 0 1".
gpus_of_ranks() {
	job_output "$job" | sed -n "s/^step $1 rank //p" | sort | paste --serial --delimiters='|'
}

# gpus_beside_ranks PLACE: the same from exec --all, which must not complain.
gpus_beside_ranks() {
	as_alice devssh exec --all "$1" -- "$CUDA" </dev/null 2>&1 | sort | paste --serial --delimiters='|'
}

# gpus_are STEP EXPECTED: the ranks have those, and so have exec --all and a session beside each.
gpus_are() {
	local -a ranks
	local rank

	eventually assert_prints "$2" gpus_of_ranks "$1" || return
	assert_prints "$2" gpus_beside_ranks "$job.step$1" || return
	IFS='|' read -ra ranks <<<"$2"
	for rank in "${ranks[@]}"; do
		assert_equal "$(ssh_job "$job.step$1.rank${rank%%:*}" "$CUDA" 2>&1)" "${rank#*: }" || return
	done
}

# start_step 'SBATCH_OPTIONS' 'SRUN_OPTIONS': a job whose script runs one step of ranks.
start_step() {
	# shellcheck disable=SC2086 # several options
	start_job $1 --wrap "srun $2 $RANK"
}
