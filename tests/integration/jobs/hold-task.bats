#!/usr/bin/env bats
# --devssh-hold: the task runs as it would without it.
# shellcheck disable=SC2016 # the jobs expand these

load ../helpers
load ../lib/hold
load ../lib/keyboard

# Prints each signal that it gets. Real-time signals are queued, so a second one cannot hide.
LISTENER='$| = 1; use POSIX;
	sigaction($_, POSIX::SigAction->new(sub { print "got $_[0]\n" })) for SIGUSR1, 40, 41;
	print "listening\n"; sleep 1 while 1'

# signals_arrive_once SCANCEL_ARGUMENT...
signals_arrive_once() {
	local signal

	eventually job_has_printed "$job" listening
	for signal in 10:USR1 40:NUM40 41:NUM41; do
		as_alice scancel --signal="${signal%:*}" "$@"
		eventually job_has_printed "$job" "got ${signal#*:}"
	done
	assert_equal "$(job_output "$job" | grep ^got)" $'got USR1\ngot NUM40\ngot NUM41'
}

@test "scancel --signal --batch reaches the script once" {
	job=$(submit --devssh-hold=1h --container-image="$DEBIAN" --wrap "exec perl -e '$LISTENER'")
	signals_arrive_once --batch "$job"
}

@test "scancel --signal reaches a step's task once" {
	job=$(submit --wrap "srun --devssh-hold=1h --container-image=$DEBIAN perl -e '$LISTENER'")
	signals_arrive_once "$job.0"
}

@test "stdin, stdout and stderr are the task's" {
	run -0 --separate-stderr as_alice srun --devssh-hold=1h --container-image="$BUSYBOX" \
		sh -c 'tr a-z A-Z; echo aside >&2' <<<$'one\ntwo'
	assert_output $'ONE\nTWO'
	assert_contains "$stderr" aside
}

@test "the task has the descriptors and signal masks that it would have, and no tracer" {
	local look=(grep -E '^(TracerPid|SigBlk|SigIgn)' /proc/self/status) plain

	plain=$(as_alice srun "${look[@]}")
	assert_contains "$plain" $'TracerPid:\t0'
	assert_prints "$plain" as_alice srun --devssh-hold=1h "${look[@]}"
	assert_prints "$(as_alice srun ls /proc/self/fd)" as_alice srun --devssh-hold=1h ls /proc/self/fd
}

@test "under srun --pty, Ctrl-C interrupts the shell's command" {
	in_terminal "srun --pty --devssh-hold=1h --container-image=$DEBIAN bash --norc"
	eventually has_printed terminal 'bash-'
	type_keys 'sleep 3600\n'
	eventually pgrep --uid alice --exact sleep
	type_keys '\003'
	eventually not pgrep --uid alice --exact sleep
	type_keys 'echo "status $?"; exit 0\n'
	finish terminal
	assert_status 0
	assert_contains "$output" 'status 130'
}

@test "under srun --pty, a program that Ctrl-C ends is not held" {
	in_terminal "srun --pty --devssh-hold=1h --container-image=$BUSYBOX sleep 3600"
	eventually pgrep --uid alice --exact sleep
	type_keys '\003'
	finish terminal
	assert_status 130
	assert_lacks "$output" "$HOLDING"
}

@test "under srun --pty, Ctrl-C ends the hold" {
	in_terminal "srun --pty --devssh-hold=1h --container-image=$BUSYBOX sh -c 'exit 3'"
	eventually has_printed terminal "$HOLDING"
	type_keys '\003'
	finish terminal
	assert_status 3
}

@test "a setuid program keeps its bit" {
	after_test rm /srv/setuid-id
	install --mode=4755 --owner=bob /usr/bin/id /srv/setuid-id
	assert_prints bob as_alice srun --devssh-hold=1h /srv/setuid-id --user --name
}

@test "SLURM_TASK_PID is the program's own" {
	as_alice srun --devssh-hold=1s sh -c 'test "$SLURM_TASK_PID" = $$'
}

@test "a program that stops itself stays stopped until it is continued" {
	job=$(submit --devssh-hold=1h --wrap 'echo "pid $$"; kill -STOP $$; echo continued')
	eventually job_is_ready "$job"
	eventually job_has_printed "$job" pid
	task=$(job_output "$job" | sed -n 's/^pid //p')
	eventually grep -q '^State:.T' "/proc/$task/status"
	ssh_from_login "$job" true
	not job_has_printed "$job" continued
	kill -CONT "$task"
	ends_with "$job" COMPLETED 0:0
}

@test "a program that handles TERM, and fails later, is held" {
	job=$(submit --devssh-hold=1h --wrap 'trap "exit 5" TERM; echo listening; while :; do sleep 0.1; done')
	eventually job_has_printed "$job" listening
	as_alice scancel --signal=TERM --batch "$job"
	eventually is_held "$job" 5
}
