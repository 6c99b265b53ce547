# shellcheck shell=bash disable=SC2034 # the tests use `job`
# Submitting jobs, and reading what Slurm says of them.

# submit [SBATCH_OPTION...]: prints the id of a new job of alice's, or of $OWNER's. It sleeps,
# unless --wrap gives it something else to do.
submit() {
	on login "${OWNER:-alice}" sbatch --parsable --wrap 'exec sleep 3600' "$@"
}

# start_job [SBATCH_OPTION...]: submits with --devssh, waits for the server, and sets `job`.
start_job() {
	job=$(submit --devssh "$@") && eventually job_is_ready "$job"
}

# job_field JOB FORMAT: one of squeue's % fields, of an ended job too.
job_field() {
	on login root squeue --noheader --states=all --jobs="$1" --format="$2"
}

# job_is JOB STATE, as in: eventually job_is "$job" RUNNING
job_is() {
	assert_prints "$2" job_field "$1" %T
}

job_comment() {
	local comment

	comment=$(job_field "$1" %k) || return
	[[ $comment == '(null)' ]] || printf '%s\n' "$comment"
}

# job_is_ready JOB: whether its comment names a server whose task has begun.
job_is_ready() {
	local id comment

	read -rd '' id comment < <(job_field "$1" '%A %k') || true
	[[ $comment == *devssh=*,job=$id,* && $comment != *state=starting* ]] ||
		fail "job $1 is $(job_field "$1" %T), and its comment is: $comment"
}

# job_endpoint JOB: NODE:PORT, from the comment.
job_endpoint() {
	[[ $(job_comment "$1") =~ .*devssh=([^,]+), ]] && echo "${BASH_REMATCH[1]}"
}

job_node() {
	job_endpoint "$1" | cut -d: -f1
}

job_port() {
	job_endpoint "$1" | cut -d: -f2
}

job_output() {
	cat /home/*/"slurm-$1.out"
}

# job_has_printed JOB TEXT
job_has_printed() {
	assert_contains "$(job_output "$1")" "$2"
}

# port_is_open NODE PORT, without connecting to it.
port_is_open() {
	[[ -n $(on "$1" root ss --no-header --listening --tcp "sport = :$2") ]]
}

# processes_of USER: one line each, from every host of the cluster.
processes_of() {
	ps --user "$1" --format stat=,pid=,args= | sed '/^Z/d' || true
}

# task_pid JOB: the oldest `sleep` of that job.
task_pid() {
	local pid

	for pid in $(pgrep --exact sleep); do
		if grep -qsxz "SLURM_JOB_ID=$1" "/proc/$pid/environ"; then
			echo "$pid"
			return
		fi
	done
	fail "job $1 has no sleeping task"
}

# keep_job JOB: in `setup_file`, spares it from the clean-up, so that the file's tests can share it.
keep_job() {
	echo "$1" >>"$BATS_FILE_TMPDIR/kept"
}

jobs_to_cancel() {
	touch "$BATS_FILE_TMPDIR/kept"
	on login root squeue --all --noheader --format=%F | { grep -vxFf "$BATS_FILE_TMPDIR/kept" || true; }
}

cancel_all_jobs() {
	local -a ids

	mapfile -t ids < <(jobs_to_cancel)
	((${#ids[@]} > 0)) || return 0
	on login root scancel --quiet "${ids[@]}" || true
	eventually assert_prints '' jobs_to_cancel
}

# goes_on_without_server TEXT [SBATCH_OPTION...]: a new --devssh job says why it has no server, in
# a line that holds TEXT, and runs all the same. Sets `job`.
goes_on_without_server() {
	job=$(submit --devssh "${@:2}")
	eventually job_has_printed "$job" "$1"
	assert_contains "$(job_output "$job" | grep '^devssh: ')" "$1"
	eventually task_pid "$job"
	eventually assert_prints '' job_comment "$job"
	assert_lacks "$(job_output "$job")" 'is ready'
}

# signal_all SIGNAL: the pids on stdin, at once. The end of one may end another before its turn.
signal_all() {
	local pids

	mapfile -t pids
	((${#pids[@]} > 0)) || fail "there is no process for SIG$1" || return
	kill "-$1" "${pids[@]}" || true
}
