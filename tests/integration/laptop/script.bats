#!/usr/bin/env bats
# devssh setup, in sh: what it does to the laptop's files.
# shellcheck disable=SC2016,SC2154 # other shells expand these, and the helpers set `job`

load ../helpers
load laptop

setup_file() {
	as_alice devssh setup login >/srv/setup.sh
}

setup() {
	fresh_laptop
}

install_script() {
	laptop sh </srv/setup.sh
}

@test "one line leads to a job, also where the login node is given with a user" {
	run -0 set_up alice@login
	assert_contains "$output" 'connect with: ssh JOB.lab'
	assert_prints "$INCLUDE" cat "$SSH/config"
	assert_prints "$(as_alice devssh-resolve --known-hosts)" cat "$SSH/devssh/lab.known_hosts"
	start_job -J train
	run -0 --separate-stderr ssh_job train printenv SLURM_JOB_ID
	assert_equal "$output/$stderr" "$job/"
}

@test "with no ~/.ssh, each shell makes private files, whatever the umask" {
	for shell in dash bash 'busybox sh'; do
		rm -r "$SSH"
		laptop sh -c "umask 0; $shell" </srv/setup.sh
		assert_prints '' find "$SSH" -perm /077
		assert_prints devssh-lab setting train.lab hostkeyalias
	done
}

@test "a configuration gains one line, however it was saved, and a second run changes nothing" {
	keeps_each_config install_script
}

@test "editors are shown a host for each saved script" {
	lists_saved_scripts set_up
}

@test "a configuration that is a link stays one" {
	follows_link install_script
}

@test "an Include that has slid down goes back to the top, and an earlier copy is kept" {
	moves_include_up install_script
}

@test "a configuration that ssh cannot read, or that is read-only, is left with a reason" {
	refuses_bad_config install_script
}

@test "a read-only configuration that has the Include further down is accepted" {
	accepts_read_only_config install_script
}

@test "a login node with a + in its name, RemoteCommand and RequestTTY" {
	accepts_unusual_config set_up
}

@test "nothing that the login node prints is run" {
	ignores_what_login_prints set_up
}

@test "a second cluster gets its own files" {
	install_script
	sed 's/^ClusterName=.*/ClusterName=annex/' /etc/slurm/slurm.conf >/srv/annex.conf
	as_alice env SLURM_CONF=/srv/annex.conf devssh setup gate | laptop sh
	assert_prints "$INCLUDE" cat "$SSH/config"
	assert_contains "$(setting train.lab proxycommand)" ' login /'
	assert_contains "$(setting train.annex proxycommand)" ' gate env '
}

@test "a Go program reads the configuration" {
	install_script
	GO111MODULE=off GOPATH=/usr/share/gocode GOCACHE=$BATS_TEST_TMPDIR/cache CGO_ENABLED=0 \
		go build -o /srv/read-config "$PROGRAMS/read_config.go"
	printf '%s\n' 'Host other' '    User me' >>"$SSH/config"
	assert_prints me laptop /srv/read-config other User
	assert_prints "$(setting train.lab proxycommand)" laptop /srv/read-config train.lab ProxyCommand
}

@test "a login node's name that is more than a name is refused" {
	for login in 'a b' '$(id)' "a'b" $'a\nEND' -oProxyCommand=id alice@ ''; do
		run -2 --separate-stderr as_alice devssh setup -- "$login"
		assert_output ''
		assert_contains "$stderr" 'bad LOGIN'
	done
	run -2 as_alice devssh setup
	assert_contains "$output" 'give one LOGIN'
}

@test "a script that is cut short changes nothing" {
	before=$(snapshot)
	laptop bash -c 'script=$(cat); for ((n = 0; n < ${#script}; n += 137)); do sh <<<"${script:0:n}"; done
		sh <<<"${script%?}"; true' </srv/setup.sh 2>/dev/null
	assert_prints "$before" snapshot
	[[ ! -e $SSH/devssh ]]
}

@test "with no filter before sh, what .bashrc prints does not get into the script" {
	preserve /home/alice/.bashrc
	install_script
	expected=$(cat "$SSH"/devssh/*)
	for noise in $'Welcome\n' 'Welcome' '# quota' "Don't run jobs here" $'A 19" rack\n' 'see `module' "/\\"; do
		rm -r "$SSH"/{config,devssh}
		printf 'printf %%s %q\n' "$noise" >/home/alice/.bashrc
		run -0 laptop sh -c 'ssh login devssh setup login | sh'
		assert_equal "$(cat "$SSH"/devssh/*)" "$expected"
	done
}

@test "removing the directory undoes it" {
	install_script
	rm -r "$SSH/devssh"
	assert_prints '' setting train.lab proxycommand
}

@test "the line for ssh -F reaches a login node that only that file knows" {
	printf '%s\n' 'Host gate' '    HostName login' | laptop tee .ssh/work
	line=$(grep '^ssh -F ' /srv/source/docs/clients.md)
	laptop sh -c "$line"
	as_alice devssh-resolve --known-hosts | laptop tee -a .ssh/known_hosts
	start_job -J train
	assert_prints "$job" ssh_job -F.ssh/work train printenv SLURM_JOB_ID
}

@test "the clients' page and --help give the README's lines" {
	assert_contains "$(</srv/source/docs/clients.md)" "$(setup-line login.example.org)"
	assert_contains "$(</srv/source/docs/clients.md)" "$(setup-line --powershell login.example.org)"
	assert_contains "$(as_alice devssh --help | tr -s '\n ' ' ')" "$(setup-line LOGIN)"
}
