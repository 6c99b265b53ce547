#!/usr/bin/env bats
# devssh exec --all.
# shellcheck disable=SC2016 # the jobs expand these

load ../helpers
load ../lib/attach
load ../lib/keyboard
load ../lib/ranks

setup_file() {
	PLAIN=yes start_ranks train --container-image="$BUSYBOX"
	keep_job "$job"
	export train=$job
}

on_all() {
	as_alice devssh exec --all "$1" -- sh -c "$2" </dev/null
}

nothing_is_left() {
	not pgrep --full '^sleep 3602|devssh-nod[e]'
}

has_no_node_step() {
	assert_lacks "$(as_alice squeue --noheader --steps --jobs="$train" --format=%j)" devssh
}

@test "it runs once beside each rank, in one step, with the rank's pid" {
	local before

	before=$(steps_spent "$train")
	run -0 on_all train "$WHO"' $(xargs -0 -n1 </proc/$DEVSSH_PID/environ | grep ^SLURM_PROCID)'
	assert_equal "$(sort <<<"$output")" "$(printf '%s: node%s %s busybox SLURM_PROCID=%s\n' 0 1 0 0 1 1 1 1 2 2 2 2 3 2 3 3)"
	assert_prints $((before + 2)) steps_spent "$train"
	assert_equal "$(on_all train.node2 'echo' | sort | xargs)" '2: 3:'
}

@test "a launcher's children are the ranks, and theirs are not" {
	start_launchers launched
	assert_equal "$(on_all launched 'echo $RANK $(xargs -0 </proc/$DEVSSH_PID/cmdline)' | sort)" \
		"$(printf '%s: %s sleep 3600\n' 0 0 1 1 2 2 3 3)"
}

@test "the pid is as a container with a PID namespace sees it" {
	job=$(submit --wrap "unshare --user --map-root-user --pid --fork --mount --mount-proc \
		--root=${BUSYBOX%.sqsh} sh -c 'echo begun; exec sleep 3600'")
	eventually have_begun "$job" 1
	assert_prints '0: 1 sleep' on_all "$job" 'echo $DEVSSH_PID $(cat /proc/$DEVSSH_PID/comm)'
}

@test "lines stay whole, however long, and each stream is its own" {
	run -0 --separate-stderr on_all train 'for i in $(seq 20); do
		head -c 30000 /dev/zero | tr "\0" $SLURM_PROCID; echo; done; printf "no end" >&2'
	assert_equal "$(awk '{ print $1, length($2), gsub(substr($1, 1, 1), "", $2) }' <<<"$output" | sort | uniq -c | xargs)" \
		"$(printf '20 %s: 30000 30000\n' 0 1 2 3 | xargs)"
	assert_equal "$(sort <<<"$stderr")" "$(printf '%s: no end\n' 0 1 2 3)"
	assert_equal "$(on_all train.node1 'printf "a\0b\377\r\n"' | sort | od -An -c | xargs)" '0 : a 0 b 377 r n 1 : a 0 b 377 r n'
}

@test "it fails if any rank did, and names those; the job's record stays clean" {
	is_refused 1 'failed on ranks 1,3, with status 1' devssh exec --all train -- sh -c 'exit $((SLURM_PROCID % 2))'
	is_refused 1 '2: devssh: cannot run nothing: No such file' devssh exec --all train -- nothing
	assert_contains "$stderr" 'ranks 0-3, with status 127'
	is_refused 2 'only a node or a step' devssh exec --all train.rank1 -- true
	has_clean_record "$train"
}

@test "output streams, and Ctrl-C reaches every rank" {
	local rank

	in_terminal "devssh exec --all train -- sh -c 'trap \"echo interrupted; exit 9\" INT; echo started; sleep 3602'"
	for rank in 0 1 2 3; do
		eventually has_printed terminal "$rank: started"
	done
	type_keys '\003'
	finish terminal
	assert_status 1
	assert_equal "$(grep -c interrupted <<<"$output")" 4
	eventually nothing_is_left
}

@test "nothing is left by a command, a closed pipe, or a devssh that is killed" {
	on_all train 'setsid sleep 3602 >/dev/null 2>&1 & echo'
	nothing_is_left
	assert_matches "$(on_all train 'sleep 3602 & yes' | head -n 1)" '^[0-3]: y$'
	eventually nothing_is_left
	background all on_all train 'trap "" INT TERM HUP; echo started; sleep 3602'
	eventually has_printed all '3: started'
	kill -KILL "$(pgrep --uid alice --exact devssh)"
	eventually nothing_is_left
	has_clean_record "$train"
}

@test "a node that falls silent is named, and the others' output is kept" {
	local pid

	background all on_all train 'echo started; [ $SLURMD_NODENAME = node1 ] || sleep 3602'
	eventually has_printed all '3: started'
	for pid in $(pgrep --exact devssh-node); do
		! grep -qsxz SLURMD_NODENAME=node2 "/proc/$pid/environ" || kill -STOP "$pid"
	done
	PATIENCE=60 finish all
	assert_status 1
	assert_contains "$output" '0: started'
	assert_contains "$stderr" 'devssh: node2 did not answer'
	assert_contains "$stderr" 'ranks 2-3'
	eventually nothing_is_left
	eventually has_no_node_step
	has_clean_record "$train"
}

@test "so is one whose slurmstepd hangs, and its step ends cleanly once that goes on" {
	local stepd

	background all on_all train 'echo started; [ $SLURMD_NODENAME = node1 ] || sleep 3602'
	eventually has_printed all '3: started'
	stepd=$(on node2 root pgrep --ns "$(cluster-service pid node2 slurmd)" --nslist uts --newest slurmstepd)
	after_test sh -c "kill -CONT $stepd 2>/dev/null || true"
	kill -STOP "$stepd"
	PATIENCE=60 finish all
	assert_status 1
	assert_contains "$stderr" 'devssh: node2 did not answer'
	kill -CONT "$stepd"
	eventually has_no_node_step
	has_clean_record "$train"
}

@test "a node is reached though the slurmstepd of its ranks hangs" {
	local stepd

	stepd=$(on node2 root pgrep --ns "$(cluster-service pid node2 slurmd)" --nslist uts --full "^slurmstepd: \[$train\.0")
	after_test kill -CONT "$stepd"
	kill -STOP "$stepd"
	assert_equal "$(on_all train 'echo here' | sort | xargs)" '0: here 1: here 2: here 3: here'
}

@test "a node whose slurmd hangs is named, and gets no step" {
	hang_service node2 slurmd
	run -1 --separate-stderr on_all train 'echo here'
	assert_equal "$(sort <<<"$output" | xargs)" '0: here 1: here'
	assert_contains "$stderr" 'devssh: node2 did not answer'
	is_refused 1 'slurmd' devssh exec train.node2 -- true
	kill -CONT "$(cluster-service pid node2 slurmd)"
	eventually has_no_node_step
	has_clean_record "$train"
}

@test "attach=no forbids it" {
	set_settings attach=no
	is_refused 1 'this site sets attach=no' devssh exec --all train -- true
	has_clean_record "$train"
}
