#!/usr/bin/env bats
# --devssh-hold: what is held, and for how long.
# shellcheck disable=SC2016 # the jobs expand these

load ../helpers
load ../lib/hold

setup_file() {
	set_up_laptop
}

@test "a crashed run keeps its container's files and environment" {
	submit_step --devssh-hold=1h --container-image="$DEBIAN" --export=ALL,RUN=seven \
		sh -c 'echo weights >/checkpoint; echo notes >/tmp/notes; exit 3'
	eventually is_held "$job" 3
	assert_prints $'weights\nnotes\nseven from-debian' \
		ssh_job "$job" 'cat /checkpoint /tmp/notes; echo $RUN $IMAGE_VARIABLE'
}

@test "a program that fails at once is held in its container" {
	submit_step --devssh-hold=1h --container-image="$BUSYBOX" false
	eventually is_held "$job" 1
	assert_prints 'busybox from-busybox' ssh_job "$job" 'echo $(cat /etc/devssh-image) $IMAGE_VARIABLE'
}

@test "a program that could not be started is not held" {
	submit_step --devssh-hold=1h --container-image="$BUSYBOX" /no/such/program
	ends_with "$job" FAILED 2:0
	job_has_printed "$job" '/no/such/program: No such file'
}

@test "a run that is out of memory is held" {
	# Not one large read, which the kernel may cut short at the limit and kill nobody.
	job=$(submit --devssh-hold=1h --mem=100M --container-image="$BUSYBOX" \
		--wrap 'text=x; while :; do text=$text$text; done')
	eventually is_held "$job" 137
	assert_prints busybox ssh_job "$job" cat /etc/devssh-image
}

@test "after TIME the job ends with the task's own status or signal" {
	local began=$SECONDS exits crashes

	exits=$(submit --devssh-hold=3s --container-image="$BUSYBOX" --wrap 'exit 7')
	crashes=$(submit --devssh-hold=3s --container-image="$BUSYBOX" --wrap 'kill -SEGV $$')
	ends_with "$exits" FAILED 7:0
	((SECONDS - began >= 3))
	ends_with "$crashes" FAILED 0:11
	job_has_printed "$crashes" "status 139; $HOLDING $crashes open for 3s"
}

@test "a connection keeps the job past TIME, until it closes" {
	start_job --devssh-hold=1s --container-image="$BUSYBOX" \
		--wrap 'until [ -e /tmp/crash ]; do sleep 0.1; done; exit 3'
	assert_prints 'still here' ssh_job "$job" 'touch /tmp/crash; sleep 3; echo still here'
	job_has_printed "$job" "status 3; $HOLDING"
	ends_with "$job" FAILED 3:0
}

@test "success is not held" {
	submit_step --devssh-hold=1h --container-image="$BUSYBOX" true
	ends_with "$job" COMPLETED 0:0
	assert_lacks "$(job_output "$job")" "$HOLDING"
}

@test "a bad TIME is refused at submission" {
	local command time

	for command in 'sbatch --wrap=true' srun salloc; do
		for time in 30 '' -1m 1x 99999999999h; do
			# shellcheck disable=SC2086 # two words
			run ! as_alice $command "--devssh-hold=$time"
			assert_contains "$output" 'devssh: --devssh-hold: '
		done
	done
	assert_prints '' jobs_to_cancel
}

@test "of several tasks, all run and task 0 is held" {
	TASKS=2 submit_step --devssh-hold=1h --container-image="$BUSYBOX" \
		sh -c 'touch /tmp/task$SLURM_PROCID; echo ran $SLURM_PROCID; exit $((SLURM_PROCID + 3))'
	eventually is_held "$job" 3
	eventually job_has_printed "$job" 'ran 1'
	assert_prints $'/tmp/task0\n0' ssh_job "$job" 'ls /tmp/task0; echo $SLURM_PROCID'
}

@test "any rank that fails is held on its node, under the name in its message" {
	job=$(submit --nodes=2 --ntasks-per-node=2 --wrap "exec srun --devssh-hold=1h --kill-on-bad-exit \
		--container-image=$BUSYBOX sh -c '[ \$SLURM_PROCID = 3 ] || exec sleep 3600; echo lost >/tmp/state; exit 5'")
	eventually job_has_printed "$job" "status 5; $HOLDING $job "
	job_has_printed "$job" "connect with: ssh $job.node2.rank3.lab"
	assert_prints 'node2 3 lost' ssh_job "$job.node2.rank3" 'echo $SLURMD_NODENAME $SLURM_PROCID $(cat /tmp/state)'
	assert_prints 3 ssh_job "$job.rank3" 'echo $SLURM_PROCID'
	assert_prints 2 ssh_job "$job.rank2" 'echo $SLURM_PROCID'
}

@test "a rank that is held keeps the directory in which it ran" {
	TASKS=2 submit_step --devssh-hold=1h --container-image="$DEBIAN" \
		sh -c 'mkdir "/tmp/rank $SLURM_PROCID" && cd "/tmp/rank $SLURM_PROCID" && exec sleep 360$SLURM_PROCID'
	eventually assert_prints 2 pgrep --count --uid alice --exact sleep
	assert_prints '/tmp/rank 1' as_alice devssh exec -C . "$job.rank1" -- pwd
	kill -KILL "$(pgrep --uid alice --full '^sleep 3601')"
	eventually job_has_printed "$job" "status 137; $HOLDING"
	assert_prints '/tmp/rank 1' as_alice devssh exec -C . "$job.rank1" -- pwd
	assert_equal "$(as_alice devssh exec --all -C . "$job" -- pwd | sort)" $'0: /tmp/rank 0\n1: /tmp/rank 1'
}

@test "a rank is held after the others have succeeded, and then its status is the job's" {
	TASKS=2 submit_step --devssh-hold=8s sh -c 'exit $((SLURM_PROCID * 5))'
	eventually job_has_printed "$job" "status 5; $HOLDING"
	assert_prints 1 ssh_job "$job.rank1" 'echo $SLURM_PROCID'
	ends_with "$job" FAILED 5:0
	not pgrep --exact devsshd
}

@test "a rank that has not failed opens no port" {
	TASKS=2 submit_step --devssh-hold=1h sleep 3600
	eventually job_is_ready "$job"
	eventually assert_prints 2 pgrep --count --uid alice --exact sleep
	assert_equal "$(on "$(job_node "$job")" root ss --listening --tcp --processes | grep -c devsshd)" 1
}
