# shellcheck shell=bash disable=SC2034 # the tests use our variables
# What every test file gets from `load ../helpers`. Tests run as root beside a cluster of their own
# (tests/cluster/run), and act as its user alice. A file that defines its own `teardown` must call
# `clean_up` from it.

bats_require_minimum_version 1.5.0

DEBIAN=/srv/images/debian.sqsh
BUSYBOX=/srv/images/busybox.sqsh
PROGRAMS=/srv/source/tests/integration/programs
# alice's home on the laptop, as the tests see it. Her home on the cluster is /home/alice.
LAPTOP_HOME=/srv/cluster/laptop/home/alice

load "${BASH_SOURCE[0]%/*}/helpers/assert"
load "${BASH_SOURCE[0]%/*}/helpers/jobs"
load "${BASH_SOURCE[0]%/*}/helpers/laptop"
load "${BASH_SOURCE[0]%/*}/helpers/site"

# as_alice COMMAND... and as_bob COMMAND... run on the login node.
as_alice() {
	on login alice "$@"
}

as_bob() {
	on login bob "$@"
}

# background NAME COMMAND...: runs until the test ends, with its pid in $!. It writes to
# $BATS_TEST_TMPDIR/NAME.out and NAME.err, and its status to NAME.status.
background() {
	local files=$BATS_TEST_TMPDIR/$1

	shift
	rm -f "$files.status"
	(
		# bats waits for whoever holds these.
		exec 3>&- 4>&-
		trap - ERR DEBUG
		set +e
		"$@"
		echo $? >"$files.new"
		mv "$files.new" "$files.status"
	) <&0 >"$files.out" 2>"$files.err" &
	echo $! >>"$BATS_TEST_TMPDIR/background"
}

# finish NAME: waits for that background command, and sets status, output and stderr as `run` does.
finish() {
	local files=$BATS_TEST_TMPDIR/$1

	eventually test -e "$files.status" || return
	status=$(<"$files.status") output=$(<"$files.out") stderr=$(<"$files.err")
}

# has_printed NAME TEXT: whether that background command has, on either stream.
has_printed() {
	assert_contains "$(cat "$BATS_TEST_TMPDIR/$1".{out,err})" "$2"
}

# end_tree PID: kills a process and its descendants.
end_tree() {
	local child

	kill -STOP "$1" 2>/dev/null || return 0
	for child in $(pgrep --parent "$1"); do
		end_tree "$child"
	done
	kill -KILL "$1" 2>/dev/null || true
}

# Replaces what bats does when a test's time is up. Its own spares grandchildren, and then hangs.
bats_kill_childprocesses_of() {
	local child watchdog=$BASHPID

	for child in $(pgrep --parent "$1"); do
		((child == watchdog)) || end_tree "$child"
	done
}

# after_test COMMAND...: has the clean-up run it. The last one given runs first.
after_test() {
	echo "${*@Q}" >>"$BATS_TEST_TMPDIR/undo"
}

print_logs() {
	local log

	for log in /home/*/slurm-*.out "$BATS_TEST_TMPDIR"/*.{out,err} /srv/log/syslog; do
		[[ ! -s $log ]] || tail --verbose --lines=8 "$log"
	done
	# At each start, Slurm complains of PMIx and of having no saved state.
	grep -E 'error|fatal' /srv/log/{slurmctld,slurmd-node?}.log | grep -vE 'pmix|state (save )?file' |
		tail --lines=8 || true
}

clean_up() {
	local pid drained

	[[ -n ${BATS_TEST_COMPLETED-}${BATS_TEST_SKIPPED-} ]] || print_logs
	if [[ -f $BATS_TEST_TMPDIR/background ]]; then
		while read -r pid; do
			end_tree "$pid"
			wait "$pid" || true
		done <"$BATS_TEST_TMPDIR/background" 2>/dev/null
	fi
	[[ ! -f $BATS_TEST_TMPDIR/undo ]] || eval "$(tac "$BATS_TEST_TMPDIR/undo")"
	start_all_services

	cancel_all_jobs || echo "Some jobs did not end." >"$BATS_TEST_TMPDIR/stuck"
	drained=$(on login root sinfo --noheader --states=drain --format='%N: %E')
	if restore_slurm_files || [[ -n $drained || -e $BATS_TEST_TMPDIR/stuck ]]; then
		cluster-service reset
	fi
	rm -f /home/*/slurm-*.out
	[[ ! -e $BATS_TEST_TMPDIR/stuck ]] || fail "a cancelled job did not end" || return
	[[ -z $drained ]] || fail "the test left a node drained: $drained"
}

teardown() {
	clean_up
}

remember_slurm_files
