#!/usr/bin/env bats
# rsync and scp -O, which need a program on the far side that the images lack.

load ../helpers
load ../lib/kinds

setup_file() {
	set_up_laptop
	start_every_kind
	laptop sh -c 'mkdir -p tree/below && head -c 1M /dev/urandom >noise &&
		cp noise "tree/below/a b" && ln -s below tree/link && chmod 750 tree/below'
}

@test "scp -O copies to and from the task's files" {
	check() {
		laptop scp -O noise "$job.lab:/tmp/noise-$job"
		cmp "$LAPTOP_HOME/noise" "/proc/$task/root/tmp/noise-$job"
		laptop scp -O "$job.lab:/tmp/noise-$job" "back-$job"
		cmp "$LAPTOP_HOME"/{noise,"back-$job"}
	}
	in_every_kind check
}

@test "rsync copies a tree to and from the task's files" {
	check() {
		laptop rsync -a tree/ "$job.lab:/tmp/tree-$job"
		diff -r --no-dereference "$LAPTOP_HOME/tree" "/proc/$task/root/tmp/tree-$job"
		laptop rsync -a "$job.lab:/tmp/tree-$job/" "tree-$job"
		diff -r --no-dereference "$LAPTOP_HOME"/{tree,"tree-$job"}
		assert_prints 'alice 750' stat --format='%U %a' "$LAPTOP_HOME/tree-$job/below"
	}
	in_every_kind check
}

agree_on_bare_names() {
	laptop scp noise "$job.lab:by-sftp-$job"
	laptop scp -O noise "$job.lab:by-scp-$job"
	laptop rsync noise "$job.lab:by-rsync-$job"
	ssh_job "$job" "cat by-sftp-$job by-scp-$job by-rsync-$job" >"$BATS_TEST_TMPDIR/got"
	cat "$LAPTOP_HOME"/{noise,noise,noise} | cmp - "$BATS_TEST_TMPDIR/got"
}

@test "scp, scp -O, rsync and commands agree on where a bare name is" {
	in_kinds agree_on_bare_names container remap-root busybox
}

@test "they agree under --container-workdir too" {
	start_job --container-image="$DEBIAN" --container-remap-root --container-workdir=/opt/image
	agree_on_bare_names
	assert_prints bin ssh_job "$job" ls /opt/image
}

@test "a failure keeps the tool's own message and status" {
	check() {
		run -1 laptop scp -O noise "$job.lab:/etc/noise"
		assert_contains "$output" 'Read-only file system'
		run -23 laptop rsync "$job.lab:/home/bob/.ssh/authorized_keys" got
		assert_contains "$output" 'No such file or directory'
	}
	in_kinds check read-only
}

@test "the image's own copy wins" {
	check() {
		for tool in scp rsync; do
			after_test rm "/proc/$task/root/bin/$tool"
			printf '#!/bin/sh\necho own\n' | ssh_job "$job" "cat >/bin/$tool && chmod +x /bin/$tool"
			assert_prints own ssh_job "$job" "$tool --version"
		done
	}
	in_kinds check busybox
}

@test "where the node has no rsync either, the message says what to do" {
	check() {
		after_test on "$(job_node "$job")" root umount /usr/bin/rsync
		on "$(job_node "$job")" root mount --bind /dev/null /usr/bin/rsync
		run ! laptop rsync noise "$job.lab:"
		assert_contains "$output" 'devssh: neither the image nor the node has rsync; install it'
	}
	in_kinds check container
}

@test "what lends the tools lasts as long as what the session started, and no longer" {
	keep_processes() {
		processes_of alice | awk '{ print "/proc/" $2 "/comm" }' | xargs grep -sx devssh-tools | wc -l
	}
	check() {
		eventually assert_prints 0 keep_processes
		left=$(ssh_job "$job" "nohup sh -c 'until [ -e /tmp/go ]; do sleep 0.1; done
			rsync --version; exec sleep 3600' >/tmp/late 2>&1 & echo \$!")
		as_alice touch "/proc/$task/root/tmp/go"
		eventually grep 'protocol version' "/proc/$task/root/tmp/late"
		assert_prints 1 keep_processes
		kill "$left"
		eventually assert_prints 0 keep_processes
	}
	in_kinds check container
}
