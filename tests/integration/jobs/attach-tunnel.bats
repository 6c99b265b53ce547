#!/usr/bin/env bats
# Connections share the steps that get them past a firewall, or past a comment that has no tag.
# A job with --devssh spends one more on its sessions.
# shellcheck disable=SC2154 # the helpers set `job`

load ../helpers
load ../lib/attach
load ../lib/resolve

setup_file() {
	set_up_laptop
}

# What the firewall has dropped since.
count_dials() {
	on node1 root nft 'insert rule inet devssh input iifname != lo tcp dport 20000-20099 counter'
}

@test "a dropped port costs two steps, however many connect, and is dialled no more" {
	block_ports node1 drop
	start_job --nodelist=node1
	race 4
	count_dials
	race 4
	resolve --log "$job"
	assert_contains "$(on node1 root nft list table inet devssh)" 'counter packets 0 '
	assert_prints 3 steps_spent "$job"

	PATIENCE=45 eventually assert_prints '' attach_steps "$job"
	eventually assert_prints '' kept_for "$job"
	has_clean_record "$job"
	ssh_job "$job" true
}

@test "so does a rejected port of a job without --devssh" {
	block_ports node1 reject
	start_plain_job
	race 6
	ssh_job "$job" true
	assert_prints 2 steps_spent "$job"
}

@test "a client that reads nothing holds up no other" {
	block_ports node1 reject
	start_job --nodelist=node1
	after_test rm -f /home/alice/flood
	background stalled ssh_from_login "$job" 'until [ -e flood ]; do echo in; sleep 0.1; done; cat /dev/zero'
	eventually has_printed stalled in
	local client
	client=$(pgrep --uid alice --full '^ssh .*/dev/zero')
	kill -STOP "$client"
	touch /home/alice/flood
	cd "$BATS_TEST_TMPDIR"
	head -c 16M /dev/urandom >sent
	ssh_job "$job" cat <sent >back
	cmp sent back
	assert_prints 3 steps_spent "$job"
}

@test "the tunnel follows the job to a newer server, and outlives it" {
	block_ports node1 reject
	start_job --nodelist=node1
	background session ssh_job "$job" 'echo in; sleep 3600'
	eventually has_printed session in
	background newer as_alice srun --jobid="$job" --overlap --devssh -J newer env sleep 3600
	eventually has_printed newer 'is ready'
	assert_prints newer ssh_job "$job" printenv SLURM_JOB_NAME
	as_alice scancel "$job.3"
	finish newer
	assert_prints wrap ssh_job "$job" printenv SLURM_JOB_NAME
}

@test "the tunnel daemon answers its owner alone" {
	block_ports node1 reject
	start_job --nodelist=node1
	ssh_job "$job" true
	local ask=(socat -u "ABSTRACT-CONNECT:devssh-tunnel/$(id -u alice)/lab/$job/0/node1,type=5" -)
	assert_contains "$(as_alice "${ask[@]}" | tr -d '\0')" devssh-tunnel
	assert_prints '' as_bob "${ask[@]}"
}

@test "a burst of connections to a server that is not published spends one step" {
	job=$(submit --devssh --nodelist=node1 --comment="$(printf %01020d 7)")
	eventually job_has_printed "$job" 'not published'
	ssh_job "$job" true
	eventually assert_prints '' attach_steps "$job"
	race 3
	assert_prints 2 steps_spent "$job"
	eventually assert_prints '' kept_for "$job"
}

@test "a kept answer does not outlast its server" {
	start_plain_job
	background server as_alice srun --jobid="$job" --overlap --devssh sleep 3600
	eventually has_printed server 'is ready'
	hide_server() {
		set_comment "$job" mine && ssh_job "$job" true && [[ $(kept_for "$job") == *--connect* ]]
	}
	eventually hide_server
	as_alice scancel "$job.0"
	finish server
	assert_prints "$job" ssh_job "$job" printenv SLURM_JOB_ID
	has_no_tunnel() {
		assert_lacks "$(kept_for "$job")" 'devssh-node tunnel'
	}
	eventually has_no_tunnel
}

@test "the end of the login node's processes leaves the job's record alone" {
	block_ports node1 reject
	start_job --nodelist=node1
	ssh_job "$job" true
	end_kept "$job" TERM
	ssh_job "$job" true
	as_alice scancel "$job"
	eventually job_is "$job" CANCELLED
	has_clean_record "$job"
}
