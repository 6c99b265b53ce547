#!/usr/bin/env bats
# What devssh-resolve prints for a laptop, and what it needs of the host that it runs on.
# shellcheck disable=SC2154 # the helpers set `job`

load ../helpers
load ../lib/resolve

@test "--help and --version need no Slurm" {
	run -0 as_alice env SLURM_CONF=/dev/null devssh-resolve --help
	assert_contains "$output" 'Usage: devssh-resolve'
	run -0 as_alice env SLURM_CONF=/dev/null devssh-resolve --version
	assert_matches "$output" '^devssh-resolve [0-9]+\.[0-9]+\.[0-9]+$'
}

@test "bad usage" {
	resolve_fails 2 "give a job's name or id; see devssh-resolve --help"
	resolve_fails 2 'unknown option --frob' --frob train
	resolve_fails 2 'bad LOGIN "a b"' '--ssh-config=a b'
}

@test "output that cannot be written is a failure" {
	run --separate-stderr as_alice sh -c 'devssh-resolve --ssh-config >/dev/full'
	assert_complaint 1 'cannot write to stdout: No space left'
	run --separate-stderr as_alice sh -c 'devssh-resolve --ssh-config >&-'
	assert_complaint 1 'cannot write to stdout'
}

@test "it refuses to run setuid or setgid" {
	for ids in '--ruid=alice --euid=bob' '--reuid=alice --rgid=alice --egid=bob --clear-groups'; do
		# shellcheck disable=SC2086 # several options
		run --separate-stderr on login root setpriv $ids devssh-resolve --version
		assert_status 1
		assert_output ''
		# LeakSanitizer adds lines of its own, as it cannot inspect such a process.
		assert_matches "$stderr" '^devssh-resolve: refusing to run setuid or setgid'
	done
}

@test "ssh reads the stanza, which by default leads through this host" {
	resolve --ssh-config >"$BATS_TEST_TMPDIR/config"
	run -0 ssh -G -F "$BATS_TEST_TMPDIR/config" train.lab
	assert_contains "$output" $'user alice\n'
	assert_contains "$output" $'hostkeyalias devssh-lab\n'
	assert_contains "$output" $'serveralivecountmax 26\nserveraliveinterval 30\n'
	assert_contains "$output" 'ciphers aes128-gcm@openssh.com,'
	assert_contains "$output" " login $(as_alice which devssh-resolve) --connect --suffix=.lab -- %h"
}

@test "a login node named like a job is not reached through itself" {
	resolve --ssh-config=login.lab >"$BATS_TEST_TMPDIR/config"
	run -0 ssh -G -F "$BATS_TEST_TMPDIR/config" login.lab
	assert_lacks "$output" proxycommand
	run -0 ssh -G -F "$BATS_TEST_TMPDIR/config" train.lab
	assert_contains "$output" proxycommand
}

@test "the user's own settings for the login node do not disturb the connection" {
	set_up_laptop
	cat >>"$LAPTOP_HOME/.ssh/config" <<-EOF
		Host login
		    RemoteCommand tmux attach
		    RequestTTY force
		    PermitLocalCommand yes
		    LocalCommand echo noise
		    ExitOnForwardFailure yes
		    RemoteForward 22 localhost:22
	EOF
	start_job
	assert_prints "$job" ssh_job "$job" printenv SLURM_JOB_ID
}

@test "--known-hosts makes the key before any job, with no controller, and keeps to it" {
	cluster-service stop login slurmctld
	line=$(as_bob devssh-resolve --known-hosts)
	assert_equal "$line" "devssh-lab $(ssh-keygen -y -f ~bob/.config/devssh/host_key | cut -d' ' -f1,2)"
	assert_prints "$line" as_bob devssh-resolve --known-hosts
}

@test "--known-hosts reports a damaged key, and leaves it" {
	key=/home/alice/.config/devssh/host_key
	resolve --known-hosts
	preserve "$key"
	echo rubbish >"$key"
	resolve_fails 1 "the host key $key is damaged" --known-hosts
	assert_prints rubbish cat "$key"
}

@test "a controller that is silent" {
	hang_service login slurmctld
	resolve_fails 1 'the Slurm controller has not answered in 8 s; see scontrol ping' train
}

@test "a controller that is down" {
	cluster-service stop login slurmctld
	resolve_fails 1 'the Slurm controller' train
}

@test "a login node whose munged is down" {
	cluster-service stop login munged
	resolve_fails 1 'cannot ask the Slurm controller' train
	assert_contains "$stderr" munge.socket
}

@test "a host with no Slurm configuration" {
	run --separate-stderr as_alice env SLURM_CONF=/dev/null devssh-resolve train
	assert_complaint 1 'Slurm cannot be used here ('
}
