#!/usr/bin/env bats
# Signals and the kernel's OOM killer, under a running job.

load ../helpers
load ../lib/faults

HOG='tail /dev/zero'
CATCHES='trap "echo caught" USR1 TERM INT ALRM; echo listening; while :; do sleep 0.1; done'

# survives SIGNAL SCANCEL_ARGUMENT...
survives() {
	local server caught

	server=$(pids_of devsshd)
	caught=$(times_caught)
	as_alice scancel --signal="$1" "${@:2}"
	eventually not assert_prints "$caught" times_caught
	session_answers
	ssh_job "$job" true
	assert_prints "$server" pids_of devsshd
}

commands_of_alice() {
	processes_of alice | sed -E 's/^[^ ]+ +[0-9]+ //'
}

times_caught() {
	job_output "$job" | grep -cx caught || true
}

@test "devsshd is killed: sessions are told, the task goes on, and ssh finds another way" {
	start_served --container-image="$BUSYBOX"
	port=$(job_port "$job")
	open_session
	kill -KILL "$(pids_of devsshd)"
	session_ends_with "the server of job $job has stopped"
	eventually not port_is_open node1 "$port"
	eventually assert_prints 'sleep 3600' commands_of_alice
	assert_prints busybox ssh_job "$job" cat /etc/devssh-image
}

@test "devsshd is told to stop: it says so, and takes its tag back" {
	start_served
	open_session
	kill "$(pids_of devsshd)"
	session_ends_with "the server of job $job has stopped"
	job_has_printed "$job" 'devssh: the server was told to stop'
	eventually assert_prints '' job_comment "$job"
	task_pid "$job"
}

@test "sshd is killed: the log says so, and other sessions go on" {
	start_served
	open_session
	mapfile -t victims < <(pids_of 'sshd.*')
	open_session bystander
	printf '%s\n' "${victims[@]}" | signal_all KILL
	session_ends_with 'closed the connection'
	eventually server_has_logged 'sshd was killed by signal 9'
	session_answers bystander
	ssh_job "$job" true
}

@test "a connection's supervisor is killed: the server goes on" {
	start_served
	open_session
	kill -KILL "$(pids_of devssh-conn)"
	session_answers
	ssh_job "$job" true
}

@test "a batch job's server and sessions survive scancel --signal" {
	start_served --wrap "$CATCHES"
	eventually job_has_printed "$job" listening
	open_session
	survives USR1 --batch "$job"
	survives TERM --batch "$job"
	survives USR1 --full "$job"
	# This job ends only by SIGKILL, which leaves an open session's directory; see work/tmux.bats.
	tell_session session exit
	finish session
	eventually not pids_of devssh-conn
}

@test "so do a step's, in a container" {
	job=$(submit --nodelist=node1 --wrap "trap '' USR1
		srun --devssh --container-image=$BUSYBOX sh -c '$CATCHES'")
	eventually job_is_ready "$job"
	eventually job_has_printed "$job" listening
	open_session
	survives USR1 "$job"
	survives ALRM "$job.0"
	survives INT "$job.0"
	survives TERM "$job.0"
	survives USR1 --full "$job"
}

@test "the task runs out of memory" {
	start_served --mem=64M --wrap "$UNTIL_GO; exec $HOG"
	open_session
	go
	session_ends_with 'devssh.*ended'
	eventually job_is "$job" OUT_OF_MEMORY
	run -255 ssh_job "$job" true
	assert_contains "$output" OUT_OF_MEMORY
}

@test "a session runs out of memory: the task and the server go on" {
	start_served --mem=64M --wrap "$UNTIL_GO"
	open_session
	tell_session session "$HOG; echo status \$?"
	eventually has_printed session 'status 137'
	session_answers
	ssh_job "$job" true

	go
	eventually job_is "$job" COMPLETED
	assert_lacks "$(job_output "$job")" oom
}
