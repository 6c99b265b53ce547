#!/usr/bin/env bats
# What lies between a laptop and the job: its own settings, the login node's shell, and the network.
# shellcheck disable=SC2016 # the jobs expand these

load ../helpers

setup_file() {
	set_up_laptop
}

@test "a refusal's reason comes through LogLevel ERROR" {
	local task="--container-image=$BUSYBOX sh -c 'echo begun \$SLURM_STEP_ID; exec sleep 3600'"

	start_job --wrap "srun --overlap $task & srun --overlap $task"
	eventually job_has_printed "$job" 'begun 0'
	eventually job_has_printed "$job" 'begun 1'
	run -255 ssh_job -oLogLevel=ERROR "$job" true
	assert_contains "$output" "job $job refused the session: job $job has several containers"
	assert_lacks "$output" 'may have ended'
}

@test "a .bashrc that prints no final newline does no harm" {
	preserve /home/alice/.bashrc
	echo 'printf "quota: 12%%"' >/home/alice/.bashrc
	start_job
	assert_prints "$job" ssh_job "$job" 'echo $SLURM_JOB_ID'
}

@test "the proved owner gets in under any name, and is still the owner" {
	local name

	start_job
	for name in Alice alice@corp laptop-user root bob; do
		assert_prints 'alice alice' ssh_job "$NO_KEY" "-oUser=$name" "$job" 'echo $USER $(id -un)'
	done
}

@test "a key login takes the spellings that the node knows, and no other name" {
	cp /etc/passwd "$BATS_TEST_TMPDIR/passwd"
	after_test cp "$BATS_TEST_TMPDIR/passwd" /etc/passwd
	sed -n 's/^alice:/alice@corp:/p' "$BATS_TEST_TMPDIR/passwd" >>/etc/passwd
	start_job
	assert_prints alice ssh_plain -oUser=alice@corp "$job" id -un
	assert_denied ssh_plain -oUser=Alice "$job" true
	assert_denied ssh_plain -oUser=bob "$job" true
}

@test "a session outlasts an outage, in which it does not count for --devssh-idle" {
	# One probe a second, where the default is one in 15; sshd's patience is the default number of them.
	echo 'ClientAliveInterval 1' >/etc/slurm/sshd_config
	set_settings sshd_config=/etc/slurm/sshd_config
	start_job --devssh-idle=20s
	mkfifo "$BATS_TEST_TMPDIR/in"
	background session ssh_job "$job" cat <>"$BATS_TEST_TMPDIR/in"
	echo before 1<>"$BATS_TEST_TMPDIR/in"
	eventually has_printed session before
	after_test on laptop root nft flush ruleset
	on laptop root nft 'add table inet outage; add chain inet outage input { type filter hook input priority 0; policy drop; }'
	eventually job_has_printed "$job" 'nobody is connected'
	on laptop root nft flush ruleset
	echo after 1<>"$BATS_TEST_TMPDIR/in"
	eventually has_printed session after
	assert_equal "$(as_alice devssh log "$job" | grep -c 'audit: login')" 1
}
