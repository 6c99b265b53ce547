#!/usr/bin/env bats
# devssh-resolve --connect, to a real server and to one that says what a test tells it to.
# shellcheck disable=SC2154 # the helpers set `job`

load ../helpers
load ../lib/attach
load ../lib/resolve

OPENING='devssh-1 0123456789abcdef0123456789abcdef'

setup_file() {
	set_up_laptop
}

# serve FILE [NC_OPTION...]: a job whose port sends FILE, and writes what it gets to server.out.
serve() {
	start_plain_job
	publish "$job" node1:4000
	background server on node1 alice nc "${@:2}" -l 4000 <"$1"
	eventually port_is_open node1 4000
}

# serve_lines LINE...: sends them, and hangs up.
serve_lines() {
	printf '%s\n' "$@" >"$BATS_TEST_TMPDIR/lines"
	serve "$BATS_TEST_TMPDIR/lines" -N
}

# Like ssh, it keeps the resolver's stdin open.
connect() {
	mkfifo "$BATS_TEST_TMPDIR/stdin"
	run --separate-stderr resolve --connect "$job" <>"$BATS_TEST_TMPDIR/stdin"
}

@test "ssh gets into the job, and a logout prints nothing" {
	start_job -J Train
	run --separate-stderr ssh_job Train printenv SLURM_JOB_ID
	assert_status 0
	assert_output "$job"
	assert_equal "$stderr" ''
}

@test "the resolver's message reaches the laptop" {
	run -255 ssh_job absent true
	assert_contains "$output" 'devssh-resolve: you have no job named "absent"'
}

@test "it ends when its input does" {
	start_job
	run --separate-stderr resolve --connect "$job" <<<$'SSH-2.0-test\r'
	assert_status 0
	assert_matches "${lines[0]}" '^SSH-2.0-OpenSSH'
}

@test "bytes pass unchanged both ways, and only after the hello" {
	cd "$BATS_TEST_TMPDIR"
	head -c 3M /dev/urandom >up
	head -c 3M /dev/urandom >down
	printf '%s\n' "$OPENING" unsigned | cat - down >answer
	serve answer
	mkfifo stdin
	background feed bash -c 'exec >stdin; cat up; exec sleep 3600'
	background client bash -c "exec on login alice devssh-resolve --connect $job <stdin"
	eventually cmp down client.out
	eventually bash -c 'tail -n +3 server.out | cmp up'
	assert_matches "$(head -n 2 server.out)" $'^devssh-1 [0-9a-f]{32} ssh\nMUNGE:.*:$'
}

@test "keystrokes and bulk data may take turns, through pipes or a socket" {
	local turns=(python3 "$PROGRAMS/turns.py" on laptop alice ssh)

	start_job
	"${turns[@]}" "$job.lab" cat
	"${turns[@]}" "-oProxyCommand=ssh login \"socat - 'EXEC:devssh-resolve --connect $job'\"" "$job.lab" cat
}

@test "it ends, and says so, when the job closes the connection" {
	serve_lines "$OPENING" unsigned goodbye
	connect
	assert_status 0
	assert_output goodbye
	assert_contains "$stderr" "devssh-resolve: job $job closed the connection"
}

@test "a refusal in place of the first line is shown, escaped" {
	serve_lines $'refused too \e[31mbusy'
	connect
	assert_complaint 1 'the server at node1:4000 refused the connection: too \x1b[31mbusy'
}

@test "a refusal in place of the second line is shown" {
	serve_lines "$OPENING" 'refused not yours'
	connect
	assert_complaint 1 'refused the connection: not yours'
	assert_prints '' attach_steps "$job"
}

@test "nothing is relayed from a server that signs as another user" {
	serve_lines "$OPENING" "$(as_bob munge --string=anything)" payload
	connect
	assert_complaint 1 'did not prove to be yours (the hello was signed by uid'
}

@test "nothing is relayed from a server that signs something else" {
	serve_lines "$OPENING" "$(as_alice munge --string=anything)" payload
	connect
	assert_complaint 1 'did not prove to be yours (the hello was made for another job'
}

@test "a port that is not devssh's" {
	serve_lines 'HTTP/1.1 400 Bad Request'
	connect
	assert_complaint 1 'answered "HTTP/1.1 400 Bad Request", which is no devssh hello'
}

@test "a server whose line is too long" {
	serve_lines "$(printf %02000d 0)"
	connect
	assert_complaint 1 'sent a line too long'
}

@test "a server that hangs up during the hello" {
	serve_lines "$OPENING"
	connect
	assert_complaint 1 'broke off the hello'
}

@test "a server that says nothing" {
	serve /dev/null
	connect
	assert_complaint 1 'did not answer the hello in 5 s'
}

@test "a port that is closed gives way to an attach step" {
	start_plain_job
	publish "$job" node1:4000
	assert_prints "$job" ssh_job "$job" printenv SLURM_JOB_ID
}

# ssh_by_descriptor COMMAND...: on the login node, with no key.
ssh_by_descriptor() {
	as_alice ssh "$NO_KEY" -oBatchMode=yes -oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null \
		-oLogLevel=ERROR -oProxyUseFdpass=yes -oProxyCommand="devssh-resolve --connect --pass-fd $job" job "$@"
}

@test "--pass-fd hands ssh the socket, and leaves no relay" {
	start_job
	background session ssh_by_descriptor 'echo in; sleep 3600'
	eventually has_printed session in
	assert_matches "$(on login root ss -Htnp "dport = :$(job_port "$job")")" 'users:\(\("ssh",[^(]*$'
	not pgrep --uid alice --exact devssh-resolve
}

@test "--pass-fd gets past a firewall, into a job without --devssh" {
	block_ports node1 reject
	start_plain_job
	assert_prints "$job" ssh_by_descriptor printenv SLURM_JOB_ID
}

@test "--pass-fd says what it needs, before it submits or starts anything" {
	resolve_fails 2 'ProxyUseFdpass yes' --connect --pass-fd absent
}
