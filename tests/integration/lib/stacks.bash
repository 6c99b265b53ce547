# shellcheck shell=bash disable=SC2154 # `run` sets output
# devssh stacks, with a choice of tools on the host.

# It is all of the command's PATH.
TOOLS=/srv/tools

# use_tools PROGRAM...: these alone, by name or by path, are there for `stacks` to find.
use_tools() {
	local program

	rm -rf "$TOOLS"
	mkdir -m 755 "$TOOLS"
	for program in devssh srun scancel "$@"; do
		ln -s "$(as_alice sh -c "command -v $program")" "$TOOLS"
	done
}

# stacks ARGUMENT...
stacks() {
	as_alice env PATH="$TOOLS" devssh stacks "$@" </dev/null
}

# groups_are EXPECTED JQ_FILTER: what the filter gives for each group in $output, a line each.
groups_are() {
	assert_prints "$1" jq --raw-output ".[] | \"\\(.ranks | join(\",\")) \\($2)\"" <<<"$output"
}

# frame_at FILE FUNCTION TEXT: the frame for the line of FILE, in programs/, that holds TEXT.
frame_at() {
	echo "$2 (${1##*/}:$(grep -nF "$3" "$PROGRAMS/$1" | cut -d: -f1))"
}
