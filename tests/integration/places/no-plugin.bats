#!/usr/bin/env bats
# A site whose plugstack.conf does not list devssh.
# shellcheck disable=SC2016 # the jobs expand these

load ../helpers
load ../lib/attach
load ../lib/ranks

DENY=/etc/slurm/devssh.deny

setup_file() {
	set_up_laptop
}

setup() {
	set_plugstack "required $CONTAINER_PLUGIN"
	after_test rm -f "$DENY"
}

@test "ssh and devssh reach any job, node and rank, and its step then ends cleanly" {
	PLAIN=yes start_ranks train --container-image="$BUSYBOX"
	assert_prints 'node1 0 busybox' ssh_job "$NO_KEY" train "$WHO"
	assert_prints 'node2 3 busybox' as_alice devssh exec train.rank3 -- sh -c "$WHO"
	assert_equal "$(as_alice devssh exec --all train -- hostname | sort | xargs)" '0: node1 1: node1 2: node2 3: node2'
	assert_prints RUNNING ssh_job train "squeue -h -j $job -o %T"
	eventually assert_prints '' attach_steps "$job"
	not pgrep --exact devsshd
	has_clean_record "$job"
}

@test "only the owner gets in" {
	local port

	job=$(submit --nodelist=node1)
	eventually job_is "$job" RUNNING
	background held ssh_job "$job" 'echo $SSH_CONNECTION; exec sleep 3600'
	eventually has_printed held ' '
	read -r _ _ _ port <"$BATS_TEST_TMPDIR/held.out"
	run -255 as_bob ssh -oBatchMode=yes -oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null -p "$port" alice@node1 true
	assert_contains "$output" 'Permission denied (publickey)'
	run -3 as_bob devssh shell "$job"
}

@test "--submit and --check work, with no plugstack.conf at all" {
	rm "$PLUGSTACK"
	printf '#!/bin/sh\nexec sleep 3600\n' | install --owner=alice /dev/stdin /home/alice/dev.sh
	assert_prints dev as_alice devssh exec --submit=dev.sh dev -- printenv SLURM_JOB_NAME
	run -0 as_alice devssh check dev
	assert_contains "$output" 'warn the plugin is not listed'
	assert_contains "$output" 'ok a login by --connect runs a command'
}

@test "a firewall is passed" {
	block_ports node1 reject
	set_plugstack
	on node1 root nft 'add rule inet devssh input iifname != lo tcp dport != { 22, 6818 } ct state new reject'
	job=$(submit --nodelist=node1)
	eventually job_is "$job" RUNNING
	assert_prints "$job" as_alice devssh exec "$job" -- printenv SLURM_JOB_ID
	assert_contains "$(as_alice devssh check "$job")" 'goes through srun'
}

@test "root's devssh.deny turns it off, and is shown" {
	job=$(submit)
	eventually job_is "$job" RUNNING
	printf 'Use the portal.\r\nAsk hpc@example.org\r\n' >"$DENY"
	is_refused 1 'Use the portal.  Ask hpc@example.org' devssh shell "$job"
	is_refused 1 'Use the portal.' devssh ps "$job"
	assert_contains "$(as_alice devssh check)" 'fail this site does not allow devssh'
	assert_prints 0 steps_spent "$job"
	chown bob "$DENY"
	as_alice devssh exec "$job" -- true
}

@test "where the plugin is listed, its settings hold, and devssh.deny does not" {
	set_settings
	touch "$DENY"
	job=$(submit)
	eventually job_is "$job" RUNNING
	as_alice devssh ps "$job"
	set_settings attach=no
	is_refused 1 attach=no devssh shell "$job"
}

@test "a saved script starts, and its submission says that only its time limit stops it" {
	as_alice mkdir -p .config/devssh/jobs
	after_test rm -r /home/alice/.config/devssh/jobs
	printf '%s\n' '#!/bin/sh' 'exec sleep 3600' >/home/alice/.config/devssh/jobs/box.sbatch
	run -0 --separate-stderr ssh_job box 'echo $SLURM_JOB_NAME'
	assert_output box
	assert_contains "$stderr" 'no devssh plugin, so only its time limit stops box'
	assert_lacks "$stderr" idle
}
