#!/usr/bin/env bats
# Nobody but the owner gets in, and strangers cannot keep the owner out.

load ../helpers
load ../lib/load

CAREFREE=(-oBatchMode=yes -oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null)

setup_file() {
	set_up_laptop
	cp -p /srv/cluster/laptop/home/bob/.ssh/id_ed25519 /home/bob/.ssh
}

setup() {
	start_job --job-name=private --nodelist=node1 --container-image="$BUSYBOX"
	port=$(job_port "$job")
}

@test "another user's resolver does not find the job, by name or by id" {
	for name in private "$job"; do
		run -3 as_bob devssh-resolve "$name"
		run -3 as_bob devssh-resolve --connect "$name" </dev/null
	done
}

@test "another user's key opens no account, from the login node or the job's own node" {
	for host in login node1; do
		for account in alice bob root; do
			assert_denied on "$host" bob ssh "${CAREFREE[@]}" -p "$port" "$account@node1" true
		done
	done
}

@test "another user is refused from the laptop, by the nc route and by a jump" {
	assert_denied on laptop bob ssh "${CAREFREE[@]}" -oProxyCommand="ssh login nc node1 $port" alice@job true
	assert_denied on laptop bob ssh "${CAREFREE[@]}" -J login -p "$port" alice@node1 true
}

@test "no password is taken, empty or not, even while the owner is logged in without a key" {
	background owner ssh_job "$NO_KEY" "$job" 'echo in; sleep 3600'
	eventually has_printed owner in
	for answer in /bin/true /bin/echo; do
		assert_denied as_bob env SSH_ASKPASS="$answer" SSH_ASKPASS_REQUIRE=force ssh -oBatchMode=no \
			-oPreferredAuthentications=password,keyboard-interactive "${CAREFREE[@]}" \
			-p "$port" alice@node1 true
	done
}

@test "the owner's hello and key open no other account" {
	for account in bob root; do
		assert_prints alice ssh_job "-l$account" "$job" id -un
		run -255 ssh_plain "-l$account" "$job" true
		assert_matches "$output" "$account@[^ ]+: Permission denied"
	done
}

@test "the server's Unix sockets give another user nothing" {
	# They are there from when an sshd starts until its client has logged in.
	background silent as_bob socat -u "TCP:node1:$port" -
	eventually has_printed silent SSH-2.0
	mapfile -t names < <(on node1 root ss --no-header --unix --listening --processes |
		awk '/"devssh/ { print ($1 == "u_seq" ? 5 : 1), substr($5, 2) }')
	((${#names[@]} > 0))
	for entry in "${names[@]}"; do
		# Each is closed at once, with nothing said.
		assert_prints '' on node1 bob timeout 20 socat -u "ABSTRACT-CONNECT:${entry#* },type=${entry% *}" -
	done
	ssh_job "$job" true
}

@test "a client that waits for the server to speak first gets an sshd" {
	background silent as_bob socat -u "TCP:node1:$port" -
	eventually has_printed silent SSH-2.0-OpenSSH
}

@test "strangers get 8 sshd at most, and the owner gets in past them" {
	start_crowd 30 banner
	crowd=$!
	eventually assert_prints 8 sshd_count

	assert_prints busybox ssh_job "$job" cat /etc/devssh-image
	eventually assert_prints 8 sshd_count

	end_tree "$crowd"
	eventually ssh_plain "$job" true
}

@test "those who have logged in do not count against the cap" {
	for i in {1..10}; do
		background "session-$i" ssh_plain "$job" 'echo landed; sleep 3600'
		eventually has_printed "session-$i" landed
	done
	assert_prints 10 sshd_count
}
