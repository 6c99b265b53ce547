#!/usr/bin/env bats
# A node, a setting or a home that is not fit for a server.

load ../helpers
load ../lib/faults

no_server() {
	goes_on_without_server "$1" --nodelist=node1 "${@:2}"
	eventually not pids_of devsshd
}

@test "a bad or unknown setting" {
	for setting in ports=0-70000 colour=blue; do
		set_settings "$setting"
		run ! as_alice srun --devssh --nodelist=node1 true
		assert_matches "$output" "devssh: .*$setting"
	done
}

@test "sshd is missing" {
	set_settings sshd=/srv/no-sshd
	no_server 'cannot run /srv/no-sshd: No such file'
}

@test "sshd has no PAM" {
	# Such a build warns of the option, and leaves it out of its settings.
	printf '%s\n' '#!/bin/sh' 'echo "command-line line 0: Unsupported option UsePAM" >&2' \
		'/usr/sbin/sshd "$@" | grep -vi ^usepam' | install /dev/stdin /srv/sshd-without-pam
	set_settings sshd=/srv/sshd-without-pam
	no_server '/srv/sshd-without-pam was built without PAM'
}

@test "devsshd or the library is missing" {
	for file in libdevssh-enter.so devsshd; do
		preserve "$DEVSSH_LIBEXEC/$file"
		rm "$DEVSSH_LIBEXEC/$file"
		no_server "$DEVSSH_LIBEXEC/$file"
	done
}

@test "the port range is full, and then is not" {
	set_settings ports=40123-40123
	start_served
	first=$job
	goes_on_without_server 40123-40123 --nodelist=node1
	ssh_job "$first" true

	as_alice scancel "$first"
	eventually not port_is_open node1 40123
	start_served
}

@test "a read-only home serves if it has the key, and is named if not" {
	mount_on_node /home/alice/.config --bind --read-only /home/alice/.config
	start_served
	ssh_job "$job" true
	cancel_all_jobs

	forget_host_key
	no_server 'Read-only file system'
	job_has_printed "$job" "cannot make the host key $HOST_KEY ("
}

@test "a full home is named, and gets no part of a key" {
	mount_on_node "${HOST_KEY%/*}" --types tmpfs --options "size=4k,uid=$(id -u alice),mode=700" tmpfs
	on node1 root fallocate --length 4k "${HOST_KEY%/*}/ballast"
	no_server 'No space left on device'
	job_has_printed "$job" "$HOST_KEY"
}

@test "an absent home is named" {
	after_test mv /home/elsewhere /home/alice
	mv /home/alice /home/elsewhere
	install --directory --owner=alice /home/output
	after_test rm -r /home/output
	no_server "/home/alice/.config/devssh: No such file" --chdir=/home/output
	not test -e /home/alice
	files_before=$(printf '%s\n' "${files_before//home\/alice/home/elsewhere}" /home/output | sort)
}

@test "a damaged host key is named, and never replaced" {
	preserve "$HOST_KEY"
	for size in 200 0; do
		truncate --size="$size" "$HOST_KEY"
		damaged=$(cksum "$HOST_KEY")
		no_server "the host key $HOST_KEY is damaged"
		assert_prints "$damaged" cksum "$HOST_KEY"
	done
}

@test "nor is a link to a host key that is out of reach" {
	forget_host_key
	as_alice ln -s /unmounted/key "$HOST_KEY"
	no_server "cannot open the host key $HOST_KEY: No such file"
	assert_prints /unmounted/key readlink "$HOST_KEY"
}

@test "a host key that is damaged under a running job stops no login, and is left as it is" {
	start_served
	open_session
	preserve "$HOST_KEY"
	truncate --size=200 "$HOST_KEY"
	ssh_job "$job" true
	assert_prints 200 stat --format=%s "$HOST_KEY"
	session_answers
}
