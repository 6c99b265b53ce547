# shellcheck shell=bash disable=SC2034,SC2154 # the helpers set and use `job`
# Jobs of several nodes and ranks.

# shellcheck disable=SC2016 # the job expands these
WHO='echo $SLURMD_NODENAME $SLURM_PROCID $(cat /etc/devssh-image 2>/dev/null || echo host)'

# have_begun JOB COUNT: that many ranks have printed "begun".
have_begun() {
	assert_equal "$(job_output "$1" | grep -c '^begun$')" "$2"
}

# start_ranks NAME [SRUN_OPTION...]: four sleeping tasks, two on each node; with PLAIN=yes,
# without --devssh. Sets `job`.
start_ranks() {
	local option=(--devssh)

	[[ ! ${PLAIN-} ]] || option=()
	job=$(submit "${option[@]}" --job-name="$1" --nodes=2 --ntasks-per-node=2 \
		--wrap "srun ${*:2} sh -c 'echo begun; exec sleep 3600'")
	eventually have_begun "$job" 4
}

# As torchrun on each node: two workers with a RANK of their own, each with a data loader.
start_launchers() {
	install --owner=alice /dev/stdin /home/alice/launcher <<-'EOF'
		#!/bin/sh
		for i in 0 1; do
			RANK=$((2 * SLURM_PROCID + i)) LOCAL_RANK=$i sh -c 'sleep 3601 & echo begun; exec sleep 3600' &
		done
		wait
	EOF
	job=$(submit --devssh --job-name="$1" --nodes=2 --ntasks-per-node=1 --wrap "srun ${*:2} /home/alice/launcher")
	eventually have_begun "$job" 4
}

# is_refused STATUS TEXT COMMAND...: of alice's on the login node.
is_refused() {
	run --separate-stderr as_alice "${@:3}" </dev/null
	assert_status "$1" && assert_contains "$stderr" "$2"
}
