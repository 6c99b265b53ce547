#!/usr/bin/env bats
# A laptop that version 1.0.0 set up. written-by-1.0.0/ has the files that its scripts wrote.
# shellcheck disable=SC2154 # the helpers set `job`

load ../helpers
load ../lib/conda
load laptop

setup_file() {
	keep_train
	sed 's/^ClusterName=.*/ClusterName=annex/' /etc/slurm/slurm.conf >/srv/annex.conf
}

setup() {
	fresh_laptop
}

# old_laptop sh|powershell: but for the host key, which is new in each test cluster.
old_laptop() {
	local key

	key=$(as_alice devssh-resolve --known-hosts)
	cp -r "$BATS_TEST_DIRNAME/written-by-1.0.0/$1/." "$SSH"
	sed -i "s| .*| ${key#* }|" "$SSH"/devssh/*.known_hosts
	chown -R alice: "$SSH"
	chmod -R go= "$SSH"
}

# The name and text of everything in ~/.ssh that set-up has made.
made() {
	(cd "$SSH" && find config* devssh ! -type d | sort | xargs tail -v -n +1)
}

# ends_as_new COMMAND: the laptop is now as COMMAND leaves a new one.
ends_as_new() {
	local moved

	moved=$(made)
	rm -r "$SSH"/{config,devssh}
	"$1"
	assert_prints "$moved" made
}

@test "sh: it keeps working, and a second run leaves nothing of it, another cluster's files included" {
	old_laptop sh
	reaches_train train.lab
	eventually ssh_job -Ocheck train
	reaches_train train.lab
	reaches_train train.annex
	eventually laptop ssh -Ocheck train.annex

	set_up
	assert_prints $'annex.conf\nannex.known_hosts\nfirst-hop\nlab.conf\nlab.known_hosts' ls "$SSH/devssh"
	eventually not pgrep --uid alice --full '^ssh: .*\[mux\]'
	reaches_train train.lab
	reaches_train train.annex
	close_connections

	annex=$(<"$SSH/devssh/annex.conf")
	rm "$SSH"/devssh/annex.*
	ends_as_new set_up
	as_alice env SLURM_CONF=/srv/annex.conf devssh setup login | laptop sh
	assert_prints "$annex" grep -v '^# slurmctld' "$SSH/devssh/annex.conf"
}

@test "PowerShell: it keeps working, and a second run leaves nothing of it" {
	needs_conda
	old_laptop powershell
	reaches_train train.lab
	set_up_in_powershell
	reaches_train train.lab
	ends_as_new set_up_in_powershell
}

@test "PowerShell moves what sh wrote" {
	needs_conda
	old_laptop sh
	set_up_in_powershell
	assert_prints $'annex.conf\nannex.known_hosts\nlab.conf\nlab.known_hosts' ls "$SSH/devssh"
	not grep -r Match "$SSH/devssh"
	reaches_train train.lab
	reaches_train train.annex
}

@test "a change of the user's is kept as a copy, and a script that the user's own lines run stays" {
	old_laptop sh
	sed -i 's/--connect/& --wait/' "$SSH/devssh/lab.conf"
	sed -n '2,/ControlPersist no/p' "$SSH/devssh/lab.conf" | sed 's/\*\.lab/slow.lab/' | laptop tee .ssh/devssh/0-mine.conf
	run -0 set_up
	assert_contains "$output" 'kept the earlier lab.conf'
	assert_contains "$(<"$SSH/devssh/lab.conf.old")" --wait
	assert_contains "$(setting slow.lab proxycommand)" --wait
}

@test "a second cluster of the same name changes nothing" {
	old_laptop sh
	before=$(snapshot)
	run -1 laptop sh < <(as_alice devssh setup second)
	assert_contains "$output" --name=NAME
	assert_prints "$before" snapshot
}
