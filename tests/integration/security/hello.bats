#!/usr/bin/env bats
# The hello: the server takes the owner's word for this job and this connection, and no other.

load ../helpers

setup_file() {
	set_up_laptop
	install "$PROGRAMS/hello.py" /srv/hello.py
	start_job --nodelist=node1 --container-image="$BUSYBOX"
	keep_job "$job"
	endpoint=$(job_endpoint "$job")
	export job endpoint
}

# hello [OPTION...]: as alice on the login node, or as $SIGNER on $FROM.
hello() {
	on "${FROM:-login}" "${SIGNER:-alice}" /srv/hello.py "$endpoint" "$job" "$@"
}

# assert_refused REASON [OPTION...]
assert_refused() {
	run -0 hello "${@:2}"
	assert_matches "$output" "^refused .*$1.*"$'\nclosed$'
}

@test "a good hello is answered with the server's own proof, and then SSH" {
	assert_prints $'proved\nssh' hello
	assert_prints busybox ssh_job "$NO_KEY" \
		"-oProxyCommand=ssh login /srv/hello.py $endpoint $job --relay" "$job" cat /etc/devssh-image
}

@test "a hello signed by another user is refused, even by root" {
	SIGNER=bob assert_refused 'uid 2002'
	SIGNER=root assert_refused 'uid 0'
}

@test "a hello made for another job is refused" {
	assert_refused 'another job' --change job $((job + 1))
}

@test "a hello made for another connection is refused" {
	assert_refused connection --change client_end 198.51.100.10:1
	assert_refused connection --change server_end "198.51.100.12:${endpoint#*:}"
	assert_refused connection --change client_nonce "$(printf %032d 0)"
	assert_refused connection --change server_nonce "$(printf %032d 0)"
	assert_refused connection --change purpose host
}

@test "a hello passed on by another user's relay is refused" {
	background relay on node2 bob socat TCP-LISTEN:40000,reuseaddr,fork "TCP:$endpoint"
	eventually port_is_open node2 40000
	endpoint=node2:40000 assert_refused connection
}

@test "a replayed hello is refused" {
	assert_refused '' --send replayed
	FROM=node1 assert_refused Replayed --send spent
}

@test "a reflected hello is refused" {
	assert_refused '' --send reflected
	assert_refused '' --change side server
}

@test "a credential that is none is refused" {
	assert_refused MUNGE --send MUNGE:AAAA:
	assert_refused '' --send ''
}

@test "an opening that is malformed is refused" {
	assert_refused hello --opening $'devssh-1 short ssh\n'
	assert_refused 'does not know' --opening "devssh-1 $(printf %032d 0) coffee"$'\n'
}

@test "a line that is too long is refused" {
	assert_refused long --opening "devssh-1 $(printf %02000d 0)"
	assert_refused long --send "$(printf %02000d 0)"
}

@test "a hello that is never finished is refused, and holds nobody up" {
	background opening hello --opening 'devssh-1 0123'
	background credential hello --send nothing
	ssh_job "$job" true
	for name in opening credential; do
		finish "$name"
		assert_matches "$output" $'^refused .+\nclosed$'
	done
}

@test "an unsigned hello earns no keyless login" {
	unsigned="-oProxyCommand=ssh login /srv/hello.py $endpoint $job --send unsigned --relay"
	assert_denied ssh_job "$NO_KEY" "$unsigned" "$job" true
	ssh_job "$unsigned" "$job" true
}

@test "nor does it get an answer to any question" {
	for purpose in log check ready ready,host refusal=50000; do
		assert_refused 'only MUNGE can prove the owner' --send unsigned --purpose "$purpose"
	done
}

@test "require_munge=yes refuses an unsigned hello" {
	set_settings require_munge=yes
	start_job
	endpoint=$(job_endpoint "$job")
	assert_refused '' --send unsigned
}
