# shellcheck shell=bash disable=SC2034,SC2154 # the tests use `job`, and `run` sets its own variables
# Running devssh-resolve, and jobs whose comment a test writes itself.

resolve() {
	as_alice devssh-resolve "$@"
}

# assert_complaint STATUS TEXT: the last run printed nothing but one message, which holds TEXT.
assert_complaint() {
	assert_status "$1" && assert_output '' &&
		assert_matches "$stderr" $'^devssh-resolve: [^\n]*$' &&
		assert_contains "$stderr" "$2"
}

# resolve_fails STATUS TEXT ARGUMENT...
resolve_fails() {
	run --separate-stderr resolve "${@:3}"
	assert_complaint "$1" "$2"
}

# start_plain_job [SBATCH_OPTION...]: runs on node1 with no server, and sets `job`.
start_plain_job() {
	job=$(submit --nodelist=node1 "$@") && eventually job_is "$job" RUNNING
}

set_comment() {
	as_alice scontrol update "JobId=$1" "Comment=$2"
}

# publish JOB NODE:PORT [,KEY=VALUE...]: writes the tag that a batch job's server would.
publish() {
	set_comment "$1" "devssh=$2,job=$1,restart=0,step=batch${3-}"
}

# requests REGEX: how many requests of those types the controller has had.
requests() {
	on login root sdiag | sed -En "s/^\\s*($1)\\s.* count:([0-9]+).*/\\2/p" |
		awk '{ sum += $1 } END { print sum + 0 }'
}

job_lookups() {
	requests 'REQUEST_JOB_USER_INFO|REQUEST_JOB_INFO_SINGLE'
}

# has_had_lookups COUNT
has_had_lookups() {
	(($(job_lookups) >= $1))
}
