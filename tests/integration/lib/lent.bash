# shellcheck shell=bash disable=SC2034,SC2154 # the tests use `new`, and set `job`
# Sessions that borrow the host's Slurm commands.

# share_container [SBATCH_OPTION...], from `setup_file`: a Debian job, which `setup` puts in `job`.
share_container() {
	set_up_laptop
	start_job --container-image="$DEBIAN" "$@"
	keep_job "$job"
	export SHARED_JOB=$job
}

setup() {
	job=${SHARED_JOB-}
}

# submit_inside COMMAND: it calls `sbatch --parsable` in a session. Sets `new`, once that job is done.
submit_inside() {
	new=$(ssh_job "$job" "$1") && eventually job_is "$new" COMPLETED
}

# open_session: one that lasts until the test ends. Sets `socket`.
open_session() {
	# shellcheck disable=SC2016 # the session expands it
	background session ssh_job -tt "$job" 'echo "$DEVSSH_LEND is open"; sleep 3600'
	eventually has_printed session 'is open'
	read -r socket _ <"$BATS_TEST_TMPDIR/session.out"
}

# borrow_by_hand USER PROGRAM [ARGUMENT...]: on the job's node, through `socket`.
borrow_by_hand() {
	on "$(job_node "$job")" "$1" python3 "$PROGRAMS/host_command.py" "$socket" "${@:2}"
}
