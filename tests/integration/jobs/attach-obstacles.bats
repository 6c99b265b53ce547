#!/usr/bin/env bats
# --connect where the comment cannot be written, or the port cannot be reached.
# shellcheck disable=SC2154 # the helpers set `job`

load ../helpers
load ../lib/attach
load ../lib/resolve

setup_file() {
	set_up_laptop
}

# start_unpublished COMMENT
start_unpublished() {
	job=$(submit --devssh --nodelist=node1 --container-image="$DEBIAN" --comment="$1")
	eventually job_has_printed "$job" 'not published'
}

# The limit is ssh's own, as an IDE would set it.
gets_in_quietly() {
	run --separate-stderr ssh_job -oConnectTimeout=10 "$job" cat /etc/devssh-image
	assert_status 0 && assert_output debian && assert_equal "$stderr" ''
}

@test "a comment that is too full" {
	start_unpublished "$(printf %01020d 7)"
	gets_in_quietly
	assert_prints "$(printf %01020d 7)" job_comment "$job"
}

@test "a refused comment, and then a dropped port as well" {
	refuse_updates
	set_settings ports=20000-20099
	start_unpublished 'my own'
	gets_in_quietly
	block_ports node1 drop
	gets_in_quietly
	assert_prints 'my own' job_comment "$job"
}

@test "a dropped port" {
	block_ports node1 drop
	start_job --nodelist=node1 --container-image="$DEBIAN" --comment='my own'
	gets_in_quietly
	assert_prints "my own devssh=$(job_endpoint "$job"),job=$job" \
		sed 's/,restart.*//' <(job_comment "$job")
}

@test "a rejected port of a job without --devssh: bytes pass unchanged, and --check tells" {
	block_ports node1 reject
	start_plain_job
	cd "$BATS_TEST_TMPDIR"
	head -c 8M /dev/urandom >sent
	ssh_job "$job" cat <sent >back
	cmp sent back
	run -0 resolve --check "$job"
	assert_contains "$output" 'Connection refused, so --connect goes through srun'
	assert_contains "$output" glibc
}

@test "attach=no closes the way past a firewall too" {
	block_ports node1 reject
	start_job --nodelist=node1
	set_settings attach=no
	resolve_fails 1 'devssh: this site sets attach=no' --connect "$job" </dev/null
	assert_contains "$stderr" "cannot reach $(job_endpoint "$job")"
}
