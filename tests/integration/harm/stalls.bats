#!/usr/bin/env bats
# Nothing that the server waits on stops logins, or piles up processes.

load ../helpers
load ../lib/faults

helpers_of_server() {
	pids_of 'devssh-(log|keys|announce)' | wc -l
}

# hang DIRECTORY: the kernel holds every access, as no program ever answers it.
hang() {
	background fuse on node1 root bash -c 'exec 9<>/dev/fuse
		mount -i -t fuse -o fd=9,rootmode=40000,user_id=0,group_id=0,allow_other hung "$0"
		echo mounted; exec sleep 3600' "$1"
	after_test mend "$1"
	eventually has_printed fuse mounted
}

mend() {
	on node1 root umount --lazy --force --no-canonicalize "$1" 2>/dev/null || true
}

key_reader_waits_for_lock() {
	grep -E -- "-> POSIX .* ($(pids_of devssh-keys | paste -sd'|')) " /proc/locks
}

@test "the job's stderr is a full pipe" {
	after_test rm -f /home/alice/pipe
	as_alice mkfifo pipe
	exec {pipe}<>/home/alice/pipe
	dd if=/dev/zero of=/home/alice/pipe bs=1 oflag=nonblock 2>/dev/null || true
	start_served --error=pipe --open-mode=append --devssh-idle=1h
	ssh_job "$job" true
	server_has_logged 'is ready'
	eventually assert_prints 1 helpers_of_server
	exec {pipe}<&-
	rm /home/alice/pipe
}

@test "syslog stalls" {
	local syslogd
	start_served
	syslogd=$(pgrep --full '^busybox syslogd')
	after_test kill -CONT "$syslogd"
	kill -STOP "$syslogd"
	timeout 1 on node1 root sh -c 'yes filler | logger' || true
	# Not by way of the login node's sshd, which waits for syslog itself.
	ssh_from_login "$job" true
	ssh_from_login "$job" true
	eventually assert_prints 1 helpers_of_server
	kill -CONT "$syslogd"
	eventually grep "login user=alice job=$job " /srv/log/syslog
}

@test "the home hangs: strangers leave nothing behind, and the owner gets in with no key" {
	start_served
	hang /home/alice
	for stranger in 1 2 3; do
		background "stranger-$stranger" as_bob nc node1 "$(job_port "$job")" <<<SSH-2.0-slow
	done
	run -0 ssh_job "$NO_KEY" "$job" 'echo got in'
	assert_contains "$output" 'got in'
	assert_contains "$output" 'your home, /home/alice, or the job'
	eventually server_has_logged 'the key files could not be read in 10 s'
	eventually assert_prints 0 helpers_of_server
	mend /home/alice
}

@test "the key files hang as the server starts: a connection's reader waits its turn, and the job gets its ready line" {
	hang /home/alice/.ssh
	start_served
	background client as_alice nc node1 "$(job_port "$job")" <<<SSH-2.0-slow
	eventually key_reader_waits_for_lock
	eventually job_has_printed "$job" 'is ready'
	mend /home/alice/.ssh
}

@test "with no descriptor to spare the server pauses, and then goes on" {
	local server soft
	start_served
	eventually assert_prints 0 helpers_of_server
	server=$(pids_of devsshd)
	soft=$(as_alice prlimit --pid "$server" --nofile --output=SOFT --noheadings --raw)
	# poll() needs a limit as high as its list is long, so silent clients take what is left.
	as_alice prlimit --pid "$server" --nofile="$(($(find "/proc/$server/fd" -type l | wc -l) + 8)):"
	background crowd as_bob python3 "$PROGRAMS/crowd.py" "$(job_endpoint "$job")" 40 silent
	eventually has_printed crowd '40 connected'
	background trace strace --attach="$server" --trace=accept4,poll,ppoll
	eventually has_printed trace EMFILE
	eventually grep -Pzq 'EMFILE.*\n.*= 0 \(Timeout\)' "$BATS_TEST_TMPDIR/trace.err"
	as_alice prlimit --pid "$server" --nofile="$soft:"
	eventually ssh_job "$job" true
	assert_prints "$server" pids_of devsshd
}

@test "no signal but TERM, KILL and STOP ends a server or a connection" {
	local server
	start_served
	open_session
	server=$(pids_of devsshd)
	for signal in {1..8} {10..14} {16..18} {20..31} {34..64}; do
		pids_of 'devsshd|devssh-conn' | signal_all "$signal"
	done
	session_answers
	ssh_job "$job" true
	assert_prints "$server" pids_of devsshd
}
