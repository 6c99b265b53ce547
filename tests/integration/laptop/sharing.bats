#!/usr/bin/env bats
# The connection to the login node, which a laptop shares after devssh setup.
# shellcheck disable=SC2016,SC2154 # the session expands these, and the helpers set `job`

load ../helpers
load ../lib/conda
load laptop

setup_file() {
	keep_train
}

setup() {
	fresh_laptop
	# A user's own settings, which must not disturb it.
	printf '%s\n' 'Host *' '    ControlPersist yes' '    ServerAliveInterval 1' '    BatchMode yes' | save_config
	set_up
}

add_to_config() {
	printf '%s\n' "$@" >>"$SSH/config"
}

reaches_job() {
	assert_prints "$train" laptop "$@" ssh train.lab printenv SLURM_JOB_ID
}

# Like a one-time code, the key will not serve again.
spend_key() {
	preserve /home/alice/.ssh/authorized_keys
	rm /home/alice/.ssh/authorized_keys
	run -255 laptop ssh -S none login true
}

open_own_connection() {
	add_to_config 'Host login' '    ControlMaster auto' '    ControlPath ~/.ssh/mine-%C'
	laptop ssh -oServerAliveInterval=0 login true
}

# The pid of the ssh that keeps devssh's connection.
master() {
	laptop sh -c 'ssh -S .ssh/devssh/login.* -Ocheck login 2>&1' | tr -cd 0-9
}

# The pids of the login node's sshd that serve alice.
login_servers() {
	on login root ss --no-header --tcp --processes state established 'sport = :22' | grep -oP 'pid=\K\d+'
}

# freeze PID...: until the test ends.
freeze() {
	after_test sh -c 'kill -CONT "$@" || true' sh "$@"
	kill -STOP "$@"
}

@test "each ssh has its own connection to the job, from one Host block" {
	connection=$(ssh_job train printenv SSH_CONNECTION)
	not assert_prints "$connection" ssh_job train printenv SSH_CONNECTION
	assert_prints 'Host *.lab' grep -E '^[^ #]|Control|LocalCommand' <(sed 's/ProxyCommand.*//' "$SSH/devssh/lab.conf")
}

@test "the login node is logged in to once, also for a second job, and for a new one of the same name" {
	reaches_job
	spend_key
	start_job -J eval
	assert_prints "$job" ssh_job eval printenv SLURM_JOB_ID
	reaches_job
	as_alice scancel "$job"
	start_job -J eval
	assert_prints "$job" ssh_job eval printenv SLURM_JOB_ID
}

@test "the user's own shared connection is used" {
	open_own_connection
	spend_key
	reaches_job
	assert_prints '' find "$SSH/devssh" -type s
}

@test "sharing that the user has set for all hosts serves the login node, and not jobs" {
	add_to_config '    ControlMaster auto' '    ControlPath ~/.ssh/mine-%C'
	set_up
	laptop ssh login true
	spend_key
	reaches_job
	not ssh_job -Ocheck train
	run -255 ssh_job absent true
	assert_matches "$output" 'devssh-resolve: .*absent'
}

@test "a connection is shared only with the same host and user" {
	add_to_config 'Host gate' '    HostName login'
	set_up gate --name=work
	reaches_job
	spend_key
	assert_prints "$train" laptop ssh train.work printenv SLURM_JOB_ID

	sed -i 's/ -l alice / -l bob /' "$SSH/devssh/work.conf"
	run -255 laptop ssh train.work true
	assert_contains "$output" 'bob@login: Permission denied'
	sed -i 's/ -l bob / -l alice /' "$SSH/devssh/work.conf"
	add_to_config '    Port 23'
	run -255 laptop ssh train.work true
	assert_contains "$output" 'port 23: Connection refused'
}

@test "the reason why a job cannot be reached is shown" {
	run -255 ssh_job absent true
	assert_matches "$output" 'devssh-resolve: .*absent'
}

@test "the shared connection lets a job be idle" {
	start_job -J eval --devssh-idle=8s
	ssh_job eval true
	PATIENCE=60 eventually job_is "$job" CANCELLED
	job_has_printed "$job" 'as nobody has been connected'
}

@test "a connection that has gone silent is passed by, and its sessions go on if it comes back" {
	after_test rm -f /home/alice/go
	background held ssh_job train 'echo in; until test -e go; do sleep 0.1; done; echo out'
	eventually has_printed held in
	mapfile -t silent < <(login_servers)
	freeze "${silent[@]}"

	assert_prints "$train" ssh_job train 'touch go; printenv SLURM_JOB_ID'
	kill -CONT "${silent[@]}"
	finish held
	assert_status 0
	assert_output $'in\nout'
	spend_key
	reaches_job
}

@test "the user's own connection is passed by when silent, and left open" {
	open_own_connection
	mapfile -t silent < <(login_servers)
	freeze "${silent[@]}"
	reaches_job
	laptop ssh -Ocheck login
}

@test "a socket that a crash left behind is replaced" {
	reaches_job
	kill -KILL "$(master)"
	run -0 ssh_job train printenv SLURM_JOB_ID
	assert_output "$train"
	spend_key
	reaches_job
}

@test "ConnectTimeout does not count the time that a passphrase takes" {
	add_to_config 'ConnectTimeout 2'
	sed -i '/BatchMode/d' "$SSH/config"
	laptop ssh-keygen -q -p -N secret -f .ssh/id_ed25519
	printf '%s\n' '#!/bin/sh' 'sleep 3; echo secret' | install /dev/stdin /srv/slow-typist
	reaches_job env SSH_ASKPASS=/srv/slow-typist SSH_ASKPASS_REQUIRE=force
}

@test "a way to the login node that leads through a job's name is refused" {
	add_to_config 'Host login' '    ProxyJump gate.lab'
	run -255 laptop script --quiet --return --command 'ssh train.lab true' /dev/null </dev/null
	assert_contains "$output" 'a host on the way to the login node'
}

@test "a client that runs the ProxyCommand with no shell shares it too" {
	needs_conda
	reaches_job
	spend_key
	assert_prints "$train" laptop "$CONDA_ENVIRONMENT/bin/python" - <<-'END'
		import asyncio, asyncssh

		async def main():
		    async with asyncssh.connect("train.lab") as connection:
		        print((await connection.run("printenv SLURM_JOB_ID")).stdout, end="")

		asyncio.run(main())
	END
}

@test "the documented lines share connections to jobs too" {
	sed -n '/^### Sharing connections to jobs/,/^##/{/^Host /,/^```/p}' /srv/source/docs/clients.md |
		grep -v '^```' | laptop tee .ssh/devssh/0-mine.conf
	connection=$(ssh_job train printenv SSH_CONNECTION)
	assert_prints "$connection" ssh_job train printenv SSH_CONNECTION
	laptop scp -oProxyCommand=false train.lab:/etc/passwd .ssh/copy
	cmp /etc/passwd "$SSH/copy"
	not assert_prints "$connection" ssh_job -Snone train printenv SSH_CONNECTION
	run -0 set_up
	assert_contains "$output" 'nothing was changed'
}

@test "both hops wait out ten minutes of silence" {
	assert_prints 30 setting train.lab serveraliveinterval
	assert_prints 26 setting train.lab serveralivecountmax
	read -ra hop < <(setting train.lab proxycommand | sed 's/.* ssh -T / -T /')
	run -0 laptop ssh -G "${hop[@]}"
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
	move_home "/home/Al O'Neil"
	reaches_job env HOME="/home/Al O'Neil"
	spend_key
	reaches_job env HOME="/home/Al O'Neil"
}

@test "with a home too long for a socket, or when turned off, it connects and does not share" {
	laptop touch .ssh/devssh/off
	reaches_job
	rm "$SSH/devssh/off"

	home=/home/$(printf 'a%.0s' {1..80})
	move_home "$home"
	reaches_job env HOME="$home"
	assert_prints '' find "$SSH/devssh" -type s
	run -0 laptop env HOME="$home" sh < <(as_alice devssh setup login)
	assert_contains "$output" 'will not be shared'
}

@test "Git Bash gets a stanza that needs no sh, which Windows' own ssh could not find" {
	rm -r "$SSH/devssh"
	run -0 laptop env SYSTEMROOT='C:\Windows' sh < <(as_alice devssh setup login)
	assert_contains "$output" 'will not be shared'
	assert_matches "$(setting train.lab proxycommand)" '^ssh '
	reaches_job
}
