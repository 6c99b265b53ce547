#!/usr/bin/env bats
# A lent Slurm command acts like the real one, and nothing else can be borrowed.
# shellcheck disable=SC2016 # the sessions expand these

load ../helpers
load ../lib/keyboard
load ../lib/lent

setup_file() {
	share_container
}

step_runs() {
	pgrep --uid alice --full '^(/usr/bin/|/bin/)?sleep 777$'
}

@test "odd arguments stay as they are" {
	local words=('' 'a  b' '$HOME' '*' "'\"" $'new\nline' '%s' é --help)

	assert_prints "$(printf '<%s>' "${words[@]}")" ssh_job "$job" "srun --overlap printf '<%s>' ${words[*]@Q}"
}

@test "srun is given the real shell for \$SHELL, and not the session's hook" {
	assert_prints /bin/bash ssh_job "$job" '[[ $SHELL == /proc/* ]] && srun --overlap echo $SHELL'
}

@test "stdin, both outputs and the status carry over" {
	run -9 --separate-stderr ssh_job "$job" 'srun --overlap sh -c "tr a-z A-Z; echo aside >&2; exit 9"' <<<text
	assert_output TEXT
	assert_contains "$stderr" aside
	assert_prints main ssh_job "$job" 'sinfo -h -o %R <&- 2>&-'
}

@test "sacct answers as it does on the host" {
	run as_alice sacct
	local expected="$status $output"

	run ssh_job "$job" sacct
	assert_equal "$status $output" "$expected"
}

@test "a caller that is terminated or killed takes its step along" {
	local signal

	for signal in TERM KILL; do
		background caller ssh_job "$job" 'echo $$ >/tmp/caller; exec srun --overlap sleep 777'
		eventually step_runs
		ssh_job "$job" "kill -$signal \$(cat /tmp/caller)"
		finish caller
		eventually not step_runs
		eventually not pgrep --uid alice --full 'srun .*sleep 77[7]'
	done
}

@test "a signal that srun passes on reaches the step" {
	background caller ssh_job "$job" 'echo $$ >/tmp/caller
		exec srun --overlap sh -c "trap \"exit 6\" USR1; sleep 777 & wait"'
	eventually step_runs
	ssh_job "$job" 'kill -USR1 $(cat /tmp/caller)'
	finish caller
	assert_status 6
}

@test "Ctrl-C reaches the command" {
	with_keyboard ssh_job -tt "$job" 'trap : INT; squeue --iterate=1; echo "status $?"'
	eventually has_printed terminal JOBID
	type_keys '\003'
	finish terminal
	assert_contains "$output" 'status 130'
}

@test "srun --pty gives a terminal, with its size and Ctrl-C" {
	with_keyboard ssh_job -tt "$job" 'stty rows 31 cols 97; srun --overlap --pty bash --norc'
	eventually has_printed terminal bash-
	type_keys 'stty size; sleep 777\n'
	eventually step_runs
	type_keys '\003'
	eventually not step_runs
	type_keys 'exit 5\n'
	finish terminal
	assert_status 5
	assert_contains "$output" '31 97'
}

@test "commands work under nohup after the connection has closed" {
	ssh_job "$job" 'mkfifo /tmp/go; nohup sh -c "cat /tmp/go; sinfo -h -o %R" >/tmp/later 2>&1 </dev/null &'
	eventually not pgrep --uid alice '^sshd'
	ssh_job "$job" ': >/tmp/go'
	eventually assert_prints main ssh_job "$job" cat /tmp/later
}

@test "the image's own copy wins" {
	after_test ssh_job "$job" rm /usr/bin/sinfo
	ssh_job "$job" 'printf "#!/bin/sh\necho own\n" >/usr/bin/sinfo; chmod +x /usr/bin/sinfo'
	assert_prints $'own\nown' ssh_job "$job" 'sinfo; bash -lc sinfo'
}

@test "no other program can be borrowed" {
	local name

	run -127 ssh_job "$job" 'ln -s "$(command -v sinfo)" /tmp/hostname && /tmp/hostname'
	assert_output 'devssh: the host does not lend hostname'
	open_session
	for name in id /usr/bin/sinfo ../bin/sinfo ''; do
		run -127 borrow_by_hand alice "$name"
		assert_contains "$output" 'the host does not lend'
	done
}

@test "the caller's PATH does not choose the program" {
	as_alice sh -c 'mkdir -p fake && ln -sf /bin/false fake/sinfo'
	assert_prints main ssh_job "$job" 'lent=$(command -v sinfo); PATH=/home/alice/fake $lent -h -o %R'
}

@test "only the owner can use the socket" {
	open_session
	assert_prints main borrow_by_hand alice sinfo -h -o %R
	run -1 borrow_by_hand bob sinfo -h -o %R
	assert_output 'the server hung up'
}

@test "slurm_commands=no turns it off, for a hand-made call too" {
	set_settings slurm_commands=no
	start_job --container-image="$BUSYBOX"
	run -127 ssh_job "$job" sinfo
	assert_contains "$output" 'not found'
	# A command that mentions scp is told of the socket.
	run -127 ssh_job "$job" 'copy=$(dirname "$(command -v scp)"); $copy/../slurm/sinfo'
	assert_output 'devssh: this site sets slurm_commands=no; run sinfo on the login node'
}

@test "devssh itself lists the job's processes and stacks, and runs commands in it" {
	run -0 ssh_job "$job" "devssh ps $job"
	assert_matches "$output" 'sleep 3600'
	assert_lacks "$output" libexec
	run -0 ssh_job -tt "$job" "devssh stacks --native $job"
	assert_contains "$output" '1 rank: 0'
	assert_contains "$output" nanosleep
	run -42 ssh_job -tt "$job" "devssh shell $job" <<<'test -t 0 && exit 42'
	assert_prints debian ssh_job "$job" "devssh exec $job -- cat /etc/devssh-image"
	assert_prints '0: debian' ssh_job "$job" "devssh exec --all $job -- cat /etc/devssh-image"
	assert_prints "$(as_alice devssh list --names)" ssh_job "$job" 'devssh list --names'
}
