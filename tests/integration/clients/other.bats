#!/usr/bin/env bats
# Clients with an SSH implementation of their own: PuTTY, Dropbear, paramiko and asyncssh.

load ../helpers
load ../lib/clients

setup_file() {
	start_train
	laptop puttygen .ssh/id_ed25519 -o key.ppk
	laptop dropbearconvert openssh dropbear .ssh/id_ed25519 key.dropbear
}

fingerprint() {
	ssh-keygen -l -f - | cut -d' ' -f2
}

# putty PROGRAM ARGUMENT...: plink makes the first hop too, so no OpenSSH is on the laptop's side.
putty() {
	local login_key job_key

	login_key=$(fingerprint </etc/ssh/ssh_host_ed25519_key.pub)
	job_key=$("${KEY:-host_key}" | fingerprint)
	laptop "$1" -batch -l alice -hostkey "$job_key" -proxycmd \
		"plink -batch -T -hostkey $login_key -i key.ppk alice@login devssh-resolve --connect --suffix=.lab %host" \
		"${@:2}"
}

# dropbear ARGUMENT...: it has no HostKeyAlias, so it knows the key under the job's name.
dropbear() {
	laptop mkdir -p dropbear/.ssh
	echo "train.lab $("${KEY:-host_key}")" >"$LAPTOP_HOME/dropbear/.ssh/known_hosts"
	laptop env HOME=/home/alice/dropbear dbclient -l alice "$@" </dev/null
}

# library NAME HOW: runs WHERE, exits with 7, and uploads noise to /tmp/NAME-HOW.
library() {
	needs_conda
	run --separate-stderr laptop "$CONDA_ENVIRONMENT/bin/python" "$PROGRAMS/$1_client.py" \
		"$2" train.lab "$WHERE; exit 7" noise "/tmp/$1-$2"
}

assert_library_works() {
	library "$@"
	assert_status 7
	assert_output "$HERE"
	is_noise "$TRAIN_ROOT/tmp/$1-$2"
}

# Until the test ends, the job's connections carry no hello, so that only a key lets them in.
use_plain_route() {
	after_test set_up_laptop
	sed -i "s/ProxyCommand .*/ProxyCommand ssh login nc $(as_alice devssh-resolve --nc train)/" \
		"$LAPTOP_HOME/.ssh/config"
}

@test "plink runs a command with no key for the job, and gets its status" {
	run -7 --separate-stderr putty plink train.lab "$WHERE; exit 7" </dev/null
	assert_output "$HERE"
}

@test "plink gets a terminal" {
	run -0 putty plink -t train.lab tty </dev/null
	assert_contains "$output" /dev/pts/
}

@test "pscp copies both ways" {
	putty pscp noise train.lab:/tmp/by-pscp
	is_noise "$TRAIN_ROOT/tmp/by-pscp"
	putty pscp train.lab:/tmp/by-pscp from-pscp
	is_noise "$LAPTOP_HOME/from-pscp"
}

@test "dbclient runs a command with no key for the job" {
	run -7 --separate-stderr dropbear -J "$(proxy_command)" train.lab "$WHERE; exit 7"
	assert_output "$HERE"
}

@test "dbclient logs in with a key on the plain route, and not without" {
	use_plain_route
	assert_prints "$HERE" dropbear -J "$(proxy_command)" -i key.dropbear train.lab "$WHERE"
	# Its status is 0 even when it is refused.
	run dropbear -J "$(proxy_command)" train.lab "$WHERE"
	assert_contains "$output" 'No auth methods could be used'
}

@test "paramiko logs in with a key, by either route" {
	assert_library_works paramiko key
	use_plain_route
	assert_library_works paramiko key
}

@test "paramiko logs in with no key when it asks to" {
	assert_library_works paramiko keyless
}

@test "asyncssh logs in with no key" {
	assert_library_works asyncssh keyless
}

@test "asyncssh logs in with a key on the plain route" {
	use_plain_route
	assert_library_works asyncssh key
}

@test "PuTTY and Dropbear refuse a host key that is not the known one" {
	KEY=wrong_host_key run ! putty plink train.lab "$WHERE" </dev/null
	assert_contains "$output" 'not in manually configured list'
	KEY=wrong_host_key run dropbear -J "$(proxy_command)" train.lab "$WHERE"
	assert_contains "$output" 'host key mismatch'
}

@test "paramiko and asyncssh refuse a host key that is not the known one" {
	after_test set_up_laptop
	echo "$(stanza_setting hostkeyalias) $(wrong_host_key)" >"$LAPTOP_HOME/.ssh/known_hosts"
	library paramiko keyless
	assert_contains "$stderr" BadHostKeyException
	library asyncssh keyless
	assert_contains "$stderr" HostKeyNotVerifiable
}
