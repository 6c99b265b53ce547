#!/usr/bin/env bats
# Where a connection would fail, devssh-resolve --check JOB fails and names the fault.
# shellcheck disable=SC2154 # the helpers set `job`

load ../helpers
load ../lib/attach
load ../lib/shapes

HOST_KEY=/home/alice/.config/devssh/host_key
LIBRARY=$DEVSSH_LIBEXEC/libdevssh-enter.so

setup_file() {
	set_up_laptop
}

# names REGEX: the check of $job fails, in a line that matches.
names() {
	run --separate-stderr resolve --check "$job"
	((status != 0))
	grep -qE "^fail .*($1)" <<<"$output" || fail "no failure matches: $1" "$output"
	assert_lacks "$output" 'ok a login'
}

# use_sshd LINE...: a script in sshd's place.
use_sshd() {
	printf '%s\n' "$@" | install /dev/stdin /srv/site-sshd
	set_settings sshd=/srv/site-sshd
}

use_sshd_config() {
	printf '%s\n' "$@" >/srv/site.conf
	set_settings sshd_config=/srv/site.conf
}

@test "a sound site passes, whatever its banner and its shells print" {
	echo 'Permission denied (publickey).' >/srv/banner
	echo 'echo noise; echo noise >&2' >/srv/noise
	use_sshd_config 'Banner /srv/banner'
	start_job --export=ALL,BASH_ENV=/srv/noise
	run -0 resolve --check "$job"
	assert_contains "$output" 'ok a login'
	not grep -vE '^(ok |warn Yama)' <<<"$output"
}

@test "a failed login is not judged by the words that come with it" {
	use_sshd_config 'ForceCommand echo "job: Permission denied (publickey)." >&2; false'
	start_job
	names 'status 1 .*sshd_config='
	use_sshd_config 'ForceCommand echo Host key verification failed >&2; exit 255'
	names 'status 255 .*sshd_config='
}

@test "where a login needs a key, it says how far it got" {
	set_settings keyless=no
	start_job
	run -0 resolve --check "$job"
	assert_matches "$output" 'warn .*asks for a key'
}

@test "an sshd or an sshd_config with which no server starts" {
	start_plain_job
	set_settings sshd=/srv/no-sshd
	names 'cannot run /srv/no-sshd'
	use_sshd '#!/bin/sh' '/usr/sbin/sshd "$@" | grep -vi ^usepam'
	names 'built without PAM'
	set_settings sshd_config=/srv/missing.conf
	names 'cannot read /srv/missing.conf'
	use_sshd_config 'NoSuchKeyword yes'
	names 'does not start .*site.conf'
	use_sshd_config 'Include /srv/more.conf'
	names 'has an Include'
	use_sshd_config 'Match User alice' 'PermitUserRC yes'
	names 'PermitUserRC in a Match block'
}

@test "a bad setting, attach=no, and a full range of ports" {
	set_settings ports=40123-40123
	start_job --nodelist=node1
	start_plain_job
	names 40123-40123
	set_settings attach=no
	names attach=no
	set_settings colour=blue
	names colour=blue
}

@test "a part of devssh that is missing or broken" {
	start_plain_job
	preserve "$LIBRARY"
	preserve "$DEVSSH_LIBEXEC/devsshd"
	rm "$LIBRARY"
	names 'libdevssh-enter.so is missing'
	rm "$DEVSSH_LIBEXEC/devsshd"
	names devsshd
}

@test "a library that does not load" {
	preserve "$LIBRARY"
	echo 'not a library' >"$LIBRARY"
	start_plain_job
	names 'libdevssh-enter.so'
}

@test "a wrapper that drops the library" {
	use_sshd '#!/bin/sh' 'unset LD_PRELOAD' 'exec /usr/sbin/sshd "$@"'
	start_job
	names 'sshd= .*libdevssh-enter.so'
}

@test "sshd or the library goes under a running job" {
	use_sshd '#!/bin/sh' 'exec /usr/sbin/sshd "$@"'
	start_job
	rm /srv/site-sshd
	names 'cannot run /srv/site-sshd'
	install /usr/sbin/sshd /srv/site-sshd
	preserve "$LIBRARY"
	rm "$LIBRARY"
	names 'libdevssh-enter.so is missing'
}

@test "an sshd_config that shuts out the user, the stanza's ciphers, or commands" {
	use_sshd_config
	start_job
	use_sshd_config 'DenyUsers alice'
	names 'Permission denied.*sshd_config='
	use_sshd_config 'Ciphers chacha20-poly1305@openssh.com'
	names 'no matching cipher'
	use_sshd_config 'ForceCommand echo no commands here >&2; false'
	names 'no commands here'
}

@test "a node's home that is read-only, full, or has a damaged key or another" {
	start_plain_job
	home=$(shared_directory)
	chown alice "$home"
	cover node1 "${HOST_KEY%/*}" "$home"
	on node1 root mount -o remount,bind,ro "${HOST_KEY%/*}"
	names 'cannot make the host key .*Read-only'
	on node1 root mount -o remount,bind,rw "${HOST_KEY%/*}"

	on node1 root mount -t tmpfs -o "size=4k,uid=$(id -u alice)" tmpfs "${HOST_KEY%/*}"
	on node1 root fallocate --length 4k "${HOST_KEY%/*}/ballast"
	names 'No space left'
	on node1 root umount --lazy "${HOST_KEY%/*}"

	echo rubbish | install --owner=alice --mode=600 /dev/stdin "$home/host_key"
	names 'host key .* is damaged'
	ln -sf /unmounted/key "$home/host_key"
	names 'cannot open the host key'
	rm "$home/host_key"
	names 'another host key'
}

@test "a node that lacks the home" {
	start_plain_job
	# The script must have opened its output, which is in the home.
	eventually task_pid "$job"
	cover node1 /home "$(shared_directory)"
	names '/home/alice/.config/devssh: No such file'
}

@test "munged is down on the node" {
	set_settings require_munge=yes
	start_job --nodelist=node1
	strict=$job
	set_settings
	start_job --nodelist=node1
	cluster-service stop node1 munged
	names MUNGE
	job=$strict
	names require_munge=yes
}

@test "a firewall, at a site with no attach steps" {
	block_ports node1 reject
	set_settings ports=20000-20099 attach=no
	start_job --nodelist=node1
	names 'cannot reach node1.*attach=no'
}

@test "a cli_filter that refuses the step" {
	start_plain_job
	conf=$(shared_directory)
	cp -a /etc/slurm/. "$conf"
	echo CliFilterPlugins=lua >>"$conf/slurm.conf"
	cat >"$conf/cli_filter.lua" <<-'EOF'
		function slurm_cli_setup_defaults(options, early) return slurm.SUCCESS end
		function slurm_cli_post_submit(offset, job, step) return slurm.SUCCESS end
		function slurm_cli_pre_submit(options, offset)
			slurm.log_error("no steps today")
			return slurm.ERROR
		end
	EOF
	cover login /etc/slurm "$conf"
	names 'no steps today'
}

@test "an image with no shell" {
	bare=$(shared_directory)
	install "$(command -v busybox)" "$bare/sleep"
	start_job --wrap "unshare --map-root-user --mount --root=$bare /sleep 3600"
	eventually task_pid "$job"
	names 'an image needs a shell'
}

@test "a process that /proc hides" {
	on node1 root mount -t proc -o hidepid=2 proc /proc
	after_test on node1 root umount --lazy /proc
	hidden=$(shared_directory)/sleep
	install --mode=711 /bin/sleep "$hidden"
	start_job --nodelist=node1 --wrap "srun $hidden 3600"
	eventually task_pid "$job"
	names '/proc hides a process'
}

@test "a setuid runtime's container, with process ids of its own" {
	local root=${DEBIAN%.sqsh}

	after_test rm /srv/unshare
	install --mode=4755 /usr/bin/unshare /srv/unshare
	start_job --wrap "/srv/unshare --mount --pid --fork --setuid=0 \
		unshare --root=$root --setuid=2001 --setgid=2001 sleep 3600"
	eventually task_pid "$job"
	names 'made by a setuid or root runtime'
}
