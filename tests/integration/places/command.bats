#!/usr/bin/env bats
# devssh shell, exec, ps and their kin, for a user who has set nothing up.
# shellcheck disable=SC2016 # the jobs expand these

load ../helpers
load ../lib/keyboard
load ../lib/ranks

setup_file() {
	start_ranks train --container-image="$DEBIAN"
	keep_job "$job"
	export train=$job
}

@test "exec needs no key or configuration, and leaves none" {
	preserve /home/alice/.ssh
	rm -r /home/alice/.ssh
	run --separate-stderr as_alice devssh exec train -- sh -c "$WHO"
	assert_output 'node1 0 debian'
	assert_equal "$stderr" ''
	[[ ! -e /home/alice/.ssh ]]
}

@test "words arrive unchanged" {
	local words=('' 'a b' "it's" '$HOME' '*' $'two\nlines' "back\\slash\\" '!!' '`id`' -- '%h' é)

	assert_prints "$(printf '[%s]' "${words[@]}")" as_alice devssh exec train.lab -- printf '[%s]' "${words[@]}"
}

@test "streams and status are the caller's" {
	run --separate-stderr as_alice devssh exec train -- sh -c 'cat; echo aside >&2; exit 7' <<<text
	assert_status 7
	assert_output text
	assert_equal "$stderr" aside
	run -143 as_alice devssh exec train -- sh -c 'kill $$'
	assert_prints "$(md5sum </bin/bash)" as_alice sh -c 'devssh exec train -- cat </bin/bash | md5sum'
}

@test "exec -t gives a terminal, with its size and its Ctrl-C" {
	run -1 as_alice devssh exec train -- tty
	run -7 --separate-stderr as_alice devssh exec -t train -- sh -c 'read -r line; test -t 0 && test -t 1 && echo "<$line>"; exit 7' <<<'~.'
	assert_contains "$output" '<~.>'
	assert_equal "$stderr" ''
	with_keyboard as_alice script --quiet --return /dev/null --command \
		"stty rows 33 cols 111; exec devssh exec -t -C /etc train -- sh -c 'pwd; stty size; exec sleep 3603'"
	eventually has_printed terminal $'/etc\r\n33 111'
	type_keys '\003'
	eventually not pgrep --full '^sleep 3603'
	finish terminal
	assert_status 130
	is_refused 2 '--all and --tty cannot be used together' devssh exec --all -t train -- true
}

@test "exec -t still tells why a session is refused" {
	start_job --ntasks=2 --wrap "for _ in 1 2; do
		srun --ntasks=1 --overlap --container-image=$BUSYBOX sh -c 'echo begun; exec sleep 3600' & done; wait"
	eventually have_begun "$job" 2
	is_refused 255 "$job.step" devssh exec -t "$job" -- true
}

@test "exec -C runs in that directory, from the task's own if it is relative, or not at all" {
	local odd=$'a b;$(id)\n"%h'

	job=$(submit --devssh -J moved --ntasks=2 --nodes=2 --wrap "srun --container-image=$DEBIAN sh -c \
		'mkdir /tmp/\$SLURM_PROCID && cd /tmp/\$SLURM_PROCID && echo begun && exec sleep 3600'")
	eventually have_begun "$job" 2
	assert_prints /usr/lib as_alice devssh exec -C /usr/lib moved -- pwd
	assert_prints /tmp/1 as_alice devssh exec -C . moved.rank1 -- printenv PWD
	assert_equal "$(as_alice devssh exec --all -C . moved -- pwd | sort)" $'0: /tmp/0\n1: /tmp/1'
	as_alice devssh exec --all -C . moved -- mkdir "$odd"
	assert_prints "/tmp/0/$odd" as_alice devssh exec --directory="$odd" moved -- pwd
	as_alice devssh exec --all -C "$odd" moved -- touch here
	as_alice devssh exec moved.rank1 -- test -e "/tmp/1/$odd/here"

	is_refused 126 /absent devssh exec -C /absent moved -- echo ran
	assert_output ''
	is_refused 1 'failed on ranks 0-1, with status 126' devssh exec --all -C absent moved -- echo ran
	assert_output ''
	is_refused 2 '-C needs a directory' devssh exec -C '' moved -- true
	assert_prints "$(as_alice devssh exec moved -- pwd)" as_alice env DEVSSH_EXEC_DIRECTORY=/etc devssh exec moved -- pwd
}

@test "a command ends when devssh exec does" {
	in_terminal "devssh exec train -- sh -c 'echo started; exec sleep 3602'"
	eventually has_printed terminal started
	type_keys '\003'
	finish terminal
	eventually not pgrep --full 'sleep 360[2]|devssh [e]xec'
}

@test "a session is the same as by ssh" {
	local look='pwd; ulimit -a; umask; readlink /proc/self/ns/*; env | grep -vE "^(SSH_|DEVSSH_|SHLVL|_=)" | sed -E "s|/proc/[0-9]+||g" | sort'

	set_up_laptop
	assert_prints "$(ssh_job train.rank1 "sh -c '$look'")" as_alice devssh exec train.rank1 -- sh -c "$look"
}

@test "shell is interactive, and has its status" {
	in_terminal 'devssh shell train.rank2'
	eventually has_printed terminal 'rank 2, in its container on node2'
	type_keys 'test -t 0 && exit $((SLURM_PROCID + 40))\n'
	finish terminal
	assert_status 42
}

@test "its statuses are the resolver's" {
	is_refused 3 'devssh: you have no job named "nothing"' devssh shell nothing
	is_refused 4 'is queued' devssh ps "$(submit --hold)"
	is_refused 2 'after two dashes' devssh exec train ls -l
	is_refused 2 'unknown command "top"; see devssh --help' devssh top
	is_refused 2 'shell takes no --json' devssh shell --json train
	is_refused 2 'needs devssh exec' devssh-resolve --all train
}

@test "list, check and log are the resolver's" {
	assert_prints "$(as_alice devssh-resolve --list --json)" as_alice devssh list --json
	assert_prints "$(as_alice devssh-resolve --check)" as_alice devssh check
	assert_contains "$(as_alice devssh log train)" "job $train is ready"
}

@test "ps has every node's processes, with their ranks, and none of devssh's" {
	local rows='import json, sys
for p in json.load(sys.stdin):
    assert p["memory"] > 0 and p["cpu"] < 50 and p["state"] == "S", p
    if p["step"] != "batch" or p["rank"] is not None:
        print(repr(p["rank"]), p["node"], p["step"], open("/proc/%d/comm" % p["pid"]).read()[:-1], p["command"])'

	assert_equal "$(as_alice devssh ps --json train | python3 -c "$rows" | sort)" \
		"$(printf '%s 0 sleep sleep 3600\n' '0 node1' '1 node1' '2 node2' '3 node2')"
	run -0 as_alice devssh ps train
	assert_matches "$output" $'^RANK +NODE +STEP +PID +STATE +CPU% +MEMORY +COMMAND\n- +node1 +batch '
	assert_lacks "$output" devssh
	assert_equal "$(as_alice devssh ps train.rank3 | awk 'NR > 1 { print $1, $2 }')" '3 node2'
}

@test "ps shows who is busy now, and a command stays text" {
	start_job --wrap $'exec sh -c "echo begun; while :; do :; done" "\e[31m\\"\xff"'
	eventually have_begun "$job" 1
	as_alice devssh ps --json "$job" | python3 -c 'import json, sys
[p] = json.load(sys.stdin)
assert p["rank"] == 0 and p["state"] == "R" and p["cpu"] > 0, p
assert p["command"].endswith("\\x1b[31m\"\\xff"), p'
}

@test "bash completes commands, options, jobs and places" {
	assert_contains "$(typing $'devssh ex\t--a\ttr\t-- printenv SLURM_PROCID')" '3: 3'
	assert_contains "$(typing $'devssh exec train.node2.ho\t-- sh -c "hostname; ls /etc/slurm"')" $'node2\ncgroup.conf'
	assert_contains "$(typing $'devssh-resolve --check train.st\t')" 'step 0, in its container'
	assert_contains "$(typing $'devssh shell train.r\t\t\t\x15')" train.rank3
	assert_contains "$(typing $'devssh exec -C tr\t train -- true')" 'cannot enter tr:'
	assert_contains "$(typing $'devssh exec -C /usr tr\t-- pwd')" $'\n/usr\n'
}
