# shellcheck shell=bash disable=SC2034,SC2154 # the tests use ROOTFS; `in_kinds` and `run` set variables
# Jobs whose script starts a container runtime, and what must hold in a session in each.
# A file sets KINDS to the runtime's command lines, less the payload, after loading this.

load ../lib/kinds

ROOTFS=${DEBIAN%.sqsh}

# A kind named inner-* runs under srun, and one named direct-* under `srun --devssh`. The script
# outlives the container, so that a session's end is not just that of the job.
submit_kind() {
	local options=(--devssh) launcher=

	case $1 in
	inner-*) launcher=srun ;;
	direct-*) launcher='srun --devssh' options=() ;;
	esac
	submit "${options[@]}" --job-name="$1" \
		--wrap "$launcher ${KINDS[$1]} sleep 3600; exec tail -f /dev/null"
}

# For `setup_file`.
start_runtimes() {
	local kind job

	set_up_laptop
	laptop sh -c 'head -c 100K /dev/urandom >noise'
	for kind in "${!KINDS[@]}"; do
		job=$(submit_kind "$kind")
		keep_job "$job"
		echo "$job" >"$BATS_FILE_TMPDIR/$kind.job"
	done
	for kind in "${!KINDS[@]}"; do
		job=$(<"$BATS_FILE_TMPDIR/$kind.job")
		eventually job_is_ready "$job" && eventually task_pid "$job" ||
			fail "$kind: $(job_output "$job")" || return
	done
}

# A FUSE root shows its files only within the container's user namespace.
beside_payload() {
	as_alice nsenter --target="$task" --user --preserve-credentials "$@"
}

runs_as_the_payload() {
	local expected=(debian) name

	expected+=("$(awk '$2 == 2001 { print $1 }' "/proc/$task/uid_map")")
	for name in mnt pid user; do
		expected+=("$(readlink "/proc/$task/ns/$name")")
	done
	expected+=("from-payload $(task_variable HOME)")
	run -0 ssh_job "$job" 'cat /etc/devssh-image; id -u; readlink /proc/self/ns/{mnt,pid,user}
		echo "$PAYLOAD_VARIABLE $HOME"; echo "$PATH"'
	assert_contains "$output" "$(printf '%s\n' "${expected[@]}" "$(task_variable PATH)")"
}

has_a_terminal() {
	run -7 ssh_job -tt "$job" <<<'test -t 0 && echo "terminal $(tty)"; exit 7'
	assert_matches "$output" 'terminal /dev/'
	assert_matches "$output" "devssh: job $job, step [a-z0-9]+, in its container on node"
}

copies_by_sftp() {
	laptop sftp -b - "$job.lab" <<<"put noise /tmp/sftp-$job"
	beside_payload cmp - "/proc/$task/root/tmp/sftp-$job" <"$LAPTOP_HOME/noise"
	laptop sftp -b - "$job.lab" <<<"get /etc/devssh-image image-$job"
	assert_prints debian cat "$LAPTOP_HOME/image-$job"
}

forwards_a_socket() {
	background "server-$job" beside_payload \
		socat "UNIX-LISTEN:/proc/$task/root/tmp/inside-$job,fork" SYSTEM:"echo job $job"
	background "forward-$job" ssh_job -N "-L$((7100 + job)):/tmp/inside-$job" "$job"
	eventually assert_prints "job $job" laptop socat -u "TCP:127.0.0.1:$((7100 + job))" -
}

borrows_rsync_and_squeue() {
	laptop rsync noise "$job.lab:/tmp/rsync-$job"
	beside_payload cmp - "/proc/$task/root/tmp/rsync-$job" <"$LAPTOP_HOME/noise"
	assert_prints "$kind" ssh_job "$job" "squeue --noheader --jobs=$job --format=%j"
}

# check_finds REGEX...: in the report on `job`.
check_finds() {
	local finding

	run -0 as_alice devssh-resolve --check "$job"
	for finding in 'ok +sessions land in [^,]*, step [a-z0-9]+, in its container' \
		'ok +glibc is' 'ok +bash is' "$@"; do
		assert_matches "$output" "$finding"
	done
}

ends_with_a_message() {
	background "$kind" ssh_job "$job" 'echo landed; exec tail -f /dev/null'
	eventually has_printed "$kind" landed
	# As process 1, it would take no other signal.
	kill -KILL "$task"
	finish "$kind"
	((status != 0)) || fail "the session ended as if its command had succeeded"
	assert_matches "$stderr" 'devssh(-resolve)?: .*(ended|stopped)'
}

lands_there_at_once() {
	job=$(submit_kind "$kind")
	eventually job_is_ready "$job"
	assert_prints 'debian from-payload' \
		ssh_job "$job" 'echo "$(cat /etc/devssh-image) $PAYLOAD_VARIABLE"'
}
