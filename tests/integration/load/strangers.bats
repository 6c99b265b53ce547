#!/usr/bin/env bats
# A thousand stalled connections of another user's cost a job little, and keep its owner from nothing.

load ../helpers
load ../lib/load

setup_file() {
	set_up_laptop
}

setup() {
	start_job --nodelist=node1 --container-image="$BUSYBOX"
}

# withstands OPENING SSHD_COUNT [STEPS]
withstands() {
	local before sockets cost

	# The first login starts the sessions' step, whose memory is not the strangers' doing.
	ssh_job "$job" true
	eventually assert_prints 0 sshd_count
	before=$(job_memory "$job" now)
	start_crowd 1000 "$1"
	eventually assert_prints "$2" sshd_count
	sockets=$(socket_memory)

	assert_prints busybox ssh_job "$job" cat /etc/devssh-image
	# The login came through the crowded port, and not through an attach step.
	eventually assert_prints 2 grep -c "login user=alice job=$job " /srv/log/syslog
	assert_prints "${3-$'devssh-session\nbatch'}" on login root squeue --noheader --steps --jobs="$job" --format=%j

	cost=$(($(job_memory "$job" peak) - before + sockets))
	figure "$1: $cost KiB at the peak, with the owner's login and $sockets KiB of socket buffers"
	assert_below "$cost" $((32 * 1024))
}

@test "1,000 silent connections cost under 32 MiB, and the owner gets in" {
	withstands silent 8
}

@test "so with 1,000 that stall after an SSH banner" {
	withstands banner 8
}

@test "so with 1,000 that stall within a large packet" {
	withstands packet 8
}

@test "so with 1,000 that stall within the hello" {
	withstands hello 0
}

@test "so with 1,000 that send a credential" {
	withstands credential 0
}

@test "so with 1,000 that send a credential while the node's munged hangs" {
	hang_service node1 munged
	# With no verdict, they may try a key like any stranger. No step can start without munged.
	withstands credential 8 batch
}
