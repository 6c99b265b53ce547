#!/usr/bin/env bats
# The connections that a laptop shares after devssh setup.
# shellcheck disable=SC2016,SC2154 # the session expands these, and the helpers set `job`

load ../helpers
load laptop

setup() {
	fresh_laptop
	# A user's own settings, which must not disturb it.
	printf '%s\n' 'Host *' '    ControlPersist yes' '    ServerAliveInterval 1' '    BatchMode yes' | save_config
	set_up
	after_test close_connections
}

# share JOB: connects, and returns once the next connection would be a shared one.
share() {
	ssh_job "$1" true
	eventually ssh_job -Ocheck "$1"
}

# The pids of the login node's sshd that serve alice.
login_servers() {
	on login root ss --no-header --tcp --processes state established 'sport = :22' | grep -oP 'pid=\K\d+'
}

# What time would do: ssh trusts a connection for some seconds after it has answered.
forget_checks() {
	rm -f "$SSH"/devssh/checked.*
}

@test "commands and copies use one connection to the job" {
	start_job -J train
	share train
	connection=$(ssh_job train printenv SSH_CONNECTION)
	forget_checks
	assert_prints "$connection" ssh_job train printenv SSH_CONNECTION
	assert_prints "$job" ssh_job -oProxyCommand=false train printenv SLURM_JOB_ID
	laptop scp -oProxyCommand=false train.lab:/etc/passwd .ssh/copy
	cmp /etc/passwd "$SSH/copy"
	not assert_prints "$connection" ssh_job -Snone train printenv SSH_CONNECTION
}

@test "the login node is logged in to once, also for a second job, and for a new one of the same name" {
	start_job -J train
	share train
	# Like a one-time code, the key will not serve again.
	preserve /home/alice/.ssh/authorized_keys
	rm /home/alice/.ssh/authorized_keys
	run -255 laptop ssh login true

	first=$job
	start_job -J eval
	forget_checks
	assert_prints "$job" ssh_job eval printenv SLURM_JOB_ID
	assert_prints "$first" ssh_job train printenv SLURM_JOB_ID
	as_alice scancel "$first"
	start_job -J train
	assert_prints "$job" ssh_job train printenv SLURM_JOB_ID
}

@test "a tunnel and a forwarded agent work beside a shared connection" {
	start_job -J train
	share train
	assert_matches "$(laptop ssh-agent ssh -A train.lab printenv SSH_AUTH_SOCK)" '^/'
	background tunnel ssh_job -qNL7000:localhost:22 train </dev/null
	eventually port_is_open laptop 7000
	ssh_job -Oexit train
	assert_matches "$(laptop socat -T5 - TCP:localhost:7000 <<<'')" '^SSH-2'
}

@test "the reason why a job cannot be reached is shown" {
	run -255 ssh_job absent true
	assert_matches "$output" 'devssh-resolve: .*absent'
}

@test "a shared connection that is not used lets the job be idle" {
	start_job -J train --devssh-idle=8s
	share train
	PATIENCE=60 eventually job_is "$job" CANCELLED
	job_has_printed "$job" 'as nobody has been connected'
}

@test "a connection that has gone silent is passed by, and its sessions go on if it comes back" {
	start_job -J train
	share train
	after_test rm -f /home/alice/go
	background held ssh_job train 'echo in; until test -e go; do sleep 0.1; done; echo out'
	eventually has_printed held in
	mapfile -t silent < <(login_servers)
	after_test sh -c 'kill -CONT "$@" || true' sh "${silent[@]}"
	kill -STOP "${silent[@]}"

	forget_checks
	assert_prints "$job" ssh_job train 'touch go; printenv SLURM_JOB_ID'
	kill -CONT "${silent[@]}"
	finish held
	assert_status 0
	assert_output $'in\nout'
}

@test "sockets that a crash left behind are replaced" {
	start_job -J train
	share train
	for master in "$(ssh_job -Ocheck train 2>&1)" "$(laptop ssh -S .ssh/devssh/lab.login -Ocheck login 2>&1)"; do
		kill -KILL "${master//[^0-9]/}"
	done
	forget_checks
	run -0 ssh_job train printenv SLURM_JOB_ID
	assert_output "$job"
	eventually ssh_job -Ocheck train
}

@test "both hops wait out ten minutes of silence" {
	assert_prints 30 setting train.lab serveraliveinterval
	assert_prints 26 setting train.lab serveralivecountmax
	read -ra hop < <(setting train.lab proxycommand)
	run -0 laptop ssh -G "${hop[@]:1}"
	assert_contains "$output" $'serveralivecountmax 26\nserveraliveinterval 30\n'
}

# move_home PATH: on the laptop alone.
move_home() {
	on laptop root ln -s alice "$1"
	after_test on laptop root rm "$1"
	sed "/^alice:/s|/home/alice|$1|" /etc/passwd >/srv/passwd
	on laptop root mount --bind /srv/passwd /etc/passwd
	after_test on laptop root umount /etc/passwd
}

@test "a home with a space and a quote shares" {
	start_job -J train
	move_home "/home/Al O'Neil"
	laptop env HOME="/home/Al O'Neil" ssh train.lab true
	eventually laptop env HOME="/home/Al O'Neil" ssh -Ocheck train.lab
}

@test "with a home too long for a socket, or when turned off, it connects and does not share" {
	start_job -J train
	laptop touch .ssh/devssh/off
	assert_prints "$job" ssh_job train printenv SLURM_JOB_ID
	rm "$SSH/devssh/off"

	home=/home/$(printf 'a%.0s' {1..80})
	move_home "$home"
	assert_prints "$job" laptop env HOME="$home" ssh train.lab printenv SLURM_JOB_ID
	assert_prints '' find "$SSH/devssh" -type s
	run -0 laptop env HOME="$home" sh < <(as_alice devssh setup login)
	assert_contains "$output" 'will not be shared'
}
