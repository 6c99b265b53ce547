#!/usr/bin/env bats
# The time limit. It has a file to itself, as the controller looks only twice a minute.

load ../helpers
load ../lib/faults

@test "the time limit ends the server and its sessions, and is named" {
	start_served --time=10 --container-image="$BUSYBOX"
	open_session
	on login root scontrol update "JobId=$job" EndTime=now+1
	PATIENCE=90 eventually job_is "$job" TIMEOUT
	session_ends_with 'devssh.*ended.*: it reached its time limit'
	job_has_printed "$job" 'DUE TO TIME LIMIT'
	run -255 ssh_job "$job" true
	assert_contains "$output" TIMEOUT
}
