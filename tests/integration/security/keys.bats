#!/usr/bin/env bats
# The user's host key, and the keys that let the user in.

load ../helpers

CONFIG=/home/alice/.config/devssh
KEYS=/home/alice/.ssh/authorized_keys

setup_file() {
	set_up_laptop
	# A key pair on the login node, for tests that spoil what the laptop needs to get there.
	cp -p "$LAPTOP_HOME"/.ssh/id_ed25519 /home/alice/.ssh
}

# ssh_direct JOB COMMAND...: with a key and no hello, from the login node.
ssh_direct() {
	as_alice ssh -oBatchMode=yes -oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null \
		-p "$(job_port "$1")" "$(job_node "$1")" "${@:2}"
}

served_key() {
	as_alice ssh-keyscan -T 20 -p "$(job_port "$1")" "$(job_node "$1")" 2>/dev/null |
		sed '/^#/d' | cut -d' ' -f2,3
}

published_key() {
	as_alice devssh-resolve --known-hosts | cut -d' ' -f2,3
}

@test "one known_hosts line, made before any job, serves every job and node" {
	for node in node1 node2; do
		start_job --nodelist="$node"
		assert_prints "$node" ssh_job "$job" hostname
	done
	assert_matches "$(served_key "$job")" '^ecdsa-sha2-nistp256 [^ ]+$'
}

@test "jobs that race to make the host key end with the same, private one" {
	preserve "$CONFIG"
	rm -r "$CONFIG"
	for node in node1 node2 node1 node2; do
		racers+=("$(submit --devssh --hold --nodelist="$node")")
	done
	as_alice scontrol release "${racers[@]}"
	for job in "${racers[@]}"; do
		eventually job_is_ready "$job"
	done
	for job in "${racers[@]}"; do
		assert_prints "$(published_key)" served_key "$job"
	done
	assert_prints $'alice 700\nalice 600' stat --format='%U %a' "$CONFIG"{,/host_key}
}

@test "each user has a host key of their own" {
	OWNER=bob start_job
	assert_prints "$(as_bob devssh-resolve --known-hosts | cut -d' ' -f2,3)" served_key "$job"
	not assert_equal "$(served_key "$job")" "$(published_key)"
}

@test "ssh refuses a job whose host key has changed" {
	preserve "$CONFIG"
	rm -r "$CONFIG"
	start_job
	run -255 ssh_job "$job" true
	assert_contains "$output" 'Host key verification failed'
}

@test "a host key that others can read is not used" {
	preserve "$CONFIG"
	chmod 644 "$CONFIG/host_key"
	goes_on_without_server host_key
}

@test "--connect needs no key, and no authorized_keys" {
	preserve "$KEYS"
	rm "$KEYS"
	start_job --container-image="$BUSYBOX"
	assert_prints busybox ssh_from_login "$job" cat /etc/devssh-image
}

@test "the nc route takes a key from authorized_keys on the host, and nothing less" {
	start_job --container-image="$DEBIAN" --container-remap-root
	assert_prints debian ssh_plain "$job" cat /etc/devssh-image
	assert_denied ssh_plain "$NO_KEY" "$job" true
}

@test "a change to authorized_keys holds from the next connection" {
	preserve "$KEYS"
	start_job
	ssh_direct "$job" true
	: >"$KEYS"
	assert_denied ssh_direct "$job" true
	sed 's/^/command="echo forced" /' "$LAPTOP_HOME/.ssh/id_ed25519.pub" >"$KEYS"
	assert_prints forced ssh_direct "$job" echo free
}

@test "a key file that others could change is not believed, and is named" {
	for path in "$KEYS" /home/alice/.ssh /home/alice; do
		after_test chmod go-w "$path"
		chmod g+w "$path"
		start_job
		assert_denied ssh_direct "$job" true
		eventually job_has_printed "$job" 'others can write'
		job_has_printed "$job" "$path"
		chmod g-w "$path"
	done
}

@test "a key file that belongs to another user is not believed" {
	preserve "$KEYS"
	start_job
	chown bob "$KEYS"
	chmod 644 "$KEYS"
	assert_denied ssh_direct "$job" true
}

@test "each login leaves a line in syslog" {
	logins() {
		grep -E "devssh.* login .*alice" /srv/log/syslog | grep -cE "job[ =]$job\b" || true
	}
	start_job
	before=$(logins)
	ssh_job "$job" true
	ssh_plain "$job" true
	eventually assert_prints $((before + 2)) logins
}
