#!/usr/bin/env bats
# devssh is removed, or replaced by a release with other packets, under a running job.

load ../helpers
load ../lib/faults

PARTS=(devsshd libdevssh-enter.so lend/devssh-lend)

setup_file() {
	set_up_laptop
	mkdir "$BATS_FILE_TMPDIR/newer"
	cd "$BATS_FILE_TMPDIR/newer" || return
	tar --create --directory=/srv/source --exclude=./build --exclude=./.git . | tar --extract
	sed -i 's/^#define PACKET_VERSION .*/& + 1000/' common/util/local.c
	not cmp --quiet common/util/local.c /srv/source/common/util/local.c
	./configure --quiet --disable-dependency-tracking --prefix="${DEVSSH_LIBEXEC%/*/*}" CFLAGS=-O0
	make --silent --jobs=2 "${PARTS[@]##*/}" devssh-node
}

# By rename, as a package does.
upgrade() {
	local part

	for part in "${PARTS[@]}"; do
		preserve "$DEVSSH_LIBEXEC/$part"
		install "$BATS_FILE_TMPDIR/newer/${part##*/}" "$DEVSSH_LIBEXEC/$part.new"
		mv "$DEVSSH_LIBEXEC/$part"{.new,}
	done
}

@test "old sessions, new logins and new jobs work after an upgrade" {
	start_served --container-image="$BUSYBOX"
	open_session
	upgrade
	session_answers
	assert_prints busybox ssh_job "$job" cat /etc/devssh-image
	assert_prints busybox ssh_plain "$job" cat /etc/devssh-image

	start_served --container-image="$DEBIAN"
	assert_prints debian ssh_job "$job" cat /etc/devssh-image
	assert_prints "$job" ssh_job "$job" squeue --noheader --format=%A --jobs="$job"
}

@test "a lent program that no longer suits the job's server says why" {
	start_served --container-image="$DEBIAN"
	upgrade
	run ! ssh_job "$job" squeue
	assert_matches "$output" 'devssh: .*upgraded'
}

@test "a server whose sessions' step is of a newer release runs its sessions itself, and says why" {
	start_served --container-image="$BUSYBOX"
	PARTS+=(devssh-node)
	upgrade
	assert_prints busybox ssh_job "$job" cat /etc/devssh-image
	server_has_logged 'devssh was upgraded under the job'
}

@test "with devsshd removed, the running server goes on" {
	start_served --container-image="$BUSYBOX"
	preserve "$DEVSSH_LIBEXEC/devsshd"
	rm "$DEVSSH_LIBEXEC/devsshd"
	assert_prints busybox ssh_job "$job" cat /etc/devssh-image
}

@test "with the library removed, sessions last and a new login is told why not" {
	start_served --container-image="$BUSYBOX"
	open_session
	preserve "$DEVSSH_LIBEXEC/libdevssh-enter.so"
	rm "$DEVSSH_LIBEXEC/libdevssh-enter.so"
	run -255 ssh_job "$job" true
	assert_contains "$output" 'libdevssh-enter.so is missing'
	session_answers
}
