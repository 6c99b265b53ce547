#!/usr/bin/env bats
# Which of a job's steps and containers a connection lands in.

load ../helpers

IN_DEBIAN="srun --overlap --container-image=$DEBIAN"
IN_BUSYBOX="srun --overlap --container-image=$BUSYBOX"
# Slurm 26.05 numbers the batch step -5.
WHERE='echo "$(cat /etc/devssh-image 2>/dev/null || echo host) ${SLURM_STEP_ID-batch}" |
	sed s/-5/batch/'

setup_file() {
	set_up_laptop
}

# start_script SCRIPT [SBATCH_OPTION...]
start_script() {
	start_job --nodelist=node1 --wrap "$1" "${@:2}"
}

# ssh_with RESOLVER_OPTION COMMAND
ssh_with() {
	ssh_job "-oProxyCommand=ssh login devssh-resolve --connect $1 $job" "$job" "$2"
}

# lands_in 'IMAGE STEP' [RESOLVER_OPTION]
lands_in() {
	assert_prints "$1" ssh_with "${2-}" "$WHERE"
}

# is_refused TEXT [RESOLVER_OPTION]
is_refused() {
	run ! ssh_with "${2-}" 'echo got in'
	assert_contains "$output" "$1"
	assert_lacks "$output" 'got in'
}

# has_sleepers COUNT
has_sleepers() {
	assert_prints "$1" pgrep --count --uid alice --exact sleep
}

# has_passed SECONDS
has_passed() {
	((SECONDS >= $1))
}

@test "a connection right after the ready line lands in the inner srun's container" {
	start_script "STEP_VARIABLE=inner $IN_DEBIAN sleep 3600"
	assert_prints 'debian 0 inner from-debian' ssh_job "$job" \
		'echo $(cat /etc/devssh-image) $SLURM_STEP_ID $STEP_VARIABLE $IMAGE_VARIABLE'
	run -0 ssh_job -tt "$job" <<<exit
	assert_contains "$output" "devssh: job $job, step 0, in its container on node1"
	assert_prints 'debian 0' ssh_plain "$job" "$WHERE"
}

# Later releases of Slurm run a task prolog through slurmstepd's program, which no image has.
# bats test_tags=slurm-22
@test "a connection waits for a step that is still starting" {
	after_test rm -f /home/alice/{prolog,waiting,go}
	printf '%s\n' '#!/bin/sh' 'touch /home/alice/waiting' \
		'until [ -e /home/alice/go ]; do sleep 0.05; done' 'echo export LATE=set' |
		install /dev/stdin /home/alice/prolog
	start_script "$IN_BUSYBOX --container-mount-home --task-prolog=/home/alice/prolog sleep 3600"
	eventually test -e /home/alice/waiting
	background early ssh_job "$job" 'echo $(cat /etc/devssh-image) $LATE'
	eventually grep -q "login user=alice job=$job " /srv/log/syslog
	touch /home/alice/go
	finish early
	assert_output 'busybox set'
}

@test "a login that was held up at a prompt lands in the container that has started since" {
	local asked

	after_test rm -f "$LAPTOP_HOME"/{prompt,asked,go}
	printf '%s\n' '#!/bin/sh' '[ "$1" = HOSTNAME ] || exit 0' 'touch ~/asked' \
		'until [ -e ~/go ]; do sleep 0.05; done' | install /dev/stdin "$LAPTOP_HOME/prompt"
	start_script 'exec tail -f /dev/null'
	lands_in 'host batch'
	background held ssh_job '-oKnownHostsCommand=/home/alice/prompt %I' "$job" "$WHERE"
	eventually test -e "$LAPTOP_HOME/asked"
	asked=$SECONDS
	background step as_alice srun --jobid="$job" --overlap --container-image="$BUSYBOX" sleep 3600
	eventually has_sleepers 1
	# A choice made at the hello holds for a second.
	eventually has_passed $((asked + 2))
	touch "$LAPTOP_HOME/go"
	finish held
	# The first login's sessions took step 0.
	assert_output 'busybox 1'
}

@test "several containers are listed, and --step and --host choose" {
	start_script "$IN_DEBIAN sleep 3600 & exec tail -f /dev/null"
	eventually has_sleepers 1
	background second as_alice srun --jobid="$job" --overlap --container-image="$BUSYBOX" sleep 3600
	eventually has_sleepers 2
	background third as_alice srun --jobid="$job" --overlap sleep 3600
	eventually has_sleepers 3

	is_refused 'several containers on node1: step 0 (sleep), step 1 (sleep); choose one with'
	lands_in 'debian 0' --step=0
	lands_in 'busybox 1' --step=1
	lands_in 'host 2' --step=2
	lands_in 'host batch' --step=batch
	lands_in 'host batch' --host
	is_refused "step 9 of job $job" --step=9
}

@test "--host leaves the container of task 0 itself, but not the job" {
	start_job --container-image="$BUSYBOX"
	lands_in 'busybox batch'
	lands_in 'host batch' --host
	assert_prints "$job none" ssh_with --host 'echo $SLURM_JOB_ID ${IMAGE_VARIABLE-none}'
	assert_contains "$(ssh_with --host 'cat /proc/self/cgroup')" "/job_$job/"
}

@test "a step of several tasks counts once" {
	start_script "$IN_BUSYBOX sleep 3600" --ntasks=2
	eventually has_sleepers 2
	lands_in 'busybox 0'
}

@test "neither another job's container nor one that a session started is picked" {
	submit --nodelist=node1 --wrap "$IN_BUSYBOX sleep 3600"
	start_script 'exec tail -f /dev/null'
	background own ssh_job "$job" "unshare --map-root-user --mount --root=${DEBIAN%.sqsh} sleep 3600"
	background step ssh_job "$job" "$IN_DEBIAN --export=NONE /bin/sleep 3600"
	eventually has_sleepers 3
	lands_in 'host batch'
	lands_in 'debian 1' --step=1
	run -0 ssh_job -tt "$job" <<<exit
	assert_contains "$output" "devssh: job $job, step batch, on the host node1"
}

@test "a session and what it left end with their step, and the next one lands in the next step" {
	start_script "$IN_DEBIAN sleep 3600; $IN_BUSYBOX sleep 3600"
	eventually has_sleepers 1
	task=$(task_pid "$job")
	left=$(ssh_job "$job" 'trap "" HUP TERM; setsid tail -f /dev/null &>/dev/null </dev/null & echo $!')
	background session ssh_job "$job" 'echo landed; exec tail -f /dev/null'
	eventually has_printed session landed
	kill -0 "$left"

	kill "$task"
	finish session
	assert_contains "$stderr" "devssh: step 0 of job $job has ended"
	eventually not kill -0 "$left"
	eventually has_sleepers 1
	lands_in 'busybox 2'
}

# closed_program MODE: /srv/closed/sleep, which belongs to root.
closed_program() {
	after_test rm -r /srv/closed
	install -D --mode="$1" /bin/sleep /srv/closed/sleep
}

MOUNT_CLOSED=--container-mounts=/srv/closed:/mnt

@test "an unreadable program in an inner step's container is refused, not swapped for the host" {
	closed_program 711
	start_script "$IN_DEBIAN $MOUNT_CLOSED /mnt/sleep 3600"
	eventually has_sleepers 1
	is_refused 'setuid or unreadable'
	is_refused 'setuid or unreadable' --step=0
	lands_in 'host batch' --host
}

@test "so is one that is task 0" {
	closed_program 711
	job=$(submit --wrap "$IN_DEBIAN --devssh $MOUNT_CLOSED /mnt/sleep 3600")
	eventually job_is_ready "$job"
	is_refused 'setuid or unreadable'
	lands_in 'host 0' --host
}

@test "a setuid or unreadable program on the host hides no container, so sessions land there" {
	for mode in 711 4755; do
		install -D --mode="$mode" /bin/sleep "/srv/closed-$mode"
		after_test rm "/srv/closed-$mode"
		job=$(submit --wrap "srun --devssh /srv/closed-$mode 3600")
		eventually job_is_ready "$job"
		lands_in 'host 0'
	done
}
