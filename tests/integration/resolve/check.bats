#!/usr/bin/env bats
# devssh-resolve --check.
# shellcheck disable=SC2154 # the helpers set `job`

load ../helpers
load ../lib/resolve

HOST_KEY=/home/alice/.config/devssh/host_key
USER_KEYS=/home/alice/.ssh/authorized_keys

setup_file() {
	local name

	keep_job "$(submit --devssh -J debian -w node1 --container-image="$DEBIAN" --container-mount-home)"
	keep_job "$(submit --devssh -J busybox --container-image="$BUSYBOX")"
	keep_job "$(submit --devssh -J remapped -w node1 --container-image="$DEBIAN" --container-remap-root)"
	keep_job "$(submit --devssh -J frozen --container-image="$BUSYBOX" \
		--container-mounts=/home/alice:/home/alice:ro)"
	for name in debian busybox remapped frozen; do
		resolve --wait=60s "$name"
	done
}

# check STATUS [JOB]
check() {
	run "-$1" --separate-stderr resolve --check "${@:2}"
	not grep -vE '^(ok|warn|fail) ' <<<"$output"
}

# finds REGEX: the last check has such a line.
finds() {
	grep -qE "^$1" <<<"$output" || fail "no line matches: $1" "$output"
}

@test "a sound site and job have nothing but ok" {
	check 0 debian
	# This machine's own kernel may have Yama.
	not grep -vE '^(ok |warn Yama)' <<<"$output"
	for subject in plugin settings MUNGE controller authorized_keys 'host key' "$(resolve debian)" \
		'glibc is 2\.[0-9]+' 'bash is' 'tar is' 'outlives the job' 'a login'; do
		finds "ok .*$subject"
	done
}

@test "busybox lacks what an IDE needs" {
	check 0 busybox
	finds 'warn there is no glibc.*use an image'
	finds 'warn there is no bash.*install it'
}

@test "a home that is not mounted, or read-only" {
	check 0 busybox
	finds 'warn the home, /home/alice, (does not exist|ends with the job).*--container-mount-home'
	check 0 frozen
	finds 'warn the home, /home/alice, is not writable'
}

@test "Yama stops a debugger only where the site sets ptrace=no, and there is no remap-root" {
	# First, since Enroot reads what the mount covers.
	set_settings ptrace=no
	start_job --nodelist=node1 --container-image="$DEBIAN"
	on node1 root mount -t tmpfs yama /proc/sys/kernel
	after_test on node1 root umount /proc/sys/kernel
	on node1 root sh -c 'mkdir /proc/sys/kernel/yama && echo 1 >/proc/sys/kernel/yama/ptrace_scope'
	check 0 debian
	finds 'ok Yama'
	check 0 "$job"
	finds 'warn Yama \(ptrace_scope 1\).*--container-remap-root'
	check 0 remapped
	finds 'ok Yama'
}

@test "the plugin missing, misplaced, doubled or badly set" {
	set_plugstack "required $CONTAINER_PLUGIN" "# required $DEVSSH_PLUGIN"
	check 0
	finds 'warn the plugin is not listed in /etc/slurm/plugstack.conf, so .*ask the admin'
	set_plugstack "required $CONTAINER_PLUGIN" "required $DEVSSH_PLUGIN" "optional $DEVSSH_PLUGIN"
	check 1
	finds "warn the plugin comes after ${CONTAINER_PLUGIN##*/}"
	finds 'fail the plugin is listed 2 times'
	set_plugstack 'required /nowhere/spank_devssh.so ports=9'
	check 1
	finds 'fail the plugin /nowhere/spank_devssh.so cannot be read'
	finds 'fail bad setting "ports=9".*LOW-HIGH'
}

@test "includes are followed in their order" {
	preserve /etc/slurm/stack.d
	mkdir /etc/slurm/stack.d
	set_plugstack 'include /etc/slurm/stack.d/*.conf'
	echo "required $DEVSSH_PLUGIN" >/etc/slurm/stack.d/devssh.conf
	echo "required $CONTAINER_PLUGIN" >/etc/slurm/stack.d/pyxis.conf
	check 0
	finds 'ok the plugin is listed in /etc/slurm/stack.d/devssh.conf'
	mv /etc/slurm/stack.d/{,50-}pyxis.conf
	check 0
	finds 'warn the plugin comes after'
}

@test "key files matter more where keys are needed" {
	preserve "$USER_KEYS"
	chmod g+w "$USER_KEYS"
	check 0
	finds "warn $USER_KEYS is ignored.*chmod go-w"
	set_settings keyless=no
	check 1
	finds "fail $USER_KEYS is ignored"
	chmod g-w "$USER_KEYS"
	echo '# no key here' >"$USER_KEYS"
	check 1
	finds "fail there are no keys in $USER_KEYS"
	rm "$USER_KEYS"
	check 1
	finds "fail there are no keys in $USER_KEYS"
}

@test "the host key is judged, and never made" {
	preserve "${HOST_KEY%/*}"
	chmod 644 "$HOST_KEY"
	check 1
	finds 'fail the host key .* chmod 600'
	chmod 600 "$HOST_KEY"
	echo rubbish >"$HOST_KEY"
	check 1
	finds 'fail the host key .* is damaged'
	rm "$HOST_KEY"
	check 0
	finds 'warn there is no host key yet.*--known-hosts'
	not test -e "$HOST_KEY"
	chmod u-w "${HOST_KEY%/*}"
	check 1
	finds 'fail there is no host key, and none can be made'
}

@test "a job that cannot be chosen keeps its status" {
	check 3 nothing
	finds 'fail you have no job named "nothing"'
	check 4 "$(submit --hold)"
	start_plain_job -J twin
	start_plain_job -J twin
	check 5 twin
}

@test "a port that a firewall blocks" {
	endpoint=$(resolve debian)
	after_test on node1 root nft delete table inet check
	on node1 root nft "add table inet check; add chain inet check in { type filter hook input priority 0; };
		add rule inet check in tcp dport ${endpoint#*:} drop"
	check 1 debian
	finds 'fail cannot reach .* cannot reach 127.0.0.1:.*firewall'
}

@test "munged or the controller down" {
	cluster-service stop login munged
	check 1
	finds 'fail MUNGE cannot vouch for you.*munged'
	cluster-service start login munged
	cluster-service stop login slurmctld
	check 1 debian
	finds 'ok MUNGE'
	finds 'fail .*Slurm controller'
	finds 'ok the host key'
}
