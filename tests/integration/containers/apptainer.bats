#!/usr/bin/env bats
# Sessions in containers of the real Apptainer, which runs here without setuid.

load ../helpers
load ../lib/conda
load ../lib/runtimes

SIF=/home/alice/debian.sif
APPTAINER="env PATH=$CONDA_ENVIRONMENT/bin:\$PATH apptainer"
# --containall would drop the job's id, by which the tests find the payload.
EXEC="$APPTAINER exec --env PAYLOAD_VARIABLE=from-payload,SLURM_JOB_ID=\$SLURM_JOB_ID"
# shellcheck disable=SC2034 # lib/runtimes uses it
KINDS=(
	[plain]="$EXEC $ROOTFS"
	[containall]="$EXEC --containall $ROOTFS"
	[fakeroot]="$EXEC --fakeroot $ROOTFS"
	[sif]="$EXEC $SIF"
	[writable-tmpfs]="$EXEC --writable-tmpfs $SIF"
	[compat]="$EXEC --compat $SIF"
	[underlay]="$EXEC --underlay $ROOTFS"
	[inner-containall]="$EXEC --containall $ROOTFS"
	[direct-plain]="$EXEC $ROOTFS"
)

sif_architecture() {
	case $(uname -m) in
	aarch64) echo 4 ;;
	ppc64le) echo 6 ;;
	*) echo 2 ;;
	esac
}

setup_file() {
	needs_conda
	# From the packed image, which is far quicker than `apptainer build`.
	as_alice sh -c "$APPTAINER sif new $SIF && $APPTAINER sif add --datatype 4 --parttype 2 \
		--partfs 1 --partarch $(sif_architecture) --groupid 1 $SIF $DEBIAN"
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
	in_kinds lands_there_at_once containall sif direct-plain
}

@test "--check judges the container, and not the host" {
	keeps_home() {
		check_finds "ok +the home, [^ ]+ is writable and outlives the job"
	}
	loses_home() {
		check_finds "warn +the home, /home/alice, ends with the job"
	}
	in_kinds keeps_home plain fakeroot sif direct-plain
	in_kinds loses_home containall inner-containall
}

@test "an instance with no program is entered" {
	as_alice sh -c "$APPTAINER --quiet build --sandbox sandbox $ROOTFS"
	start_job --wrap "$APPTAINER instance start sandbox quiet && echo started; exec tail -f /dev/null"
	eventually job_has_printed "$job" started
	assert_prints debian ssh_job "$job" cat /etc/devssh-image
}

# Last, as it ends the shared containers.
@test "a session ends with a message when the payload does" {
	in_every_kind ends_with_a_message
}
