# shellcheck shell=bash
# alice's laptop, which reaches the login node and nothing else.

laptop() {
	on laptop alice "$@"
}

# Does what the README tells a new user to do, and has ssh ask no questions. Call it from
# `setup_file`; calling it again starts afresh.
set_up_laptop() {
	local ssh=$LAPTOP_HOME/.ssh

	as_alice devssh-resolve --ssh-config=login >"$ssh/config" || return
	as_alice devssh-resolve --known-hosts >"$ssh/known_hosts" || return
	printf '%s\n' '' 'Host *' '    StrictHostKeyChecking yes' '    BatchMode yes' >>"$ssh/config"
	chown alice: "$ssh"/{config,known_hosts}
}

# ssh_job [-OPTION...] JOB [COMMAND...]: `ssh JOB.lab` on the laptop. An option and its value
# must be one word, as in -oCompression=yes.
ssh_job() {
	local options=()

	while [[ $1 == -* ]]; do
		options+=("$1")
		shift
	done
	laptop ssh "${options[@]}" "$1.lab" "${@:2}"
}

# ssh_plain [-OPTION...] JOB [COMMAND...]: the same by the nc route, with no hello.
ssh_plain() {
	local word endpoint

	for word; do
		[[ $word == -* ]] || break
	done
	endpoint=$(job_endpoint "$word") || fail "job $word has no server" || return
	ssh_job "-oProxyCommand=ssh login nc ${endpoint/:/ }" "$@"
}

# With this option ssh offers the job no key. The hop to the login node still has one.
# shellcheck disable=SC2034 # the tests use it
NO_KEY=-oPubkeyAuthentication=no

# assert_denied SSH_COMMAND...: it reaches an sshd, which offers keys alone and lets nobody in.
assert_denied() {
	run -255 "$@"
	assert_matches "$output" '@[^ ]+: Permission denied \(publickey\)'
	assert_lacks "$output" '@login: '
}

# ssh_from_login JOB COMMAND...: by --connect, with no key, for tests that shut the laptop out.
ssh_from_login() {
	as_alice ssh "$NO_KEY" -oBatchMode=yes -oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null \
		-oLogLevel=ERROR -oProxyCommand="devssh-resolve --connect $1" job "${@:2}"
}
