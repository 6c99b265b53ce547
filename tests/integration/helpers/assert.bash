# shellcheck shell=bash
# Checks that say what they got, and waiting for one to hold.

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# eventually COMMAND...: tries until it succeeds, for $PATIENCE seconds (default: 30).
eventually() {
	local deadline=$((SECONDS + ${PATIENCE:-30})) said=$BATS_RUN_TMPDIR/eventually.$BASHPID

	until "$@" &>"$said"; do
		((SECONDS < deadline)) || fail "never came true: $*" "$(<"$said")" || return
		sleep 0.05
	done
}

# not COMMAND...: unlike `!`, fails a test, and can follow `eventually`.
not() {
	! "$@" || fail "succeeded, but should not have: $*"
}

# assert_equal GOT EXPECTED
assert_equal() {
	[[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"
}

# assert_contains TEXT PART
assert_contains() {
	[[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

# assert_lacks TEXT PART
assert_lacks() {
	[[ $1 != *"$2"* ]] || fail "did not expect to find: $2" "in: $1"
}

# assert_matches TEXT REGEX
assert_matches() {
	[[ $1 =~ $2 ]] || fail "expected to match: $2" "got: $1"
}

# assert_prints EXPECTED COMMAND...: it succeeds, with just that on stdout.
assert_prints() {
	local got

	got=$("${@:2}") || fail "status $? from: ${*:2}" "$got" || return
	assert_equal "$got" "$1"
}

# These two look at the last `run` or `finish`.
assert_status() {
	((status == $1)) || fail "expected status $1, got $status" "$output" "${stderr-}"
}

assert_output() {
	assert_equal "$output" "$1"
}

# The one reason for which a test may be skipped in CI.
needs_pyxis() {
	[[ $CONTAINER_RUNTIME == pyxis ]] || skip "needs real Pyxis"
}
