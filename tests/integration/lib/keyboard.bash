# shellcheck shell=bash
# Typing at a background command, whose name is `terminal`.

# with_keyboard COMMAND...: it reads what `type_keys` types.
with_keyboard() {
	mkfifo "$BATS_TEST_TMPDIR/keys"
	exec {keyboard}<>"$BATS_TEST_TMPDIR/keys"
	background terminal "$@" <&"$keyboard"
}

# in_terminal COMMAND: the same for a shell command of alice's, on a terminal of the login node.
in_terminal() {
	with_keyboard as_alice script --quiet --return --command "exec $1" /dev/null
}

type_keys() {
	printf '%b' "$1" >&"$keyboard"
}

# typing KEYS: what an interactive bash shows when alice types that, and Enter.
typing() {
	local completion=${DEVSSH_LIBEXEC%/libexec/*}/share/bash-completion/completions/devssh

	printf '%s\n' "source $completion" "$1" | as_alice env HISTFILE= bash --norc -i 2>&1 || true
}
