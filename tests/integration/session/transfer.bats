#!/usr/bin/env bats
# sftp, scp and forwards see the task's files and network, in every kind of job.

load ../helpers
load ../lib/kinds

setup_file() {
	set_up_laptop
	start_every_kind
	laptop sh -c 'head -c 1M /dev/urandom >noise'
}

beside_task() {
	nsenter --target "$task" --net "$@"
}

# answer_at ADDRESS [WRAPPER...]: a server there, in socat's notation, that tells the job's id.
answer_at() {
	background "server-$job" "${@:2}" socat "$1,fork" SYSTEM:"echo job $job"
}

# hears_answer ADDRESS [WRAPPER...]
hears_answer() {
	assert_prints "job $job" "${@:2}" socat -u "$1" -
}

# forward -OPTION: holds that forward open until the test ends.
forward() {
	background "forward-$job" ssh_job -N -oExitOnForwardFailure=yes "$1" "$job"
}

@test "scp copies to and from the task's files" {
	check() {
		laptop scp noise "$job.lab:/tmp/noise-$job"
		cmp "$LAPTOP_HOME/noise" "/proc/$task/root/tmp/noise-$job"
		laptop scp "$job.lab:/tmp/noise-$job" "back-$job"
		cmp "$LAPTOP_HOME"/{noise,"back-$job"}
	}
	in_every_kind check
}

@test "scp and commands agree on where a bare name is" {
	check() {
		laptop scp noise "$job.lab:bare-$job"
		assert_prints "$(md5sum <"$LAPTOP_HOME/noise")" ssh_job "$job" "md5sum <bare-$job"
		test -f "/proc/$task/root$(task_variable HOME)/bare-$job"
	}
	in_kinds check container remap-root busybox own-network no-container
}

@test "sftp starts in the task's HOME, and changes the task's files" {
	check() {
		run -0 laptop sftp -b - "$job.lab" <<-END
			pwd
			mkdir /tmp/made-$job
			put noise /tmp/made-$job/first
			rename /tmp/made-$job/first /tmp/made-$job/second
			ls -l /tmp/made-$job
		END
		assert_contains "$output" "Remote working directory: $(task_variable HOME)"$'\n'
		assert_prints second ls "/proc/$task/root/tmp/made-$job"
	}
	in_every_kind check
}

@test "-L reaches a port on the task's loopback" {
	check() {
		answer_at "TCP-LISTEN:$((7000 + job)),reuseaddr,bind=127.0.0.1" beside_task
		forward "-L$((7100 + job)):127.0.0.1:$((7000 + job))"
		eventually hears_answer "TCP:127.0.0.1:$((7100 + job))" laptop
	}
	in_every_kind check
}

@test "-R listens on the task's loopback" {
	check() {
		answer_at "TCP-LISTEN:$((7200 + job)),reuseaddr,bind=127.0.0.1" laptop
		forward "-R$((7300 + job)):127.0.0.1:$((7200 + job))"
		eventually hears_answer "TCP:127.0.0.1:$((7300 + job))" beside_task
	}
	in_every_kind check
}

@test "-L reaches a Unix socket among the task's files" {
	check() {
		answer_at "UNIX-LISTEN:/proc/$task/root/tmp/inside-$job" as_alice
		forward "-L/tmp/to-$job:/tmp/inside-$job"
		eventually hears_answer "UNIX:/tmp/to-$job" laptop
	}
	in_every_kind check
}

@test "-R makes a Unix socket among the task's files" {
	check() {
		answer_at "UNIX-LISTEN:/tmp/outside-$job" laptop
		forward "-R/tmp/from-$job:/tmp/outside-$job"
		eventually hears_answer "UNIX:/proc/$task/root/tmp/from-$job"
	}
	in_every_kind check
}

@test "a forwarded agent answers among the task's files" {
	background agent laptop ssh-agent -D -a /tmp/agent
	eventually laptop env SSH_AUTH_SOCK=/tmp/agent ssh-add
	check() {
		background "$kind" laptop env SSH_AUTH_SOCK=/tmp/agent ssh -A "$job.lab" \
			'test -S "$SSH_AUTH_SOCK" && echo "$SSH_AUTH_SOCK is there" && tail -f /dev/null'
		eventually has_printed "$kind" 'is there'
		read -r socket _ <"$BATS_TEST_TMPDIR/$kind.out"
		run -0 env SSH_AUTH_SOCK="/proc/$task/root$socket" ssh-add -l
		assert_contains "$output" alice@laptop
	}
	in_every_kind check
}
