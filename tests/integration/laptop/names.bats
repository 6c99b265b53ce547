#!/usr/bin/env bats
# devssh setup takes no name from another host or cluster. Each case runs in sh and in PowerShell.
# shellcheck disable=SC2154 # the helpers set `job`

load ../helpers
load ../lib/conda
load laptop

setup_file() {
	keep_train
}

setup() {
	fresh_laptop
}

# write FILE LINE...: in the laptop's ~/.ssh.
write() {
	laptop mkdir -p "$(dirname ".ssh/$1")"
	printf '%s\n' "${@:2}" | laptop tee ".ssh/$1" >/dev/null
}

# All that ssh makes of each host.
settings_of() {
	local host

	for host; do
		laptop ssh -TG "$host"
	done
}

# asks_for_name REASON COMMAND...
asks_for_name() {
	local before

	before=$(snapshot)
	run ! "${@:2}"
	# PowerShell folds an error's text, with a bar before each line.
	output=$(tr -s '|\n ' ' ' <<<"$output")
	assert_contains "$output" "$1"
	assert_contains "$output" --name=NAME
	assert_prints "$before" snapshot
}

leaves_named_hosts() {
	local hosts=(store.lab Big.lab gpu07.lab inner disk tape matched.lab seen.lab ported.lab hop.lab far.lab) before

	write config 'Include "my hosts/*" ~/.ssh/more' 'Host store.lab "Big.lab" # and not train.lab' '    User bob' \
		'Host gpu??.lab' '    Port 2222' 'Host inner' '    ProxyJump bob@hop.lab:22' \
		'Host disk' '    HostName disk1.lab' 'Host tape' '    HostName %h.lab' \
		'Match originalhost matched.lab' '    User bob' 'Match final all' \
		'Host cluster' '    HostName login' '    ProxyJump gate.lab'
	write 'my hosts/gate' $'host=gate.lab\r' $'\tHostName login\r'
	write more 'Host far.lab'
	write known_hosts "seen.lab,[ported.lab]:2222 $(</etc/ssh/ssh_host_ed25519_key.pub)"
	before=$(settings_of "${hosts[@]}" gate.lab cluster)
	run -0 "$1" cluster
	assert_contains "$output" 'store.lab is another host'
	assert_prints "$before" settings_of "${hosts[@]}" gate.lab cluster
	reaches_train train.lab
	run -0 "$1" cluster
	assert_contains "$output" 'nothing was changed'
}

tells_jobs_from_hosts_later() {
	"$1"
	# An editor puts a new host at the top.
	write config 'Host train.lab' '    HostName train.lab' '    User alice' '    ForwardAgent yes' \
		'Host store.lab' '    HostName login' 'Host seen.lab' '    Compression yes' \
		'Host shared.lab' '    User bob' "$INCLUDE"
	write known_hosts "seen.lab $(</etc/ssh/ssh_host_ed25519_key.pub)"
	laptop ssh-keygen -q -H -f .ssh/known_hosts
	"$1"
	reaches_train train.lab
	assert_prints yes setting train.lab forwardagent
	assert_prints login laptop ssh store.lab hostname
	assert_prints '' setting seen.lab proxycommand
	assert_prints bob setting shared.lab user
}

refuses_taken_domain() {
	write config 'Host *.lab' '    ProxyJump login'
	asks_for_name "other hosts' names end in .lab" "$1"
	write config 'Host *lab' '    User bob'
	asks_for_name "other hosts' names end in .lab" "$1"
	write config 'CanonicalDomains lab'
	asks_for_name "other hosts' names end in .lab" "$1"
	write config 'Host cluster' '    HostName login1.cs.lab' '    HostKeyAlias login' '    ProxyCommand nc login 22'
	asks_for_name 'own domain ends in .lab' "$1" cluster

	run -0 "$1" cluster --name=work
	assert_contains "$output" 'connect with: ssh JOB.work'
	reaches_train train.work
	reaches_train train.host.work
	assert_prints '' setting train.lab proxycommand
}

# The second has another login node, user or controller. bob's jobs have a host key of their own.
keeps_first_cluster() {
	preserve /home/bob/.ssh/authorized_keys
	cat "$SSH/id_ed25519.pub" >>/home/bob/.ssh/authorized_keys
	write config 'Host second' '    HostName node1' '    ProxyJump login' 'Host same' '    HostName login'
	"$1"
	asks_for_name 'JOB.lab leads to another' "$1" second
	asks_for_name 'JOB.lab leads to another' "$1" bob@login
	preserve /home/alice/.bashrc
	sed 's/^SlurmctldHost=.*/SlurmctldHost=node2/' /etc/slurm/slurm.conf >/srv/other.conf
	echo 'export SLURM_CONF=/srv/other.conf' >/home/alice/.bashrc
	asks_for_name 'JOB.lab leads to another' "$1"

	# --name must hold against this too.
	echo 'export SLURM_CLUSTERS=elsewhere' >/home/bob/.bashrc
	after_test rm /home/bob/.bashrc
	rm /home/alice/.bashrc
	"$1" bob@login --name=second
	OWNER=bob start_job -J train
	assert_prints "$job" laptop ssh -oBatchMode=yes train.second printenv SLURM_JOB_ID
	reaches_train train.lab

	run -0 "$1" same
	assert_contains "$output" 'lab.conf.old'
	assert_contains "$(setting train.lab proxycommand)" ' same /'
}

@test "sh: hosts that the laptop names, and the way to the login node, are left alone" {
	leaves_named_hosts set_up
}

@test "PowerShell: hosts that the laptop names, and the way to the login node, are left alone" {
	needs_conda
	leaves_named_hosts set_up_in_powershell
}

@test "sh: a second run frees a new host, and keeps a job that has settings" {
	tells_jobs_from_hosts_later set_up
}

@test "PowerShell: a second run frees a new host, and keeps a job that has settings" {
	needs_conda
	tells_jobs_from_hosts_later set_up_in_powershell
}

@test "sh: a domain of the cluster's name needs --name" {
	refuses_taken_domain set_up
}

@test "PowerShell: a domain of the cluster's name needs --name" {
	needs_conda
	refuses_taken_domain set_up_in_powershell
}

@test "sh: a second cluster of the same name needs --name" {
	keeps_first_cluster set_up
}

@test "PowerShell: a second cluster of the same name needs --name" {
	needs_conda
	keeps_first_cluster set_up_in_powershell
}

@test "BusyBox's tools find the same names" {
	mkdir /srv/busybox
	busybox --install -s /srv/busybox
	write config 'Include "my hosts"' 'Host inner' '    ProxyJump [hop.lab]:22'
	write 'my hosts' 'Host store.lab' '    Port 23'
	laptop env PATH="/srv/busybox:$PATH" sh < <(as_alice devssh setup login)
	assert_prints 'Host *.lab !hop.lab !store.lab' grep ^Host "$SSH/devssh/lab.conf"
	assert_prints "$train" laptop env PATH="/srv/busybox:$PATH" ssh train.lab printenv SLURM_JOB_ID
}

@test "a stanza that was pasted gives way only to its own cluster" {
	write config "$(as_alice devssh-resolve --ssh-config=second)"
	asks_for_name 'JOB.lab leads to another' set_up
	write config "$(as_alice devssh-resolve --ssh-config=login)"
	set_up
	reaches_train train.lab
}

@test "--name takes neither a file of the user's nor another cluster's jobs" {
	set_up
	write devssh/mine.conf 'Host mine'
	asks_for_name 'devssh did not write' set_up login --name=mine
	asks_for_name "other hosts' names end in .b.lab" set_up login --name=b.lab
}

@test "a --name that cannot end a host's name is refused" {
	for name in '' 'a b' "a'b" '*' ../a .a 10; do
		run -2 --separate-stderr as_alice devssh setup --name="$name" login
		assert_output ''
		assert_contains "$stderr" 'bad NAME'
	done
}
