#!/usr/bin/env bats
# What a session takes from its client and its host: the locale, the terminal, sockets and rsync.
# shellcheck disable=SC2016 # the sessions expand these

load ../helpers

setup_file() {
	set_up_laptop
}

# with_locale COMMAND
with_locale() {
	laptop env LANG=C.UTF-8 LC_TIME=POSIX ssh '-oSendEnv=LANG LC_*' "$job.lab" "$@"
}

@test "a job that sets no locale has the client's, and one that does keeps its own" {
	start_job --export=NONE
	assert_prints 'C.UTF-8 POSIX 1' with_locale 'letter=λ; echo "$LANG $LC_TIME ${#letter}"'
	assert_prints C.UTF-8 as_alice env LANG=C.UTF-8 devssh shell "$job" <<<'printenv LANG'
	start_job --export=LANG=C
	assert_prints 'C none' with_locale 'echo "$LANG ${LC_TIME-none}"'
}

@test "the lent tmux starts on a terminal that only the home on the host describes" {
	preserve /home/alice/.terminfo
	as_alice install -D /lib/terminfo/x/xterm-256color /home/alice/.terminfo/x/xterm-mine
	start_job --container-image="$DEBIAN" --no-container-mount-home --container-remap-root
	background terminal laptop env TERM=xterm-mine ssh -tt "$job.lab" tmux new-session </dev/null
	eventually assert_prints xterm-mine ssh_job "$job" 'tmux list-clients -F "#{client_termname}"'
}

@test "a forwarded socket may have a name like the agent's" {
	start_job --container-image="$DEBIAN"
	ssh_job "$job" mkdir /tmp/ssh-mine
	ssh_job -oExitOnForwardFailure=yes -R/tmp/ssh-agent.sock:localhost:1 -R/tmp/ssh-mine/agent.1:localhost:1 \
		"$job" 'test -S /tmp/ssh-agent.sock -a -S /tmp/ssh-mine/agent.1'
}

@test "a script that calls rsync borrows it" {
	start_job --container-image="$DEBIAN"
	ssh_job "$job" 'cat >/tmp/sync' <<<'rsync /etc/devssh-image /tmp/copy'
	assert_prints debian ssh_job "$job" 'sh /tmp/sync && cat /tmp/copy'
}

@test "a tmux is still found when another user frees the name that they held" {
	start_job
	directory=$(ssh_job "$job" 'echo "$TMUX_TMPDIR"')
	eventually on "$(job_node "$job")" bob mkdir "$directory"
	ssh_job "$job" tmux new-session -d -s mine
	on "$(job_node "$job")" bob rmdir "$directory"
	assert_prints mine ssh_job "$job" 'tmux list-sessions -F "#S"'
}

@test "the variables of exec -C move its own command, and never a forced one" {
	local own="echo 'devssh: the server of this job does not take -C; use sh -c with cd' >&2; exit 126"
	local -a ssh=(laptop env DEVSSH_EXEC_DIRECTORY=/etc 'DEVSSH_EXEC_COMMAND=pwd; env | grep ^DEVSSH_EXEC; true'
		ssh '-oSendEnv=DEVSSH_EXEC*')
	local endpoint

	start_job --container-image="$DEBIAN" --container-mount-home
	assert_prints /etc "${ssh[@]}" "$job.lab" "$own"
	assert_prints /home/alice "${ssh[@]}" "$job.lab" pwd
	run -126 ssh_job "$job" "$own"

	preserve /home/alice/.ssh/authorized_keys
	sed -i 's/^/command="echo forced in $PWD" /' /home/alice/.ssh/authorized_keys
	endpoint=$(job_endpoint "$job")
	# The login node would obey that line too, so the way there is the test's own.
	assert_prints 'forced in /home/alice' as_alice env DEVSSH_EXEC_DIRECTORY=/etc DEVSSH_EXEC_COMMAND=pwd \
		ssh '-oSendEnv=DEVSSH_EXEC*' -i "$LAPTOP_HOME/.ssh/id_ed25519" -oStrictHostKeyChecking=no \
		-oUserKnownHostsFile=/dev/null -oLogLevel=ERROR -p "${endpoint#*:}" "${endpoint%:*}" "$own"
}
