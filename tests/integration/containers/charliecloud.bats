#!/usr/bin/env bats
# Sessions in containers of the real Charliecloud.

load ../helpers
load ../lib/runtimes

CH_RUN="ch-run --private-tmp --set-env=PAYLOAD_VARIABLE=from-payload --set-env=HOME=/home/alice"
# shellcheck disable=SC2034 # lib/runtimes uses it
KINDS=(
	[plain]="$CH_RUN $ROOTFS --"
	[root]="$CH_RUN --uid=0 --gid=0 $ROOTFS --"
	[inner-plain]="$CH_RUN $ROOTFS --"
	[direct-plain]="$CH_RUN $ROOTFS --"
)

setup_file() {
	start_runtimes
}

@test "a command has the payload's namespaces, user and environment" {
	in_every_kind runs_as_the_payload
}

@test "a shell has a terminal, and says where it landed" {
	in_every_kind has_a_terminal
}

@test "sftp sees the container's files" {
	in_every_kind copies_by_sftp
}

@test "a forward reaches a socket in the container" {
	in_every_kind forwards_a_socket
}

@test "rsync and squeue are lent" {
	in_every_kind borrows_rsync_and_squeue
}

@test "a connection right after the ready line waits for the container" {
	in_kinds lands_there_at_once plain inner-plain direct-plain
}

@test "--check judges the container, and not the host" {
	has_no_home() {
		check_finds "warn +the home, /home/alice, does not exist"
	}
	in_every_kind has_no_home
}

# Last, as it ends the shared containers.
@test "a session ends with a message when the payload does" {
	in_every_kind ends_with_a_message
}
