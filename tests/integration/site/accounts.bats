#!/usr/bin/env bats
# Sites whose users are not in the usual files.
# shellcheck disable=SC2016 # the session expands these

load ../helpers
load ../lib/shapes

setup_file() {
	set_up_laptop
}

# Debian 12 has no package of nss_slurm. Without it, another NSS module knows the user.
take_alice_from_nss() {
	local files module=slurm node

	files=$(shared_directory)
	if ! ldconfig --print-cache | grep -q libnss_slurm; then
		module=extrausers
		grep ^alice: /etc/passwd >"$files/passwd"
		grep ^alice: /etc/group >"$files/group"
	fi
	sed -E "s/^(passwd|group):/& $module/" /etc/nsswitch.conf >"$files/nsswitch.conf"
	for node in node1 node2; do
		cover "$node" /var/lib/extrausers "$files"
		cover "$node" /etc/nsswitch.conf "$files/nsswitch.conf"
	done
	cover_without /etc/passwd ^alice: node1 node2
	cover_without /etc/group ^alice: node1 node2
	set_slurm_conf LaunchParameters=enable_nss_slurm
}

@test "the user is in no passwd file on the nodes" {
	take_alice_from_nss
	start_job "$IN_DEBIAN"
	lands_in "$job" debian
	assert_prints '2001 alice /home/alice' ssh_plain "$job" 'echo "$(id -u) $USER $HOME"'
	assert_contains "$(ssh_job -tt "$job" tty)" /dev/pts/

	start_job
	assert_prints alice ssh_job "$job" id -un
}

@test "a home with no .ssh at all, as where the login node gets its keys elsewhere" {
	keys=$(shared_directory)
	install -m 644 /home/alice/.ssh/authorized_keys "$keys/alice"
	after_test cluster-service restart login sshd
	preserve /etc/ssh/sshd_config
	echo "AuthorizedKeysFile $keys/%u" >>/etc/ssh/sshd_config
	cluster-service restart login sshd
	preserve /home/alice/.ssh
	rm -r /home/alice/.ssh

	start_job "$IN_BUSYBOX"
	lands_in "$job" busybox
	assert_denied ssh_plain "$job" true
	[[ ! -e /home/alice/.ssh ]]
}
