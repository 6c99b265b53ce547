#!/usr/bin/env bats
# devssh-resolve --wait.
# shellcheck disable=SC2154 # the helpers set `job`

load ../helpers
load ../lib/resolve

# on_terminal COLUMNS ARGUMENT...: all that devssh-resolve writes to a terminal that wide.
on_terminal() {
	as_alice env TERM=xterm script --quiet --return --command \
		"stty cols $1; echo \$\$ >terminal.pid; exec devssh-resolve ${*:2}" /dev/null </dev/null
}

@test "a queued job is waited for, with a line for each new reason" {
	job=$(submit --devssh --hold --begin=now+1hour -J train)
	background waiter resolve --wait train
	eventually has_printed waiter "waiting: job $job is queued (JobHeldUser)"
	eventually has_had_lookups $(($(job_lookups) + 2))
	as_alice scontrol release "$job"
	eventually has_printed waiter '(BeginTime)'
	as_alice scontrol update "JobId=$job" StartTime=now
	finish waiter
	assert_status 0
	assert_output "$(job_endpoint "$job")"
	assert_prints 1 grep -c JobHeldUser <<<"$stderr"
	assert_lacks "$stderr" $'\r'
}

@test "polls back off, and a time-out is status 4" {
	job=$(submit --hold)
	before=$(job_lookups)
	run -4 --separate-stderr resolve --wait=4s "$job"
	assert_output ''
	assert_contains "$stderr" "gave up after 4s: job $job is queued (JobHeldUser)"
	# At the first pace there would be 40.
	polls=$(($(job_lookups) - before))
	((polls >= 2 && polls <= 10)) || fail "$polls polls"
}

@test "a job that ends, or is not there, is not waited for" {
	resolve_fails 3 'no job named' --wait nothing
	job=$(submit --hold)
	background waiter resolve --wait "$job"
	eventually has_printed waiter queued
	as_alice scancel "$job"
	finish waiter
	assert_status 3
	assert_contains "$stderr" "job $job has ended (CANCELLED)"
}

@test "a suspension and a container import are waited out" {
	start_plain_job
	publish "$job" node1:4000 ,state=starting
	on login root scontrol suspend "$job"
	background waiter resolve --wait "$job"
	eventually has_printed waiter 'is suspended'
	on login root scontrol resume "$job"
	eventually has_printed waiter 'container is still being made'
	publish "$job" node1:4000
	finish waiter
	assert_status 0
	assert_output node1:4000
}

@test "a node that is powering up is waited for" {
	set_slurm_conf SuspendProgram=/bin/true ResumeProgram=/bin/true SuspendTime=3600 SuspendTimeout=1
	on login root scontrol update NodeName=node1 State=POWER_DOWN_FORCE
	eventually assert_prints 'idle~' on login root sinfo --noheader --nodes=node1 --format=%t
	job=$(submit --devssh --nodelist=node1)
	eventually job_is "$job" CONFIGURING
	run -4 resolve --wait=1s "$job"
	assert_contains "$output" "gave up after 1s: job $job is starting: its nodes are powering up"
	cluster-service reset
}

@test "a running job with no server is given up on" {
	start_plain_job
	run -1 resolve --wait "$job"
	assert_contains "${lines[-2]}" "waiting: job $job is running but has no devssh server"
	assert_contains "${lines[-1]}" 'submit it with --devssh'
}

@test "a controller outage is waited out, within the time limit" {
	job=$(submit --devssh --hold)
	background waiter resolve --wait "$job"
	eventually has_printed waiter queued
	cluster-service stop login slurmctld
	run -4 resolve --wait=1s "$job"
	assert_matches "$output" 'gave up after 1s: .*Slurm controller'
	eventually has_printed waiter 'Slurm controller'
	cluster-service start login slurmctld
	as_alice scontrol release "$job"
	finish waiter
	assert_status 0
	assert_output "$(job_endpoint "$job")"
}

@test "a terminal gets one live line, which fits and is wiped" {
	job=$(submit --hold)
	run -4 on_terminal 40 --wait=2s "$job"
	line="devssh-resolve: [0:0N] job $job is queued (JobHeldUser)"
	assert_contains "${output//:0[0-9]]/:0N]}" $'\r'"${line:0:39}"$'\e[K'
	assert_contains "$output" $'\r\e[Kdevssh-resolve: gave up'
	assert_lacks "$output" $'\n'
}

@test "the live line shows escape codes as text, and an interrupt wipes it" {
	submit --hold -J $'a\e[2Jb'
	submit --hold -J $'a\e[2Jb'
	background waiter on_terminal 200 --wait $'"a\e[2Jb"'
	eventually has_printed waiter '"a\x1b[2Jb" fits 2 jobs, all queued'
	kill -INT "$(</home/alice/terminal.pid)"
	finish waiter
	assert_lacks "$output" $'\e[2J'
	assert_matches "$output" $'\r\e\\[K$'
}
