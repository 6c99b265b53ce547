#!/usr/bin/env bats
# A session has the environment of the program that the script is running.
# shellcheck disable=SC2016 # the jobs expand these

load ../helpers

GATE=/home/alice/gate

setup_file() {
	set_up_laptop
}

setup() {
	as_alice mkfifo "$GATE"
	after_test rm -f "$GATE"
}

# start_script TEXT [SBATCH_OPTION...]: at each `pass NAME` in it, the script waits for the test.
start_script() {
	start_job "${@:2}" --wrap "pass() { echo \"at \$1\"; read -r _ <$GATE; }; $1"
}

reaches() {
	eventually job_has_printed "$job" "at $1"
}

release() {
	echo >"$GATE"
}

stage() {
	ssh_job "$@" "$job" 'echo "${STAGE-none}"'
}

@test "what a script exports is there, whatever the script's shape" {
	local shape

	for shape in 'sleep 3600; true' 'exec sleep 3600' 'sleep 3600 | cat' 'sleep 3600 & wait' \
		'srun sleep 3600' "unset STAGE; timeout 1h bash -c 'export STAGE=active; sleep 3600; true'" \
		"perl -e '\$0 = \"title\"; system \"sleep\", 3600'"; do
		start_script "pass start; export STAGE=active; $shape"
		reaches start
		assert_prints none stage
		release
		eventually pgrep --uid alice --exact sleep
		assert_prints active stage
		cancel_all_jobs
	done
}

@test "a program that runs itself anew has its new environment" {
	job=$(submit --wrap "srun --devssh perl -e '
		open GATE, q($GATE); <GATE>; \$ENV{STAGE} = q(again);
		exec qw(perl -e), q(syswrite STDOUT, qq(at again\\n); sleep 3600)'")
	eventually job_is_ready "$job"
	assert_prints none stage
	release
	reaches again
	assert_prints again stage
}

# stage_is EXPECTED COMMAND: in a script that runs COMMAND, which comes to a `sleep`.
stage_is() {
	start_job --wrap "export STAGE=parent; $2; true"
	eventually task_pid "$job"
	eventually assert_prints "$1" stage
	cancel_all_jobs
}

@test "a wrapper of any name leads to its program" {
	install /bin/dash /srv/unheard-of
	stage_is child "/srv/unheard-of -c 'STAGE=child sleep 3600; true'"
	stage_is child "python3 $PROGRAMS/parent.py waits"
	stage_is child "python3 $PROGRAMS/parent.py activates | cat"
}

@test "so does an srun on the host, but the variables of Slurm stay the script's" {
	start_job --ntasks=2 --nodes=1 --wrap "srun sh -c 'export STAGE=inner; sleep 3600; true'"
	eventually task_pid "$job"
	eventually assert_prints inner stage
	# Slurm 26.05 gives a batch script the step id -5.
	assert_matches "$(ssh_job "$job" 'echo "${SLURM_STEPID-none} $SLURM_NTASKS"')" '^(none|-5) 2$'
}

@test "a monitor that starts after a program at work does not take its place" {
	stage_is child "STAGE=child PATH=/venv/bin:\$PATH perl -e '1 until times > 1.5; exec qw(sleep 3600)' &
		tail -f /dev/null & wait"
}

@test "a program's helpers are not taken for it" {
	for how in has-helper has-loader waits-for-bare-helper; do
		stage_is parent "python3 $PROGRAMS/parent.py $how"
	done
}

@test "a function that was exported to a script of dash's is there" {
	local script

	for script in 'sleep 3600; true' 'exec sleep 3600'; do
		job=$(as_alice bash -c 'module() { echo "module $1"; }; export -f module
			sbatch --parsable --devssh --wrap "$1"' - "$script")
		eventually job_is_ready "$job"
		eventually task_pid "$job"
		assert_prints 'module list' ssh_job "$job" module list
	done
}

@test "so it is in an inner step's container, and beside a rank" {
	start_job --wrap "srun --container-image=$DEBIAN bash -c 'export STAGE=inner; sleep 3600; true'"
	eventually task_pid "$job"
	assert_prints inner stage
	assert_prints '0: inner' as_alice devssh exec --all "$job" -- printenv STAGE
}

@test "between commands it is the last one seen, also on a connection that is older" {
	local shared=(-oControlPath=/tmp/shared)

	as_alice mkfifo "$GATE.cat"
	after_test rm "$GATE.cat"
	start_script "pass start; STAGE=first cat $GATE.cat; pass between; STAGE=second sleep 3600"
	reaches start
	background master ssh_job "${shared[@]}" -MN "$job"
	eventually ssh_job "${shared[@]}" -Ocheck "$job"
	release
	eventually pgrep --uid alice --exact cat
	assert_prints first stage "${shared[@]}"
	echo >"$GATE.cat"
	reaches between
	assert_prints first stage
	assert_contains "$(ssh_job -tt "$job" <<<exit)" 'devssh: this shell has the environment of cat, as it was last seen'
	release
	eventually task_pid "$job"
	assert_prints second stage "${shared[@]}"
	assert_contains "$(ssh_job -tt "$job" <<<exit)" $'devssh: this shell has the environment of sleep\r'
}

@test "a held script has the environment of the program that crashed" {
	job=$(submit --devssh-hold=1h --wrap 'export STAGE=crashed; sleep 2; exit 3')
	eventually job_has_printed "$job" 'holding job'
	assert_prints crashed stage
}

@test "a TMPDIR that the container lacks is left out" {
	preserve /srv/scratch
	install -d -o alice /srv/scratch
	start_job --container-image="$DEBIAN" --export=ALL,TMPDIR=/srv/scratch
	ssh_job "$job" mktemp
}

@test "quotes in the image's /etc/environment are no part of a value" {
	printf '%s\n' 'DOUBLE="a b"' "SINGLE='c'" 'ODD="d' >/home/alice/environment
	start_job --wrap "srun --container-image=$DEBIAN --container-mounts=/home/alice/environment:/etc/environment \
		perl -e '\$| = 1; \$0 = q(x) x 100000; print qq(at title\n); sleep 3600'"
	reaches title
	assert_prints 'a b|c|"d' ssh_job "$job" 'echo "$DOUBLE|$SINGLE|$ODD"'
}

@test "a script on the host is told what is ready" {
	start_job --wrap 'sleep 3600; srun true'
	eventually job_has_printed "$job" 'so far that is the batch script, on the host'
}
