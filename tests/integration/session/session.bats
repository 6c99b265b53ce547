#!/usr/bin/env bats
# What a command or a shell gets from its task, in every kind of job.

load ../helpers
load ../lib/kinds

setup_file() {
	set_up_laptop
	start_every_kind --cpus-per-task=1 --mem=300M
}

@test "a session has the task's files, namespaces and user" {
	check() {
		local image=debian uid=2001 name

		[[ ${KINDS[$kind]} != *busybox* ]] || image=busybox
		[[ $kind != no-container ]] || image=none
		[[ ${KINDS[$kind]} != *remap-root* ]] || uid=0
		assert_prints "$image $uid $uid" ssh_job "$job" \
			'echo $(cat /etc/devssh-image 2>/dev/null || echo none) $(id -u) $(id -g)'
		assert_prints "$(for name in user mnt net uts ipc cgroup; do readlink "/proc/$task/ns/$name"; done)" \
			ssh_job "$job" 'for name in user mnt net uts ipc cgroup; do readlink /proc/self/ns/$name; done'
	}
	in_every_kind check
}

@test "a session has the job's cgroup, and the task's CPUs, limits and umask" {
	facts() {
		grep -E '^(Cpus_allowed_list|Umask|Uid|Gid|Groups):' "/proc/$1/status"
		cat "/proc/$1/limits"
		sed 's|/step_.*||' "/proc/$1/cgroup"
	}
	check() {
		background "$kind" ssh_job "$job" 'echo "pid $$ is up"; exec tail -f /dev/null'
		eventually has_printed "$kind" 'is up'
		read -r _ pid _ <"$BATS_TEST_TMPDIR/$kind.out"
		got=$(facts "$pid")
		kill "$pid"
		assert_contains "$got" "/job_$job"
		assert_equal "$got" "$(facts "$task")"
	}
	in_every_kind check
}

@test "a session has the task's environment" {
	check() {
		ssh_job "$job" 'cat /proc/self/environ' | sort -z >"$BATS_TEST_TMPDIR/session"
		# A shell sets the first few by itself, and TERM is the client's.
		missing=$(sort -z "/proc/$task/environ" | comm -z -23 - "$BATS_TEST_TMPDIR/session" |
			sed -zE '/^(_|PWD|OLDPWD|SHLVL|SHELL|TERM|PATH)=/d' | tr '\0' '\n')
		assert_equal "$missing" ''
		# Lent tools may follow the task's own.
		path=$(ssh_job "$job" 'echo "$PATH"')
		assert_contains "^$path:" "^$(task_variable PATH):"
		assert_matches "${path#"$(task_variable PATH)"}" '^(:/proc/[^:]+)*$'
		added=$(sort -z "/proc/$task/environ" | comm -z -13 - "$BATS_TEST_TMPDIR/session" |
			sed -zE '/^(_|PWD|OLDPWD|SHLVL|SHELL|TERM|PATH|SSH_CLIENT|SSH_CONNECTION)=/d
				/^(BASH_ENV|ENV|ZDOTDIR|PROMPT_COMMAND|DEVSSH_(HOOKS|SHELL|LEND|PID)|SLURM_DEVSSH_SESSION(_OF)?|VSCODE_CLI|TMUX_TMPDIR)=/d' | tr '\0' '\n')
		assert_equal "$added" ''
		run ! grep -zE '^LD_PRELOAD=|^DEVSSH_(KEYLESS|CONNECTION)=' "$BATS_TEST_TMPDIR/session"
	}
	in_every_kind check
}

@test "a command's streams are clean and apart, and its status is its own" {
	head -c 2M /dev/urandom >"$BATS_TEST_TMPDIR/noise"
	check() {
		run -7 --separate-stderr ssh_job "$job" 'echo out; echo err >&2; exit 7'
		assert_equal "$output/$stderr" out/err
		ssh_job "$job" cat <"$BATS_TEST_TMPDIR/noise" >"$BATS_TEST_TMPDIR/echoed"
		cmp "$BATS_TEST_TMPDIR"/{noise,echoed}
	}
	in_every_kind check
}

@test "a command starts in the task's HOME" {
	check() {
		home=$(task_variable HOME)
		assert_prints "$home $home" ssh_job "$job" 'echo "$HOME $(pwd -P)"'
	}
	in_every_kind check
}

@test "a script on stdin runs in the job, with nothing else on stdout" {
	check() {
		assert_prints "$job" ssh_job -T "$job" <<<'echo "$SLURM_JOB_ID"'
	}
	in_every_kind check
}

@test "an interactive shell has a terminal, says where it is, and starts in the task's directory" {
	check() {
		run -7 ssh_job -tt "$job" <<<'echo "in $(pwd -P) of $SLURM_JOB_ID on $(tty)"; exit 7'
		assert_contains "$output" "in $(readlink "/proc/$task/cwd") of $job on /dev/pts/"
		assert_equal "$(grep -c "^devssh: .*job $job.*$(job_node "$job")" <<<"$output")" 1
	}
	in_every_kind check
}

@test "a command with a terminal keeps its status, and gets no greeting" {
	check() {
		run -7 --separate-stderr ssh_job -tt "$job" 'test -t 0 && : </dev/tty && echo yes; exit 7' </dev/null
		assert_output $'yes\r'
	}
	in_every_kind check
}

@test "a terminal passes on its size and Ctrl-C" {
	terminal() {
		tmux -S "$BATS_TEST_TMPDIR/tmux" "$@"
	}
	shows() {
		assert_contains "$(terminal capture-pane -p -t "$kind")" "$1"
	}
	check() {
		terminal new-session -d -s "$kind" -x 100 -y 30 on laptop alice ssh "$job.lab" 3>&- 4>&-
		eventually shows devssh:
		terminal send-keys -t "$kind" \
			"sh -c 'trap \"echo got \$((1 + 1)); exit\" INT; while :; do stty size; sleep 0.1; done'" Enter
		eventually shows '30 100'
		terminal resize-window -t "$kind" -x 90 -y 20
		eventually shows '20 90'
		terminal send-keys -t "$kind" C-c
		eventually shows 'got 2'
	}
	after_test tmux -S "$BATS_TEST_TMPDIR/tmux" kill-server
	in_every_kind check
}

@test "SHELL is the user's where the image has it, and else sh" {
	check() {
		local shell=bash

		[[ ${KINDS[$kind]} != *busybox* ]] || shell='sh'
		run -0 ssh_job "$job" 'test -x "$SHELL" && echo "${SHELL##*/} ${BASH_VERSION:+ba}sh"'
		assert_output "$shell $shell"
	}
	in_every_kind check
}

@test "a read-only image stays read-only, and a writable one is shared with the task" {
	refuses() {
		run ! ssh_job "$job" 'touch /etc/mark'
		assert_contains "$output" 'Read-only file system'
	}
	shares() {
		ssh_job "$job" 'echo seen >/etc/mark'
		assert_prints seen cat "/proc/$task/root/etc/mark"
	}
	in_kinds refuses read-only
	in_kinds shares container remap-root busybox
}

@test "under remap-root, dpkg installs a package that chowns its files" {
	package=$BATS_TEST_TMPDIR/package
	mkdir -p "$package"/{DEBIAN,opt}
	printf '%s\n' 'Package: sample' 'Version: 1' 'Architecture: all' 'Maintainer: devssh' \
		'Description: a test' >"$package/DEBIAN/control"
	echo installed >"$package/opt/sample"
	chown daemon:daemon "$package/opt/sample"
	dpkg-deb --build "$package" >/dev/null
	check() {
		ssh_job "$job" 'cat >/tmp/sample.deb && dpkg -i /tmp/sample.deb' <"$package.deb"
		assert_prints installed cat "/proc/$task/root/opt/sample"
	}
	in_kinds check remap-root
}

@test "a debugger may attach to the task just where Yama allows it" {
	scope=$(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || echo 0)
	check() {
		# The kernel asks the same of this as of gdb -p, which the images lack.
		run ssh_job "$job" "true </proc/$task/mem"
		if ((scope == 0)) || [[ $scope != 3 && $kind != no-container ]]; then
			assert_status 0
		else
			assert_contains "$output" 'Permission denied'
		fi
	}
	in_kinds check container remap-root no-container
}
