# shellcheck shell=bash disable=SC2034,SC2154 # the tests use our variables, and the helpers set `job`
# Scripts that stop at gates, so that a test chooses when a container starts and ends.

IN_DEBIAN="srun --overlap --container-image=$DEBIAN"
IN_BUSYBOX="srun --overlap --container-image=$BUSYBOX"
IMAGE='cat /etc/devssh-image 2>/dev/null || echo host'

# For `setup_file`. `./gate NAME` says that it is there, and waits. `./hidden COMMAND...` runs
# COMMAND in a container, of which the batch script then shows no sign.
set_up_gates() {
	set_up_laptop
	install --owner=alice /dev/stdin /home/alice/gate <<-'EOF'
		#!/bin/sh
		echo "at gate $1"
		until [ -e "/home/alice/open-$SLURM_JOB_ID-$1" ]; do sleep 0.1; done
	EOF
	printf '%s\n' '#!/bin/sh' "exec $IN_BUSYBOX \"\$@\"" | install --owner=alice /dev/stdin /home/alice/hidden
}

# reaches_gate NAME [JOB]
reaches_gate() {
	eventually job_has_printed "${2:-$job}" "at gate $1"
}

# open_gate NAME [JOB]
open_gate() {
	after_test rm -f "/home/alice/open-${2:-$job}-$1"
	touch "/home/alice/open-${2:-$job}-$1"
}

# container_runs [JOB]: its `sleep 3600` has begun.
container_runs() {
	local pid

	for pid in $(pgrep --full '^[^ ]*sleep 3600$'); do
		! grep -qsxz "SLURM_JOB_ID=${1:-$job}" "/proc/$pid/environ" || { task=$pid && return; }
	done
	fail "no container runs"
}

# was_refused NAME TEXT...: that background command ran nothing, and said each TEXT.
was_refused() {
	local text

	finish "$1"
	((status != 0)) || fail "$1 succeeded: $output" || return
	assert_output '' || return
	for text in "${@:2}"; do
		assert_contains "$stderr" "$text" || return
	done
}
