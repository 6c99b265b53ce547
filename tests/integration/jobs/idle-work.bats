#!/usr/bin/env bats
# --devssh-idle: a job that is working is never idle. Each test runs its jobs side by side.
# shellcheck disable=SC2016 # the jobs expand these

load ../helpers
load ../lib/conda

export BATS_TEST_TIMEOUT=240

# Time enough to log in on a busy machine.
IDLE=--devssh-idle=8s
STREAM="/usr/bin/python3 $PROGRAMS/slow_stream.py"

setup_file() {
	set_up_laptop
	# A seventh of a CPU, and no I/O, until ~/enough is there. It then only waits.
	install /dev/stdin /home/alice/compute <<-'END'
		#!/usr/bin/python3
		import os, signal, time

		while not os.path.exists("/home/alice/enough"):
		    until = time.process_time() + 0.05
		    while time.process_time() < until:
		        pass
		    time.sleep(0.3)
		signal.pause()
	END
}

setup() {
	declare -gA jobs=()
	after_test rm -f /home/alice/enough
}

# add_job NAME [SBATCH_OPTION...]
add_job() {
	start_job "$IDLE" "${@:2}"
	jobs[$1]=$job
}

# add_tmux_job NAME COMMAND [SBATCH_OPTION...]: a session leaves COMMAND in tmux.
add_tmux_job() {
	add_job "$1" "${@:3}"
	ssh_job "$job" "tmux new-session -d ${2@Q}"
}

# They outlast a job that starts after them, with twice their idle time.
all_are_kept() {
	local name

	PATIENCE=60 eventually job_is "$(submit --devssh-idle=16s)" CANCELLED
	for name in "${!jobs[@]}"; do
		job_field "${jobs[$name]}" %T | not grep -vx RUNNING || fail "\"$name\" was ended"
	done
}

all_end() {
	local name

	for name in "${!jobs[@]}"; do
		PATIENCE=90 eventually job_has_printed "${jobs[$name]}" 'devssh: ending job' ||
			fail "\"$name\" was kept"
	done
}

next_step() {
	as_alice srun --jobid="$1" --overlap --nodes=1 --ntasks=1 printenv SLURM_STEP_ID
}

@test "computing keeps a job, on any node and wherever it was started, until it stops" {
	add_job task --wrap 'exec ./compute'
	add_tmux_job tmux /home/alice/compute
	add_tmux_job 'step from tmux' 'srun --overlap -N1 -n1 -w node2 /home/alice/compute' --nodes=2
	printf '%s\n' '#!/bin/sh' 'srun --het-group=1 ./compute' >/home/alice/parts
	jobs[part]=$(as_alice sbatch --parsable "$IDLE" -w node1 : -w node2 parts)
	add_job 'other node' --nodes=2 --wrap 'srun --overlap -N1 -n1 -w node2 ./compute'
	add_job 'every node' --nodes=2 --devssh-idle=20s --wrap 'srun --overlap -N2 -n2 ./compute'
	all_are_kept
	# While its own node works, the server spends no step on the others.
	assert_prints 1 next_step "$job"
	unset 'jobs[every node]'
	touch /home/alice/enough
	all_end
}

@test "so do slow I/O, short-lived processes, and work that cannot be seen" {
	add_job 'short processes' --wrap 'while sleep 1; do timeout 0.3 sh -c "while :; do :; done"; done'
	add_tmux_job orphans 'while sleep 2; do (timeout 0.4 sh -c "while :; do :; done" &); done'
	add_job 'short steps' --nodes=2 --wrap 'while sleep 2; do srun -N1 -n1 -w node2 sleep 1; done'
	add_job writer --wrap 'while sleep 1; do printf "%4000s\n" x >>/dev/null; done'
	# No driver stands behind the cluster's GPUs, so only their paths can be opened.
	add_job gpu --gpus=2 --wrap "python3 -c 'import os, signal; os.open(\"/dev/nvidia0\", os.O_PATH); signal.pause()'"
	add_tmux_job tcp "$STREAM receive tcp 7001" --nodelist=node1
	add_job udp --nodelist=node1 --wrap "$STREAM receive udp 7001"
	for protocol in tcp udp; do
		background "$protocol" on node1 alice /usr/bin/python3 "$PROGRAMS/slow_stream.py" send "$protocol" 7001
	done

	# The kernel closes /proc/PID to the owner of a program that cannot be read.
	after_test rm /srv/closed-bash
	install -m 711 /bin/bash /srv/closed-bash
	on node2 root mount -t proc -o hidepid=2 proc /proc
	after_test on node2 root umount /proc
	add_job unreadable --nodelist=node1 --wrap '/srv/closed-bash -c "while sleep 2; do :; done"'
	add_job hidden --nodelist=node2 --wrap '/srv/closed-bash -c "while sleep 2; do :; done"'
	all_are_kept
}

@test "what only waits does not keep a job, nor do devssh's own questions" {
	add_tmux_job 'tmux and a shell' bash
	ssh_job "$job" 'eval "$(ssh-agent)"'
	add_tmux_job 'lent tmux' bash --container-image="$DEBIAN"
	add_job 'loop of sleeps' --wrap 'while sleep 1; do :; done'
	background strangers as_bob sh -c \
		"while :; do echo SSH-2.0-brief | timeout 1 nc $(job_node "$job") $(job_port "$job"); sleep 0.5; done"
	# Its warning passes through the job's own srun.
	jobs['inner step']=$(submit --wrap 'srun --devssh-idle=2s sleep 3600')
	add_tmux_job srun 'srun --overlap -N2 -n2 sleep 3600' --nodes=2
	background ps as_alice sh -c "while devssh ps $job; do sleep 1; done"
	all_end
}

@test "nor do VS Code's server and JupyterLab with a kernel" {
	needs_conda
	add_job code --wrap "$CONDA_ENVIRONMENT/bin/node \
		$CONDA_ENVIRONMENT/share/openvscode-server/out/server-main.js --telemetry-level off \
		--server-data-dir code --host 127.0.0.1 --port 7002"
	add_job jupyter --wrap "PATH=$CONDA_ENVIRONMENT/bin:\$PATH jupyter lab --no-browser \
		--sock jupyter.sock --IdentityProvider.token=secret --LabApp.extension_manager=readonly"
	PATIENCE=90 eventually as_alice test -S jupyter.sock
	on "$(job_node "$job")" alice curl -fsS --unix-socket jupyter.sock -d '{}' 'localhost/api/kernels?token=secret'
	all_end
	job_has_printed "${jobs[code]}" 'Web UI available'
	job_has_printed "${jobs[jupyter]}" 'Kernel started'
}

@test "never turns off the time of an #SBATCH line, of salloc and of another server; exec --all keeps a job" {
	printf '%s\n' '#!/bin/sh' "#SBATCH $IDLE" 'sleep 3600' >/home/alice/script
	jobs[directive]=$(as_alice sbatch --parsable --devssh-idle=never script)
	background salloc as_alice salloc -J allocation "$IDLE" srun --devssh-idle=never sleep 3600
	eventually has_printed salloc 'is ready'
	jobs[salloc]=$(as_alice squeue --noheader --name=allocation --format=%A)
	add_job 'inner step' --nodes=2 --wrap 'srun -N1 -n1 -w node2 --devssh-idle=never sleep 3600'
	add_job script --devssh-idle=never --wrap "srun $IDLE sleep 3600"
	add_job 'exec --all' --wrap 'srun sleep 3600'
	eventually task_pid "$job"
	background all as_alice devssh exec --all "$job" -- sleep 3600
	all_are_kept
}
