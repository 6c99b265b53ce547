#!/usr/bin/env bats
# devssh exec --all loses no output, whatever writes or reads it.
# shellcheck disable=SC2016,SC2154 # the jobs expand these; the helpers set `job`

load ../helpers
load ../lib/attach
load ../lib/ranks

setup_file() {
	# write COUNT [PIPE_SIZE]: numbered lines of 600 bytes, in as few writes as the pipe allows.
	install --owner=alice /dev/stdin /home/alice/write <<-'EOF'
		#!/usr/bin/python3
		import fcntl, os, sys
		for size in sys.argv[2:]:
		    fcntl.fcntl(1, fcntl.F_SETPIPE_SZ, int(size))
		rank = os.environ["SLURM_PROCID"]
		sys.stdout.write("".join(f"{n} ".ljust(599, rank) + "\n" for n in range(int(sys.argv[1]))))
	EOF
	PLAIN=yes start_ranks train
	keep_job "$job"
	export train=$job
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

on_all() {
	as_alice devssh exec --all "$@" </dev/null
}

# has_all_lines COUNT FILE: of each rank, whole and in order.
has_all_lines() {
	local rank

	for rank in 0 1 2 3; do
		SLURM_PROCID=$rank /home/alice/write "$1" | sed "s/^/$rank: /"
	done >expected
	sort --stable --key=1,1 "$2" | cmp - expected
}

read_slowly() {
	sh -c 'while IFS= read -r line; do printf "%s\n" "$line"; done'
}

# through_filter SED_SCRIPT ARGUMENT...: exec --all, with an srun whose output is damaged so.
through_filter() {
	local bin

	bin=$(mktemp --directory --tmpdir=/home/alice)
	chmod 755 "$bin"
	printf '#!/bin/sh\nsrun "$@" | sed --unbuffered '\''%s'\''\n' "$1" | install /dev/stdin "$bin/srun"
	as_alice env DEVSSH_SLURM_BIN="$bin" devssh exec --all "${@:2}" </dev/null
}

@test "a slow reader gets every line" {
	set -o pipefail
	on_all train -- ./write 3000 | read_slowly >got
	has_all_lines 3000 got
}

@test "a command may leave 1 MiB in its pipe" {
	on_all train -- ./write 1700 1048576 >got
	has_all_lines 1700 got
}

@test "a filter that outlasts the command is heard, and one that does not end is named" {
	on_all train -- bash -c 'exec > >(while kill -0 $$ 2>/dev/null; do :; done; cat); ./write 50' >got
	has_all_lines 50 got
	run -1 on_all train -- sh -c '[ $SLURM_PROCID != 2 ] || { sleep 3602 & }'
	assert_contains "$output" 'the command of rank 2 left a process that kept its output open'
	assert_contains "$output" 'some output of rank 2 was lost'
}

@test "TERM ends it, and the commands, while its reader is stalled" {
	local stalled pid

	is_stalled() {
		pid=$(pgrep --uid alice --oldest --exact devssh) && grep -q pipe_write "/proc/$pid/wchan"
	}
	mkfifo pipe
	exec {stalled}<>pipe
	background all sh -c 'exec on login alice devssh exec --all train -- yes >pipe'
	eventually is_stalled
	kill "$pid"
	finish all
	exec {stalled}<&-
	eventually not pgrep --uid alice --exact yes
	has_clean_record "$train"
}

@test "a reader may have made its pipe non-blocking, for stderr too" {
	local unblock='import os, sys; os.set_blocking(1, False); os.execvp(sys.argv[1], sys.argv[1:])'

	set -o pipefail
	as_alice python3 -c "$unblock" devssh exec --all train -- sh -c './write 500 >&2' </dev/null 2>&1 |
		read_slowly >got
	has_all_lines 500 got
}

@test "every byte arrives, and so does a last line with no newline" {
	python3 -c 'import sys; sys.stdout.buffer.write(bytes(range(256)) * 2000)' >/home/alice/bytes
	on_all train.node2 -- sh -c '[ $SLURM_PROCID = 2 ] || cat bytes' >got
	{ cat /home/alice/bytes && echo; } | LC_ALL=C sed 's/^/3: /' | cmp - got
}

@test "two ranks of one number on a node keep their lines apart" {
	job=$(submit --nodes=1 --ntasks=2 --wrap 'srun sh -c "DIGIT=\$((SLURM_PROCID + 1)) RANK=0 LOCAL_RANK=0 \
		sh -c \"echo begun; exec sleep 3600\" & wait"')
	eventually have_begun "$job" 2
	on_all "$job" -- sh -c 'head -c 300000 /dev/zero | tr "\0" $DIGIT' >got
	assert_equal "$(tr --squeeze-repeats 12 <got | sort | xargs)" '0: 1 0: 2'
	assert_equal "$(wc --bytes <got)" 600008
}

# srun drops what it has not passed on, EioTimeout after its tasks have ended.
@test "a reader may stall for longer than Slurm or devssh would wait for a node" {
	stall_and_read() {
		set -o pipefail
		on_all train -- ./write 200 | { sleep 25 && cat; }
	}
	preserve /etc/slurm/slurm.conf
	echo EioTimeout=1 >>/etc/slurm/slurm.conf
	stall_and_read >got
	has_all_lines 200 got
}

@test "a line that is lost on the way is an error that names its rank" {
	run -1 --separate-stderr through_filter '/ 7 2222/d' train -- ./write 10
	assert_equal "${#lines[@]}" 39
	assert_contains "$stderr" 'output of rank 2 was lost'
}

@test "so is the loss of all that a rank said" {
	run -1 --separate-stderr through_filter '/ node1 . 1 /d' train -- echo here
	assert_contains "$stderr" 'lines from node1 were lost'
}

@test "a stalled reader does not hold up the job's end, and then learns of the loss" {
	stall_and_read() {
		set -o pipefail
		on_all "$job" -- yes "$(printf %0600d 0)" | { head -n 1 && eventually test -e go && wc -l; }
	}
	job=$(submit)
	eventually task_pid "$job"
	PATIENCE=100 background all stall_and_read
	eventually has_printed all ': 000'
	as_alice scancel "$job"
	eventually job_is "$job" CANCELLED
	touch go
	finish all
	assert_status 1
	assert_contains "$stderr" 'output of rank 0 was lost'
	has_clean_record "$job"
}
