#!/usr/bin/env bats
# Users whose names and homes hold awkward text.
# shellcheck disable=SC2154,SC2016 # the helpers set `job`; the session expands these

load ../helpers
load ../lib/audit
load ../lib/text

setup_file() {
	install -d -m 1777 /srv/open
}

# client PROGRAM ARGUMENT...: ssh or sftp, as $OWNER on the login node. ssh expands % in the paths
# that it makes from a home, so it is given others.
client() {
	on login "$OWNER" "$1" -F /dev/null -oBatchMode=yes -oStrictHostKeyChecking=yes \
		-oUserKnownHostsFile="$files/known_hosts" -oHostKeyAlias=devssh-lab -i "$files/key" "${@:2}"
}

# works_for NAME ID HOME NAME_IN_SYSLOG
works_for() {
	OWNER=$1 files=/srv/open/$2
	add_user "$1" "$2" "$3"
	start_job --output="$files/out" --chdir="$files"
	eventually grep -q 'is ready' "$files/out"
	[[ -f $3/.config/devssh/host_key ]]
	on login "$1" devssh-resolve --known-hosts >"$files/known_hosts"

	local connect="-oProxyCommand=devssh-resolve --connect $job" facts='printf "%s\n" "$USER" "$HOME" "$PWD"'

	assert_prints "$1"$'\n'"$3"$'\n'"$3" client ssh "$connect" "$NO_KEY" job "$facts"
	assert_prints "$1" client ssh -p "$(job_port "$job")" "$(job_node "$job")" 'printenv USER'
	client sftp "$connect" -b - job <<<"put $files/key.pub copy"
	cmp "$files/key.pub" "$3/copy"

	eventually has_audited "$job" 3
	assert_contains "$(audited "$job")" "login user=$4 job=$job peer="
	has_logged "$job" "login user=$4 job=$job peer="
	run -0 on login "$1" devssh-resolve --check "$job"
	assert_tame "$output$(server_log "$job")$(audited "$job")$(<"$files/out")"
	assert_nothing_ran
}

# --ssh-config prints no stanza, and says what to do.
is_sent_to_write_stanza() {
	run -1 --separate-stderr on login "$OWNER" devssh-resolve --ssh-config=login
	assert_output ''
	assert_contains "$stderr" 'write that by hand'
	assert_tame "$stderr"
}

@test "a name with @, which the stanza serves too" {
	works_for alice@corp 2101 /home/alice@corp alice@corp
	on login "$OWNER" devssh-resolve --ssh-config=login >"$files/config"
	printf '%s\n' 'Host *' "IdentityFile $files/key" 'BatchMode yes' >>"$files/config"
	install -o 2101 -m 600 "$files"/{config,known_hosts} /home/alice@corp/.ssh
	assert_prints alice@corp on login "$OWNER" ssh "$job.lab" id -un
}

@test "a name with spaces, which pass for no further fields" {
	works_for 'carol job=0 x' 2102 '/home/carol smith' 'carol\x20job=0\x20x'
	is_sent_to_write_stanza
}

@test "a name with a backslash" {
	works_for 'CORP\dave' 2103 '/home/CORP\dave' 'CORP\dave'
	is_sent_to_write_stanza
}

@test "a name with %" {
	works_for 'erin%h%s%n' 2104 '/home/%u%h%' 'erin%h%s%n'
	is_sent_to_write_stanza
}

@test "a name with a comma" {
	works_for 'smith,frank' 2105 /home/smith,frank 'smith,frank'
	is_sent_to_write_stanza
}

@test "a name and a home with quotes, commands and escape codes" {
	works_for "$ODD" 2106 "/home/$ODD" "${ODD_SHOWN// /\\x20}"
	is_sent_to_write_stanza
	assert_contains "$stderr" "$ODD_SHOWN"

	chmod 644 "/home/$ODD/.config/devssh/host_key"
	run -1 on login "$OWNER" devssh-resolve --known-hosts
	assert_contains "$output" "/home/$ODD_SHOWN/.config/devssh/host_key"
	run -1 on login "$OWNER" devssh-resolve --check
	assert_contains "$output" "/home/$ODD_SHOWN/.config/devssh/host_key"
	job=$(submit --devssh --output="$files/out" --chdir="$files")
	eventually grep -qF "/home/$ODD_SHOWN/.config/devssh/host_key" "$files/out"
}
