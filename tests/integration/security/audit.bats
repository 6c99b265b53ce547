#!/usr/bin/env bats
# The syslog lines for logins, logouts and refusals, and the log that the owner reads with --log.
# shellcheck disable=SC2154 # the helpers set `job`

load ../helpers
load ../lib/attach
load ../lib/audit
load ../lib/resolve

FROM_LOGIN='peer=198\.51\.100\.10:[0-9]+'

setup_file() {
	set_up_laptop
	install "$PROGRAMS/hello.py" /srv
}

# hello USER [OPTION...]
hello() {
	on login "$1" /srv/hello.py "$(job_endpoint "$job")" "$job" "${@:2}"
}

# send_lines COUNT LINE: as bob, each on a connection of its own, which the server then ends.
send_lines() {
	as_bob python3 -c 'import socket, sys
for _ in range(int(sys.argv[3])):
    with socket.create_connection((sys.argv[1], int(sys.argv[2]))) as server:
        server.sendall(sys.argv[4].encode() + b"\n")
        while server.recv(4096): pass' "$(job_node "$job")" "$(job_port "$job")" "$@"
}

@test "each login writes one line, however many sessions it has" {
	start_job
	ssh_job "$NO_KEY" "$job" true
	ssh_plain "$job" true
	ssh_job -oControlMaster=yes -oControlPath=shared -oControlPersist=60 "$job" true 3>&- 4>&-
	ssh_job -oControlPath=shared "$job" true
	ssh_job -oControlPath=shared -Oexit "$job"
	# Neither this nor a refused key is a login.
	server_log "$job"
	assert_denied ssh_plain "$NO_KEY" "$job" true
	hello bob

	eventually has_audited "$job" 4
	run -0 audited "$job"
	assert_matches "${lines[0]}" "^login user=alice job=$job $FROM_LOGIN method=munge\$"
	assert_matches "${lines[1]}" "^login user=alice job=$job $FROM_LOGIN method=publickey key=SHA256:[^ ]{43} key_of=owner\$"
	assert_matches "${lines[2]}" "^login user=alice job=$job $FROM_LOGIN method=munge\$"
	assert_matches "${lines[3]}" "^refused user=alice job=$job $FROM_LOGIN method=munge: .*uid 2002"
	assert_equal "$(server_log "$job" | sed -En '/audit: logout/d; s/^[0-9T:-]{19}Z audit: //p')" "$output"
}

# logs_key NAME WHOSE: a login with the key ~/keys/NAME is the job's latest, and is called so.
logs_key() {
	local fingerprint

	read -r _ fingerprint _ < <(ssh-keygen -lf "/home/alice/keys/$1.pub")
	ssh_directly alice "$job" -oIdentitiesOnly=yes -i "/home/alice/keys/$1"
	assert_contains "$(server_log "$job" | grep 'audit: login' | tail -1)" "method=publickey key=$fingerprint key_of=$2"
}

@test "a login by key gives its fingerprint, and whether it is the owner's or a guest's" {
	preserve /home/alice/.ssh/authorized_keys
	after_test rm -rf /home/alice/keys
	as_alice sh -ec 'mkdir keys; cd keys
		for key in own both own-ca guests-ca by-own-ca by-guests-ca; do ssh-keygen -q -t ed25519 -N "" -f $key; done
		ssh-keygen -q -t rsa -b 2048 -N "" -f guest
		for ca in own-ca guests-ca; do ssh-keygen -q -s $ca -I "SHA256:made up" -n alice by-$ca.pub; done
		{ cat own.pub both.pub; echo "# $(cat guest.pub)"; echo "cert-authority $(cat own-ca.pub)"; } >../.ssh/authorized_keys
		{ echo "no-pty $(cat guest.pub)"; cat both.pub; echo "cert-authority $(cat guests-ca.pub)"; } >guests'
	# The line does not come from sshd's log.
	echo 'LogLevel QUIET' >/srv/quiet
	set_settings sshd_config=/srv/quiet
	start_job --devssh-keys=keys/guests --container-image="$BUSYBOX"
	logs_key own owner
	logs_key guest guest
	logs_key both owner
	logs_key by-own-ca owner
	logs_key by-guests-ca guest
	eventually has_audited "$job" 5
}

@test "a login by key that finds no container still has its two lines" {
	start_job --devssh-place=container
	run -255 ssh_plain "$job" true
	eventually has_logouts 1
	assert_matches "$(audited "$job")" "^login user=alice job=$job $FROM_LOGIN method=publickey key=unknown key_of=unknown\$"
}

# has_logouts COUNT
has_logouts() {
	assert_equal "$(in_syslog "$job" | grep -c '^logout ')" "$1"
}

@test "each login has one logout, with its peer and duration, however it ends" {
	start_job
	# What a session leaves running does not put its logout off.
	began=$SECONDS
	ssh_job "$job" 'sleep 3600 >/dev/null 2>&1 & sleep 2'
	eventually has_logouts 1
	assert_matches "$(in_syslog "$job" | tail -1)" "^logout user=alice job=$job $FROM_LOGIN duration=[0-9]+s\$"
	duration=$(in_syslog "$job" | sed -En 's/.* duration=([0-9]+)s$/\1/p')
	((duration >= 2 && duration <= SECONDS - began + 1))

	assert_denied ssh_plain "$NO_KEY" "$job" true
	background killed ssh_plain "$job" 'echo in; sleep 3600'
	eventually has_printed killed in
	kill -KILL "$(pgrep --newest --uid alice --exact devssh-conn)"
	eventually has_logouts 2

	background last ssh_job "$job" 'echo in; sleep 3600'
	eventually has_printed last in
	as_alice scancel "$job"
	eventually has_logouts 3
	assert_equal "$(in_syslog "$job" | awk '/^logout/ { print $4 }')" "$(in_syslog "$job" | awk '/^login/ { print $4 }')"
}

@test "each refused hello writes one line; keyless=no logs the key as the method" {
	set_settings require_munge=yes keyless=no
	start_job
	hello alice --send unsigned
	hello alice --change job 0
	hello bob --opening $'devssh-1 \e[2J\n'
	hello bob --opening $'SSH-2.0-test\r\n'
	ssh_job "$job" true

	eventually has_audited "$job" 5
	run -0 audited "$job"
	reasons=('not signed' 'another job' 'not a devssh-1 hello' require_munge)
	for i in "${!reasons[@]}"; do
		assert_matches "${lines[i]}" "^refused user=alice job=$job $FROM_LOGIN method=munge: .*${reasons[i]}"
	done
	assert_matches "${lines[4]}" '^login .* method=publickey key=SHA256:[^ ]+ key_of=owner$'
	assert_tame "$output"
}

# Holds once the lines and their counts add up to all that were sent.
all_are_accounted_for() {
	server_log "$job" | grep -E ' audit: (refused|flood)' >"$BATS_TEST_TMPDIR/refusals"
	assert_prints "$sent" awk '{ sum += /audit: refused/ + (/left out\)$/ ? substr($(NF - 4), 2) : 0) } END { print sum }' \
		"$BATS_TEST_TMPDIR/refusals"
}

@test "refusals are rate-limited and counted, and crowd out no login" {
	start_job
	began=$SECONDS sent=300
	send_lines "$sent" devssh-0
	ssh_job "$job" true
	eventually all_are_accounted_for

	written=$(wc -l <"$BATS_TEST_TMPDIR/refusals")
	((written > 20 && written <= 22 + SECONDS - began))
	eventually has_audited "$job" $((written + 1))
	run -0 audited "$job"
	assert_lacks "${lines[*]:0:20}" 'left out'
	assert_matches "$output" ' \([0-9]+ earlier lines left out\)'
	assert_contains "$output" 'login user=alice'
}

@test "the log says why a key was refused, and none of it reaches the job's output" {
	preserve /home/alice/.ssh/authorized_keys
	key=/home/alice/guest
	after_test rm -f "$key"{,.pub} /home/alice/job.{out,err}
	as_alice ssh-keygen -q -t ed25519 -N '' -f "$key"
	start_job --output=job.out --error=job.err --devssh-keys="$key.pub" --wrap 'echo own; exec sleep 3600'
	ssh_directly alice "$job" -i "$key"
	hello bob

	sed -i 's/^/from="192.0.2.1" /' "$key.pub"
	assert_denied ssh_directly alice "$job" -i "$key"
	eventually has_logged "$job" 'correct key but not from a permitted host'
	chmod g+w "$key.pub" /home/alice/.ssh/authorized_keys
	assert_denied ssh_directly alice "$job" -i "$key"
	eventually has_logged "$job" "info: ignoring the keys in $key.pub: others can write"
	has_logged "$job" 'ignoring the keys in /home/alice/.ssh/authorized_keys: others can write'
	has_logged "$job" "info: job $job is ready"

	as_alice scancel "$job"
	eventually job_is "$job" CANCELLED
	assert_prints own cat /home/alice/job.out
	assert_matches "$(grep -v -e CANCELLED -e 'told to stop' /home/alice/job.err)" \
		"^devssh: job $job is ready on [^"$'\n'"]*\$"
}

# tunnel_of_bob REQUEST: opens one channel with that line, and prints the text of what comes back.
tunnel_of_bob() {
	local input

	mkfifo "$BATS_TEST_TMPDIR/input"
	exec {input}<>"$BATS_TEST_TMPDIR/input"
	printf 'O\0\0\0\1\0\0\0\0D\0\0\0\1\0\0\0%b%s\nE\0\0\0\1\0\0\0\0' \
		"\\0$(printf %o $((${#1} + 1)))" "$1" >&"$input"
	on "$(job_node "$job")" bob env SLURMD_NODENAME=any \
		"$DEVSSH_LIBEXEC/devssh-node" tunnel "$job" numbered -- <&"$input" | tr -cd '[:print:]'
}

@test "only the owner reads the log, and a client cannot write an audit line into it" {
	start_job
	printf 'User "x\e[2J\b\rlogin user=forged"\n' >/srv/odd-user
	run -255 ssh_directly bob "$job" -F /srv/odd-user
	eventually has_logged "$job" 'Z info: login user=forged'
	run -0 server_log "$job"
	assert_tame "$output"
	assert_lacks "$output" 'Z audit: '

	OWNER=bob run -3 server_log "$job"
	assert_lacks "$output" 'is ready'
	run -0 tunnel_of_bob "$(job_port "$job"),log"
	assert_contains "$output" 'refused the connection: MUNGE: Unauthorized credential'
	assert_lacks "$output" 'is ready'

	cluster-service stop login munged
	run -1 server_log "$job"
	assert_lacks "$output" 'is ready'
}

@test "the log keeps its newest lines, whole and within 64 KiB" {
	echo 'LogLevel DEBUG3' >/srv/talkative
	set_settings sshd_config=/srv/talkative
	start_job
	has_forgotten_its_start() {
		ssh_plain "$job" true && not has_logged "$job" 'is ready'
	}
	eventually has_forgotten_its_start
	for _ in {1..6}; do
		ssh_plain "$job" true
	done
	hello bob
	server_log "$job" >"$BATS_TEST_TMPDIR/log"
	size=$(wc -c <"$BATS_TEST_TMPDIR/log")
	((size > 30 << 10 && size <= 64 << 10))
	grep -q 'audit: refused' "$BATS_TEST_TMPDIR/log"
	not grep -Ev '^[0-9T:-]{19}Z (info|audit): .' "$BATS_TEST_TMPDIR/log"
}

@test "--log starts no server, but reads one that --connect started" {
	start_job --nodes=2 --nodelist=node1,node2
	resolve_fails 1 "job $job has no devssh server on node2" --log --node=node2 "$job"
	assert_prints '' attach_steps "$job"

	background session ssh_with "--node=node2 $job" 'echo in; sleep 3600'
	eventually has_printed session in
	eventually has_logged "$job" 'audit: login' --node=node2
	not has_logged "$job" 'audit: login'

	start_plain_job
	resolve_fails 1 "job $job has no devssh server on node1" --log "$job"
	assert_prints '' attach_steps "$job"
	resolve_fails 4 'is queued' --log "$(submit --hold)"
}

@test "--log and --check take no text from a server that does not prove to be the owner's" {
	start_plain_job
	printf '%s\n' 'read -r _' "echo devssh-1 $(printf %032d 0)" 'read -r _' 'echo unsigned' \
		'echo ok made up' >/srv/stranger
	background stranger on node1 bob socat TCP-LISTEN:40000,fork,reuseaddr 'EXEC:sh /srv/stranger'
	eventually port_is_open node1 40000
	publish "$job" node1:40000
	resolve_fails 1 'did not prove to be yours' --log "$job"
	run -1 resolve --check "$job"
	assert_contains "$output" 'did not prove to be yours'
	assert_lacks "$output" 'made up'
}

@test "--log gets past a firewall" {
	block_ports node1 reject
	start_job --nodelist=node1
	eventually has_logged "$job" "job $job is ready"
}

@test "without the node's MUNGE there is no log, and --connect says that it takes a key" {
	start_job --nodelist=node1
	cluster-service stop node1 munged
	resolve_fails 1 'only MUNGE can prove the owner' --log "$job"
	assert_denied ssh_job "$NO_KEY" "$job" true
	assert_contains "$output" "MUNGE does not answer on the job's node"
}
