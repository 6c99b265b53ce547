#!/usr/bin/env bats
# --devssh-idle: what keeps a job, and what does not.

load ../helpers

setup_file() {
	set_up_laptop
}

# Time enough to log in on a busy machine.
IDLE=--devssh-idle=8s

ends_as_idle() {
	eventually job_is "$1" CANCELLED
	job_has_printed "$1" "devssh: ending job $1, as nobody has been connected"
}

# Returns once a job that starts now, and that nobody visits, has been ended.
outwait_idle_time() {
	ends_as_idle "$(submit "$IDLE")"
}

# hold_tunnel JOB: an -N connection from the login node, whose pid goes in ~/tunnel.pid.
hold_tunnel() {
	after_test rm -f /home/alice/tunnel.pid
	background tunnel as_alice ssh -N "$NO_KEY" -oStrictHostKeyChecking=no \
		-oUserKnownHostsFile=/dev/null -oProxyCommand="devssh-resolve --connect $1" \
		-oPermitLocalCommand=yes -oLocalCommand='echo $PPID >tunnel.pid' job
	eventually test -s /home/alice/tunnel.pid
}

@test "a bad time is refused at submission" {
	printf '#!/bin/sh\n' | install /dev/stdin /srv/script
	for time in '' 30 0s -5m 1.5h 2w 1:00:00 99999999999s; do
		for command in srun sbatch salloc; do
			run ! as_alice "$command" --devssh-idle="$time" /srv/script
			assert_contains "$output" "devssh: --devssh-idle: bad time \"$time\"; use"
		done
	done
	assert_prints '' as_alice squeue --noheader
}

@test "an idle job is warned, then ended, and one that did not ask is left alone" {
	start_job
	idle=$(submit --devssh-idle=4s --export=NONE)
	ends_as_idle "$idle"
	assert_matches "$(job_output "$idle")" 'is ready.*will end in 2s.*ending job'
	job_is "$job" RUNNING
	assert_lacks "$(job_output "$job")" idle
}

@test "it ends the jobs of srun and salloc too" {
	background srun as_alice srun --devssh-idle=2s sleep 3600
	background salloc as_alice salloc --devssh-idle=2s srun sleep 3600
	for command in srun salloc; do
		finish "$command"
		has_printed "$command" 'devssh: ending job'
	done
	eventually assert_prints '' as_alice squeue --noheader
}

@test "an -N tunnel is not idle, until its client stops answering" {
	printf '%s\n' 'ClientAliveInterval 1' 'ClientAliveCountMax 3' >/etc/slurm/sshd_config
	set_settings sshd_config=/etc/slurm/sshd_config
	start_job "$IDLE"
	hold_tunnel "$job"
	outwait_idle_time
	job_is "$job" RUNNING

	# As with a laptop that is shut, nothing closes the connection.
	kill -STOP "$(</home/alice/tunnel.pid)"
	ends_as_idle "$job"
}

@test "neither what a session left running nor those who never log in keep the job" {
	start_job "$IDLE"
	left=$(ssh_job "$job" 'nohup sleep 3600 >/dev/null 2>&1 & echo $!')
	background banner as_bob nc "$(job_node "$job")" "$(job_port "$job")" <<<SSH-2.0-slow
	eventually has_printed banner SSH-2.0-OpenSSH
	kill -0 "$left"
	# Well inside the 60 s that sshd gives a client to log in.
	ends_as_idle "$job"
}
