#!/usr/bin/env bats
# The test cluster itself: what the other files take for granted.

load ../helpers

@test "the laptop reaches the login node, and no compute node" {
	assert_prints login laptop ssh -o BatchMode=yes login hostname
	as_alice nc -z -w 5 198.51.100.11 22
	run ! laptop nc -z -w 5 198.51.100.11 22
}

@test "neither image has an SSH server or an sftp server" {
	for image in "$DEBIAN" "$BUSYBOX"; do
		run -0 as_alice srun --container-image="$image" sh -c \
			'cat /etc/devssh-image; find /bin/ /usr/ -name "sshd*" -o -name sftp-server 2>/dev/null; true'
		assert_output "$(basename "$image" .sqsh)"
	done
}

@test "a job without --devssh has no server and no tag" {
	job=$(submit --comment=mine --wrap 'echo begun; exec sleep 3600')
	eventually job_has_printed "$job" begun
	assert_prints begun job_output "$job"
	assert_prints mine job_comment "$job"
	assert_lacks "$(processes_of alice)" devsshd
}
