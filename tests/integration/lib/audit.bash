# shellcheck shell=bash
# What a server writes to syslog, and keeps in its log.

# in_syslog JOB: that job's lines in syslog, from their first word on.
in_syslog() {
	sed -En "s/.* authpriv\\.[a-z]+ devsshd\\[[0-9]+\\]: (.* job=$1 .*)/\\1/p" /srv/log/syslog
}

# audited JOB: the same without logouts, which may come after the next login.
audited() {
	in_syslog "$1" | sed '/^logout /d'
}

# has_audited JOB COUNT: exactly that many lines.
has_audited() {
	assert_equal "$(audited "$1" | wc -l)" "$2"
}

# server_log [OPTION...] JOB: as alice, or as $OWNER.
server_log() {
	on login "${OWNER:-alice}" devssh-resolve --log "$@"
}

# has_logged JOB TEXT [OPTION...]
has_logged() {
	assert_contains "$(server_log "${@:3}" "$1")" "$2"
}

# assert_tame TEXT: it has no control character but the newline.
assert_tame() {
	[[ ${1//$'\n'/} != *[[:cntrl:]]* ]] || fail "a control character is in: ${1@Q}"
}

# ssh_directly USER JOB [OPTION...]: logs in from the login node, straight to the job's port.
ssh_directly() {
	on login "$1" ssh "${@:3}" -oBatchMode=yes -oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null \
		-p "$(job_port "$2")" "$(job_node "$2")" true
}
