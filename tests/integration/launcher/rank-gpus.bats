#!/usr/bin/env bats
# GPU N beside a rank is that rank's GPU N, for each way of asking for GPUs.
# shellcheck disable=SC2016 # the jobs expand these

load ../helpers
load ../lib/attach
load gpus

setup_file() {
	set_up_gpus
}

@test "--gpus-per-task, on a node where another job has the first GPU" {
	eventually task_pid "$(submit --nodelist=node1 --gres=gpu:1)"
	start_step '--nodes=1 --nodelist=node1 --ntasks=2 --gpus-per-task=1' ''
	gpus_are 0 '0: 1|1: 2'

	# The session is confined as its rank is.
	assert_prints 2 ssh_job "$job.rank1" env -u CUDA_VISIBLE_DEVICES "$CUDA"
	has_clean_record "$job"
}

@test "--gpus-per-task on two nodes, in containers, with no --devssh" {
	job=$(submit --nodes=2 --ntasks-per-node=2 --gpus-per-task=2 --wrap "srun $IN_CONTAINER $RANK")
	gpus_are 0 '0: 0 1|1: 2 3|2: 0 1|3: 2 3'
}

@test "a task that is held keeps its GPU" {
	job=$(submit --nodes=1 --ntasks=2 --gpus-per-task=1 --wrap "srun --devssh-hold=1h sh -c '$RANK; exit 5'")
	eventually assert_prints '0: 0|1: 1' gpus_of_ranks 0
	as_alice devssh exec "$job.rank1" -- sh -c 'kill $DEVSSH_PID'
	eventually job_has_printed "$job" 'holding job'
	gpus_are 0 '0: 0|1: 1'
}

# gpus_in_tmux PLACE: those of a new pane, in a tmux that stays.
gpus_in_tmux() {
	ssh_job "$1" "tmux new-session -d '$CUDA >/home/alice/pane; tmux wait-for -S done; sleep 3601' &&
		tmux wait-for done && cat /home/alice/pane"
}

@test "a tmux pane has the GPUs of the rank beside which it was opened" {
	start_step '--nodes=1 --ntasks=2 --gpus-per-task=1' ''
	eventually assert_prints '0: 0|1: 1' gpus_of_ranks 0
	assert_prints 0 gpus_in_tmux "$job.rank0"
	assert_prints 1 gpus_in_tmux "$job.rank1"
	assert_prints '0 1' gpus_in_tmux "$job.batch"
}

@test "a server in a task that is bound to its own GPU" {
	background job as_alice srun --devssh --job-name=bound --ntasks=2 --nodes=1 --gpus-per-task=1 "$RANK"
	eventually has_printed job 'rank 1: 1'
	job=$(as_alice squeue --noheader --name=bound --format=%A)
	eventually job_is_ready "$job"
	assert_prints 0 ssh_job "$job" "$CUDA"
	assert_prints 1 ssh_job "$job.rank1" "$CUDA"
}

@test "two steps with one GPU each, and one with none" {
	local srun='srun --overlap --ntasks=1'

	start_job --ntasks=2 --gres=gpu:2 --wrap "
		for gres in gpu:1 gpu:1; do
			srun --exact --ntasks=1 --mem=100M --gres=\$gres $RANK >>slurm-\$SLURM_JOB_ID.out &
			until grep -q \"^step \$((step += 0)) \" slurm-\$SLURM_JOB_ID.out; do sleep 0.1; done
			step=1
		done
		$srun --gres=none $RANK >>slurm-\$SLURM_JOB_ID.out"
	eventually assert_prints '0: none' gpus_of_ranks 2
	gpus_are 0 '0: 0'
	gpus_are 1 '0: 1'
	gpus_are 2 '0: none'
	assert_prints '0 1' ssh_job "$job.batch" "$CUDA"
}

@test "a step that binds its tasks, and has only some of the job's GPUs" {
	start_step '--ntasks=2 --nodes=1 --gres=gpu:4' '--gres=gpu:2 --gpu-bind=per_task:1'
	gpus_are 0 '0: 0|1: 1'
}

@test "--ntasks-per-gpu" {
	# Slurm 24.11 refuses every change to such a job, so no server could publish its port.
	job=$(submit --nodes=1 --gpus=2 --ntasks-per-gpu=1 --wrap "srun $RANK")
	gpus_are 0 '0: 0|1: 1'
}

@test "--gpu-bind with a map, and with a mask" {
	start_step '--nodes=1 --nodelist=node1 --ntasks=2 --gres=gpu:4' --gpu-bind=map_gpu:3,1
	gpus_are 0 '0: 3|1: 1'
	start_step '--nodes=1 --nodelist=node2 --ntasks=2 --gres=gpu:4' --gpu-bind=mask_gpu:0xa,0x5
	gpus_are 0 '0: 1 3|1: 0 2'
}

@test "a program's own choice and order are kept" {
	start_job --ntasks=2 --nodes=1 --gpus-per-task=2 --wrap "srun env CUDA_VISIBLE_DEVICES=1,0 $RANK"
	gpus_are 0 '0: 1 0|1: 3 2'
	cancel_all_jobs
	start_job --ntasks=2 --nodes=1 --gpus-per-task=2 --wrap "srun env -u CUDA_VISIBLE_DEVICES $RANK"
	gpus_are 0 '0: 0 1|1: 2 3'
}

@test "a container that has only its own step's device file" {
	install --owner=alice /dev/stdin /home/alice/contained <<-EOF
		#!/bin/sh
		mkdir -p /home/alice/root
		mount --rbind / /home/alice/root
		cd /home/alice/root
		mount -t tmpfs tmpfs dev
		for name in null zero urandom nvidia1; do
			touch dev/\$name
			mount --bind /dev/\$name dev/\$name
		done
		exec /usr/sbin/chroot . $RANK
	EOF
	start_job --ntasks=2 --gres=gpu:2 --wrap "
		srun --exact --ntasks=1 --mem=100M --gres=gpu:1 $RANK >>slurm-\$SLURM_JOB_ID.out &
		until grep -q '^step 0 ' slurm-\$SLURM_JOB_ID.out; do sleep 0.1; done
		srun --exact --ntasks=1 --mem=100M --gres=gpu:1 unshare -Urm /home/alice/contained >>slurm-\$SLURM_JOB_ID.out"
	gpus_are 1 '0: 1'
}

@test "a task that has cleared its environment keeps the job's GPUs" {
	start_job --gres=gpu:2 --wrap 'srun env -i sleep 3600'
	eventually pgrep --full '^sleep 3600'
	assert_equal "$(ssh_job "$job.step0" "$CUDA" 2>&1)" '0 1'
}

@test "where Slurm chooses by the CPUs, none is selected until the program has opened its GPU" {
	printf 'Name=gpu File=/dev/nvidia%s Cores=%s\n' '[0-1]' 1 '[2-3]' 0 >/etc/slurm/gres.conf
	sed -i 's/Sockets=1 CoresPerSocket=2/Sockets=2 CoresPerSocket=1/' /etc/slurm/slurm.conf
	cluster-service reset
	install --owner=alice /dev/stdin /home/alice/late <<-EOF
		#!/usr/bin/python3
		import os, subprocess, time
		gpus = subprocess.check_output("$CUDA", text=True).strip()
		print(f"step 0 rank {os.environ['SLURM_PROCID']}: {gpus}", flush=True)
		while not os.path.exists("/home/alice/begin"):
		    time.sleep(0.05)
		# With no driver, only this kind of open succeeds.
		files = [os.open(f"/dev/nvidia{number}", os.O_PATH) for number in gpus.split()]
		os.write(1, b"has opened\n")
		time.sleep(3600)
	EOF
	start_job --nodes=1 --ntasks=2 --gres=gpu:4 --wrap 'srun --cpu-bind=cores --gpu-bind=single:1 /home/alice/late'
	eventually assert_prints 2 grep -c '^step' "/home/alice/slurm-$job.out"
	run --separate-stderr ssh_job "$job.rank1" "$CUDA"
	assert_output none
	assert_contains "$stderr" 'devssh: no GPU is selected here, since Slurm does not tell'
	assert_contains "$(gpus_beside_ranks "$job")" '1: devssh: no GPU is selected here'

	touch /home/alice/begin
	eventually assert_prints 2 grep -c '^has opened' "/home/alice/slurm-$job.out"
	gpus_are 0 "$(gpus_of_ranks 0)"
}

@test "a site that constrains no devices" {
	sed -i /ConstrainDevices/d /etc/slurm/cgroup.conf
	cluster-service reset
	start_step '--ntasks=2 --nodes=1 --gpus-per-task=1' ''
	gpus_are 0 '0: 0|1: 1'
}
