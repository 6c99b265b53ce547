#!/usr/bin/env bats
# OpenSSH's client, and the tools that run on top of it. session.bats and transfer.bats have the basics.

load ../helpers
load ../lib/clients

setup_file() {
	# The image has the libraries that git needs, but not git.
	start_train /usr/bin/git:/usr/bin/{git,git-upload-pack,git-receive-pack}
}

login_connections() {
	on login root ss --no-header --tcp state established 'sport = :22' | wc -l
}

@test "one ControlMaster connection carries 50 sessions at once" {
	hold_master /tmp/master train.lab
	as_alice mkfifo project/gate
	exec {gate}<>/home/alice/project/gate
	for i in {1..50}; do
		# With this ProxyCommand, a session that the master refuses cannot connect by itself.
		background "session-$i" ssh_job -n -S/tmp/master -oProxyCommand=false train \
			"exec </opt/project/gate; $WHERE; read -n 1; exit $i"
	done
	for i in {1..50}; do
		eventually has_printed "session-$i" "$HERE"
	done
	printf %50s '' >&"$gate"
	for i in {1..50}; do
		finish "session-$i"
		assert_status "$i"
	done
}

@test "-R on port 0 is told a port, which leads from the container to the laptop" {
	background server laptop socat TCP-LISTEN:7001,reuseaddr,bind=127.0.0.1,fork SYSTEM:hostname
	eventually port_is_open laptop 7001
	hold_master /tmp/reverse train.lab
	port=$(ssh_job -S/tmp/reverse -Oforward -R0:127.0.0.1:7001 train)
	assert_prints laptop ssh_job train "cat </dev/tcp/127.0.0.1/$port"
}

@test "-D reaches the container's loopback" {
	serve_where 7002
	background tunnel ssh_job -N -D7003 train
	fetches_here --socks5-hostname 127.0.0.1:7003 http://localhost:7002
}

@test "one -N connection tunnels to two web servers, as for Jupyter and TensorBoard" {
	serve_where 8888
	serve_where 6006
	background tunnel ssh_job -N -L8888:localhost:8888 -L6006:localhost:6006 train
	fetches_here http://localhost:8888/lab
	fetches_here http://localhost:6006
}

@test "sessions share one connection to the login node, and need no second login there" {
	after_test set_up_laptop
	printf '%s\n' 'Host login' '    ControlMaster auto' '    ControlPath ~/.ssh/%C' \
		'    ControlPersist 8h' >>"$LAPTOP_HOME/.ssh/config"
	eventually assert_prints 0 login_connections
	background first-login laptop ssh login true
	finish first-login
	after_test laptop ssh -O exit login
	# Like a one-time code, the key will not serve again.
	mv /home/alice/.ssh/authorized_keys{,.used}
	after_test mv /home/alice/.ssh/authorized_keys{.used,}
	run -255 laptop ssh -S none login true

	background held ssh_job train "$WHERE; exec tail -f /dev/null"
	eventually has_printed held "$HERE"
	assert_prints "$HERE" ssh_job train "$WHERE"
	assert_prints 1 login_connections
}

@test "ssh refuses a job whose host key is not the known one" {
	echo "$(stanza_setting hostkeyalias) $(wrong_host_key)" >"$LAPTOP_HOME/wrong_hosts"
	run -255 ssh_job -oUserKnownHostsFile=wrong_hosts train "$WHERE"
	assert_contains "$output" 'Host key verification failed'
}

@test "ssh-keyscan reads the key that --known-hosts prints" {
	read -r node port < <(as_alice devssh-resolve --nc train)
	run -0 --separate-stderr as_alice ssh-keyscan -T 30 -p "$port" "$node"
	assert_output "[$node]:$port $(host_key)"
}

@test "git pushes to the container, and clones from it" {
	git=(laptop git -c user.name=alice -c user.email=alice@laptop -c init.defaultBranch=main)
	ssh_job train git init --quiet --bare --initial-branch=main /tmp/model.git
	"${git[@]}" init model
	laptop cp noise model
	"${git[@]}" -C model add noise
	"${git[@]}" -C model commit --message='Add noise'
	"${git[@]}" -C model push train.lab:/tmp/model.git main
	assert_prints "$(<"$TRAIN_ROOT/tmp/model.git/refs/heads/main")" "${git[@]}" -C model rev-parse main
	"${git[@]}" clone train.lab:/tmp/model.git clone
	is_noise "$LAPTOP_HOME/clone/noise"
}

@test "sshfs mounts the container's files" {
	laptop mkdir mounted
	background sshfs laptop sshfs -f train.lab:/ mounted
	after_test on laptop root umount --lazy /home/alice/mounted
	eventually assert_prints debian laptop cat mounted/etc/devssh-image
	laptop cp noise mounted/tmp/by-sshfs
	is_noise "$TRAIN_ROOT/tmp/by-sshfs"
}
