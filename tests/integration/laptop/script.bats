#!/usr/bin/env bats
# ssh LOGIN devssh setup LOGIN | sh: what it does to the laptop's files.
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
	after_test laptop ssh -S .ssh/devssh/lab.login -O exit login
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

@test "a configuration that is a link stays one" {
	follows_link install_script
}

@test "an Include that has slid down goes back to the top, and an earlier copy is kept" {
	moves_include_up install_script
}

@test "a configuration that ssh cannot read, or that is read-only, is left with a reason" {
	refuses_bad_config install_script
}

@test "a second cluster gets its own files, and one of the same name leaves a copy of the first" {
	install_script
	sed 's/^ClusterName=.*/ClusterName=annex/' /etc/slurm/slurm.conf >/srv/annex.conf
	as_alice env SLURM_CONF=/srv/annex.conf devssh setup gate | laptop sh
	assert_prints "$INCLUDE" cat "$SSH/config"
	assert_contains "$(setting train.lab proxycommand)" ' login /'
	assert_contains "$(setting train.annex proxycommand)" ' gate env '

	run -0 laptop sh < <(as_alice devssh setup login.lab)
	assert_contains "$output" 'kept the earlier lab.conf'
	assert_contains "$(<"$SSH/devssh/lab.conf.old")" ' login /'
	assert_prints '' setting login.lab proxycommand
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
	laptop bash -c 'script=$(cat); for ((n = 0; n < ${#script}; n += 37)); do sh <<<"${script:0:n}"; done
		sh <<<"${script%?}"; true' </srv/setup.sh 2>/dev/null
	assert_prints "$before" snapshot
	[[ ! -e $SSH/devssh ]]
}

@test "what the login node's .bashrc prints does not get into the script" {
	preserve /home/alice/.bashrc
	install_script
	expected=$(cat "$SSH"/devssh/*)
	for noise in $'Welcome\n' 'Welcome' '# quota' "Don't run jobs here" $'A 19" rack\n' 'see `module' "/\\"; do
		rm -r "$SSH"/{config,devssh}
		printf 'printf %%s %q\n' "$noise" >/home/alice/.bashrc
		run -0 set_up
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
