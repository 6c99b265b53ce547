# shellcheck shell=bash disable=SC2034 # the tests use our variables
# The commands of docs/recipes.md, taken from the page itself.

load ../lib/keyboard

RECIPES=/srv/source/docs/recipes.md

# read_recipe HEADING NAME...: sets each NAME to a line of that section's code, prompt and all.
# Every line needs a name, so none is added to the page without its test.
read_recipe() {
	local -a found
	local name index=0

	mapfile -t found < <(awk -v wanted="## $1" '
		/^```/ { code = !code; next }
		!code && /^## / { heading = $0 }
		code && heading == wanted' "$RECIPES")
	((${#found[@]} == $# - 1)) || fail "\"$1\" has ${#found[@]} commands, not $(($# - 1))" || return
	for name in "${@:2}"; do
		printf -v "$name" %s "${found[index++]//login.example.org/login}"
	done
}

# at_prompt LINE PROGRAM...: gives the command to PROGRAM, as the user and on the host of its prompt.
at_prompt() {
	local prompt command

	read -r prompt command <<<"$1"
	case $prompt in
	login\$) as_alice "${@:2}" "$command" ;;
	laptop\$) laptop "${@:2}" "$command" ;;
	bob\$) on laptop bob "${@:2}" "$command" ;;
	*) fail "unknown prompt in: $1" ;;
	esac
}

# follow LINE
follow() {
	at_prompt "$1" bash -c
}

# follow_in_terminal LINE: in the background, as `with_keyboard` does. A test may open one after another.
follow_in_terminal() {
	rm -f "$BATS_TEST_TMPDIR/keys"
	with_keyboard at_prompt "$1" env TERM=xterm script --quiet --return /dev/null --command
}

# shell_answers LINE COMMAND TEXT: LINE opens a shell on a terminal, in which COMMAND prints TEXT.
shell_answers() {
	follow_in_terminal "$1"
	type_keys "$2; exit\n"
	finish terminal
	assert_status 0 && assert_contains "$output" "$3"
}
