#!/usr/bin/env bats
# Without the library that moves sshd into the container, nobody logs in.

load ../helpers

setup_file() {
	set_up_laptop
}

setup() {
	library=$DEVSSH_LIBEXEC/libdevssh-enter.so
	preserve "$library"
}

# by_both_routes CHECK: tries --connect, and then a key with no hello, and has CHECK judge each.
by_both_routes() {
	local command='cat /etc/devssh-image || echo on the host'

	background connect ssh_job -v "$job" "$command"
	finish connect
	"$1"
	background plain ssh_job -v "-oProxyCommand=ssh -W $(job_endpoint "$job") login" "$job" "$command"
	finish plain
	"$1"
}

met_no_sshd() {
	assert_status 255
	assert_lacks "$stderr" "Server host key: ecdsa"
}

# A server may hold on to the library that it started with.
entered_or_met_no_sshd() {
	[[ $output == busybox ]] || met_no_sshd
}

# use_sshd_without_library SHELL: a script for that shell stands between the server and sshd.
use_sshd_without_library() {
	printf '%s\n' "#!$1" 'unset LD_PRELOAD' 'exec /usr/sbin/sshd "$@"' | install /dev/stdin /srv/wrapper
	set_settings sshd=/srv/wrapper
}

@test "a job that starts without the library says so, and has no server" {
	rm "$library"
	goes_on_without_server libdevssh-enter.so --container-image="$BUSYBOX"
	run -255 ssh_job "$job" true
}

@test "a job that starts with a library that does not load lets nobody in" {
	echo 'not a library' >"$library"
	job=$(submit --devssh --container-image="$BUSYBOX")
	eventually job_has_printed "$job" devssh:
	if job_is_ready "$job"; then
		by_both_routes met_no_sshd
	else
		job_has_printed "$job" libdevssh-enter.so
	fi
}

@test "nobody lands on the host when the library goes under a running job" {
	start_job --container-image="$BUSYBOX"
	rm "$library"
	by_both_routes entered_or_met_no_sshd
}

@test "an sshd that does not load the library gets no connection" {
	use_sshd_without_library '/bin/busybox sh'
	start_job --container-image="$BUSYBOX"
	by_both_routes met_no_sshd
}

@test "nor does one behind a wrapper that drops the library" {
	use_sshd_without_library /bin/dash
	start_job --container-image="$BUSYBOX"
	by_both_routes met_no_sshd
}

@test "a job that starts without devsshd says so, and goes on" {
	preserve "$DEVSSH_LIBEXEC/devsshd"
	rm "$DEVSSH_LIBEXEC/devsshd"
	goes_on_without_server devsshd
}

@test "the node's own PAM stack is never run" {
	preserve /etc/pam.d/sshd
	printf '%s required pam_deny.so\n' auth account session >/etc/pam.d/sshd
	start_job --container-image="$BUSYBOX"
	# The login node shares the file, so the laptop is of no use here.
	assert_prints busybox ssh_from_login "$job" cat /etc/devssh-image
}

@test "no site file makes sshd run a script from its placeholder home" {
	printf '%s\n' 'PermitUserRC yes' 'PermitUserEnvironment yes' >/srv/site.conf
	printf '#!/bin/sh\ncase "$*" in *" -T "*) /usr/sbin/sshd "$@" >/home/alice/settings;; esac\nexec /usr/sbin/sshd "$@"\n' |
		install /dev/stdin /srv/recording-sshd
	after_test rm -f /srv/recording-sshd /home/alice/settings
	set_settings sshd_config=/srv/site.conf sshd=/srv/recording-sshd
	start_job
	assert_prints 2 grep -ciE '^permituser(rc|environment) no$' /home/alice/settings
}
