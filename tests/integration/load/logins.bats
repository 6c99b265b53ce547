#!/usr/bin/env bats
# The owner's own connections: many at once, and many in a row.
# shellcheck disable=SC2016 # other shells expand the quotes

load ../helpers
load ../lib/load

export BATS_TEST_TIMEOUT=300

setup_file() {
	cp -p "$LAPTOP_HOME/.ssh/id_ed25519" /home/alice/.ssh
}

setup() {
	start_job --nodelist=node1 --container-image="$BUSYBOX"
	connect="devssh-resolve --connect $job"
}

# The clean-up would take minutes over so many clients.
teardown() {
	local host

	for host in node1 login; do
		pids_on "$host" | xargs --no-run-if-empty kill -KILL 2>/dev/null || true
	done
	clean_up
}

# Each login ends in a line: the image's name, or else ssh's status.
has_outcomes() {
	(($(wc -l <"$BATS_TEST_TMPDIR/logins.out") >= $1))
}

# The commonest lines of the clients' errors and the server's log, less their numbers.
complaints() {
	as_alice devssh-resolve --log "$job" | cat - "$BATS_TEST_TMPDIR/logins.err" | tr -d 0-9 |
		sort | uniq -c | sort -rn | head
}

# all_log_in COUNT SSH_OPTION...: they start together, and all stay.
all_log_in() {
	background logins as_alice bash -c 'for _ in $(seq "$0"); do
		{ "$@" || echo "status $?"; } &
	done; wait' "$1" "${QUICK_SSH[@]}" "${@:2}" job 'cat /etc/devssh-image; exec sleep 3600'
	PATIENCE=240 eventually has_outcomes "$1"
	assert_prints "$1" grep -cx busybox "$BATS_TEST_TMPDIR/logins.out" || fail "$(complaints)"
	assert_prints "$1" sshd_count
	figure "$1 sessions: the job has $(($(job_memory "$job" now) / 1024)) MiB"
}

# repeat COUNT EXPECTED COMMAND...: on the login node, four at a time. Each must print that line.
repeat() {
	seq "$1" | as_alice xargs --max-procs=4 --replace=@@ "${@:3}" >"$BATS_TEST_TMPDIR/repeat.out"
	assert_prints "$1" grep -c "^$2" "$BATS_TEST_TMPDIR/repeat.out"
}

# connect_often TENS: of each ten, one is a full login, one a bare SSH banner, and eight are good
# hellos that leave once their sshd has answered.
connect_often() {
	local banner='echo SSH-2.0-test | $0 | head -n 1'

	repeat "$1" busybox "${QUICK_SSH[@]}" "-oProxyCommand=$connect" job cat /etc/devssh-image
	repeat "$1" SSH-2.0-OpenSSH sh -c "$banner" "nc -N node1 $(job_port "$job")"
	repeat $((8 * $1)) SSH-2.0-OpenSSH sh -c "$banner" "$connect"
}

# What the job holds: its processes, and the server's descriptors and mappings.
holdings() {
	ps --format pid=,comm= --pid "$(pids_on node1 --delimiter=,)" --ppid "$server"
	ls "/proc/$server/fd"
	grep -c '' "/proc/$server/maps"
}

heap_kib() {
	awk '/\[heap\]/ { heap = 1 } heap && /^Rss:/ { sum += $2; heap = 0 } END { print sum + 0 }' "/proc/$server/smaps"
}

@test "200 logins at once all succeed, by --connect" {
	all_log_in 200 "$NO_KEY" "-oProxyCommand=$connect"
}

@test "connections of the owner's that never log in do not keep out the next" {
	background stalled as_alice bash -c 'for _ in {1..20}; do sleep 3600 | $0 & done; wait' "$connect"
	eventually assert_prints 20 sshd_count
	assert_prints busybox ssh_from_login "$job" cat /etc/devssh-image
}

@test "200 logins at once all succeed, by nc" {
	all_log_in 200 "-oProxyCommand=nc node1 $(job_port "$job")"
}

@test "1,000 connects leak no descriptor, memory or process" {
	eventually not pids_on node1 --exact devssh-announce
	server=$(pids_on node1 --exact devsshd)
	# What the first connections set up is kept.
	connect_often 2
	eventually not pgrep --parent "$server" --exact devssh-conn
	before=$(holdings) heap=$(heap_kib)

	connect_often 100
	eventually assert_prints "$before" holdings
	figure "the server's heap: $heap KiB before, $(heap_kib) KiB after"
	# The least that malloc gives is 32 bytes.
	assert_below $(($(heap_kib) - heap)) 24
}
