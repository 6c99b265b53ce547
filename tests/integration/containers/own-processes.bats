#!/usr/bin/env bats
# devssh knows its own processes by their executables and ancestors, whatever a user's are named.

load ../helpers

setup_file() {
	set_up_laptop
}

# lists COMMAND: whether `devssh ps` shows it as rank 0.
lists() {
	assert_matches "$(as_alice devssh ps "$job")" $'\n'"0 +node[^"$'\n'"]* $1"
}

@test "a task with a name like ours is the user's" {
	local name

	after_test rm -r /srv/named
	for name in devssh_test devsshd devssh-node; do
		install -D /bin/sleep "/srv/named/$name"
		start_job --wrap "srun --job-name=work --container-image=$DEBIAN \
			--container-mounts=/srv/named:/mnt /mnt/$name 3600"
		eventually pgrep --uid alice --full "^/mnt/$name"
		assert_prints debian ssh_job "$job" cat /etc/devssh-image
		lists "/mnt/$name 3600"
		cancel_all_jobs
	done
}

@test "a server whose file an upgrade has replaced is still ours" {
	local server=/srv/devssh/libexec/devssh/devsshd

	start_job --wrap 'srun sleep 3600'
	eventually task_pid "$job"
	cp -p "$server" "$server.new"
	mv "$server.new" "$server"
	background session ssh_job "$job" 'echo landed; exec tail -f /dev/null'
	eventually has_printed session landed
	lists '/usr/bin/sleep 3600'
	run -0 as_alice devssh ps "$job"
	assert_lacks "$output" devssh
	assert_lacks "$output" tail
}
