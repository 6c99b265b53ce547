#!/usr/bin/env bats
# tests/demo, less the build and the cluster's start, which CI runs as a step of its own.

load ../helpers

@test "the demo lands in the container, and --keep lends a shell on the login node" {
	run -0 tests/cluster/tour --keep <<-'END'
		echo "shell of $(id -un) on $(hostname)"
		echo "image: $(ssh -n demo.lab cat /etc/devssh-image)"
	END
	assert_contains "$output" "laptop\$ $(setup-line)"
	assert_matches "$output" 'alice on node[12], in job [0-9]+'
	assert_contains "$output" 'shell of alice on login'
	assert_contains "$output" 'image: debian'
	eventually assert_prints '' as_alice squeue --noheader
}

@test "without Pyxis, the demo uses Charliecloud, and says so" {
	set_plugstack "required $DEVSSH_PLUGIN"
	rm -f /home/alice/demo.out
	CONTAINER_RUNTIME=own run -0 tests/cluster/tour
	assert_matches "$output" 'Containers: Charliecloud [0-9]'
	assert_contains "$output" $'cat /etc/devssh-image\ndebian'
}

@test "the demo refuses an unknown option, and a user who is not root" {
	run -2 tests/demo --kepe
	assert_contains "$output" 'usage: tests/demo [--keep]'
	run -2 as_alice bash -c "$(<tests/demo)"
	assert_contains "$output" sudo
}
