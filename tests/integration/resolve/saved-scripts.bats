#!/usr/bin/env bats
# A script in ~/.config/devssh/jobs is a host. Each test has names of its own, as Slurm remembers ended jobs.
# shellcheck disable=SC2154,SC2016 # `run` sets its own variables; some text is for other shells

load ../helpers
load ../lib/resolve

SCRIPTS=/home/alice/.config/devssh/jobs

setup_file() {
	set_up_laptop
}

setup() {
	as_alice mkdir -p "$SCRIPTS"
	after_test rm -rf "$SCRIPTS"
}

# save NAME [LINE...]: a script that runs the lines, and then sleeps.
save() {
	printf '%s\n' '#!/bin/sh' "${@:2}" 'exec sleep 3600' >"$SCRIPTS/$1.sbatch"
}

# jobs_named NAME: the ids of all that were submitted.
jobs_named() {
	as_alice squeue --me --states=all --noheader --name="$1" --format=%i --sort=i
}

submissions() {
	requests REQUEST_SUBMIT_BATCH_JOB
}

has_no_resolver() {
	assert_lacks "$(processes_of alice)" "devssh-resolve --connect"
}

# greeting_of NAME: it gives the job's idle time.
greeting_of() {
	ssh_job -tt "$1" <<<exit
}

@test "connections at once submit one job, show the queue, and land in its container" {
	save Box '#SBATCH --hold' "srun --container-image=$DEBIAN sleep 3600"
	for i in 1 2 3 4; do
		background "ssh$i" ssh_job box 'echo $SLURM_JOB_ID $SLURM_JOB_NAME $(cat /etc/devssh-image)'
	done
	for i in 1 2 3 4; do
		eventually has_printed "ssh$i" 'is queued (JobHeldUser)'
	done
	job=$(jobs_named Box)
	as_alice scontrol release "$job"
	said=''
	for i in 1 2 3 4; do
		finish "ssh$i"
		assert_status 0
		assert_output "$job Box debian"
		said+=$stderr$'\n'
	done
	assert_prints 1 grep -c "submitted job $job" <<<"$said"
	assert_contains "$said" 'Box stops once it has been idle for 30m'
	assert_contains "$(greeting_of box)" 30m
	assert_prints "$job" jobs_named Box
}

@test "a connection that gives up leaves the job queued, and no process behind" {
	save patient '#SBATCH --hold'
	background first laptop sh -c 'echo $$ >ssh.pid && exec ssh patient.lab true'
	after_test rm "$LAPTOP_HOME/ssh.pid"
	eventually has_printed first 'is queued'
	laptop sh -c 'kill -KILL "$(cat ssh.pid)"'
	eventually has_no_resolver
	finish first
	job=$(jobs_named patient)
	job_is "$job" PENDING
	as_alice scontrol release "$job"
	run -0 --separate-stderr ssh_job patient 'echo $SLURM_JOB_ID'
	assert_output "$job"
}

@test "a refusal by Slurm gives its reason each time, and the mended script starts at once" {
	save refused '#SBATCH --partition=nowhere'
	for _ in 1 2; do
		run -255 ssh_job refused true
		assert_contains "$output" "cannot submit $SCRIPTS/refused.sbatch"
		assert_contains "$output" 'invalid partition specified: nowhere'
	done
	save refused
	run -0 ssh_job refused true
}

@test "a job that fails before it is entered gives the reason and its output" {
	save no-image '#SBATCH --output=%x.%4j.log' 'srun --container-image=/srv/absent.sqsh true || exit 7'
	run -3 as_alice sh -c 'cd /tmp && devssh exec no-image -- true'
	printf -v log /home/alice/no-image.%04d.log "$(jobs_named no-image)"
	assert_contains "$output" "has ended (FAILED): its task exited with status 7, and its output is in $log"
	grep -q absent.sqsh "$log"

	# This job ends at about the time at which its server answers.
	save at-once 'exit 4'
	run -255 ssh_job at-once sleep 3600
	assert_contains "$output" "status 4, and its output is in /home/alice/slurm-$(jobs_named at-once).out"
}

is_connected_to() {
	[[ -n $(on login root ss --no-header --tcp state established "dport = :$1") ]]
}

@test "a job that ends while its server is being asked gets the same status" {
	save late
	run -0 as_alice devssh exec late -- true
	job=$(jobs_named late)
	pgrep --uid alice --exact devsshd | signal_all STOP
	background late as_alice devssh exec late -- true
	eventually is_connected_to "$(job_port "$job")"
	as_alice scancel --signal=KILL "$job"
	finish late
	assert_contains "$stderr" "job $job has ended"
	assert_equal "$status" 3
}

# reconnects NAME: one more attempt of an editor's, which is told that the job stays ended.
reconnects() {
	run -255 ssh_job "$1" true
	assert_contains "$output" "reconnecting does not start it again: make no attempt for 60 s, or run devssh shell $1"
}

has_recent_attempt() {
	[[ -n $(find /home/alice/.config/devssh -name 'attempt-*' -mmin -1) ]]
}

# An editor's pause, less the wait: the last attempt becomes an earlier one.
pause_for() {
	touch --date="$1 seconds ago" /home/alice/.config/devssh/attempt-*
}

@test "a job stays ended under a reconnect loop, until the attempts pause or devssh shell starts it" {
	save cancelled
	save failing "srun --container-image=/srv/absent.sqsh true" 'exit 3'
	background editor ssh_job cancelled 'echo entered; sleep 3600'
	eventually has_printed editor entered
	run -255 ssh_job failing true
	failed=$(jobs_named failing)
	assert_contains "$output" "status 3, and its output is in /home/alice/slurm-$failed.out"

	job=$(jobs_named cancelled)
	pause_for 3600
	as_alice scancel "$job"
	finish editor
	# A connection's end counts as an attempt, as the controller may forget an ended job at once.
	eventually has_recent_attempt
	ended=$SECONDS before=$(submissions)
	# As if that connection had been killed before it could note its end.
	pause_for 3600
	reconnects failing
	assert_contains "$output" "its output is in /home/alice/slurm-$failed.out"
	reconnects cancelled
	assert_contains "$output" "job $job has ended ("
	# The loop outlasts the minute for which the jobs' ends alone hold them back.
	while ((SECONDS < ended + 61)); do
		sleep 3
		reconnects cancelled
		reconnects failing
	done
	assert_prints "$before" submissions

	run -0 --separate-stderr as_alice devssh shell cancelled <<<'echo "in $SLURM_JOB_ID"'
	assert_contains "$output" "in $((failed + 1))"
	assert_prints $((failed + 1)) ssh_job cancelled 'echo $SLURM_JOB_ID'
	pause_for 45
	reconnects failing
	pause_for 61
	save failing
	run -0 ssh_job failing true
	assert_contains "$output" "submitted job $((failed + 2))"
}

@test "the script's own idle time holds, and ends the job" {
	save brief '#SBATCH --devssh-idle=5s'
	run -0 as_alice devssh exec brief -- true
	assert_contains "$output" 'brief stops once it has been idle for 5s'
	eventually job_is "$(jobs_named brief)" CANCELLED

	save lasting '#SBATCH --devssh-idle=never'
	run -0 as_alice devssh exec lasting -- true
	assert_contains "$output" 'only its time limit stops lasting'
	assert_lacks "$(greeting_of lasting)" 30m
}

@test "no idle stop is promised to a job that the plugin's order leaves with no server" {
	set_plugstack "required $CONTAINER_PLUGIN" "required $DEVSSH_PLUGIN"
	save inside '#SBATCH --hold' "#SBATCH --container-image=$BUSYBOX"
	run -4 as_alice devssh exec --wait=1s inside -- true
	assert_contains "$output" 'only its time limit stops inside'
	assert_lacks "$output" 'has been idle'

	save beside '#SBATCH --hold' "srun --container-image=$BUSYBOX sleep 3600"
	run -4 as_alice devssh exec --wait=1s beside -- true
	assert_contains "$output" 'beside stops once it has been idle'
}

@test "outside partitions=, the refusal comes before the queue, and no idle stop is promised" {
	set_settings partitions=dev
	save left-out '#SBATCH --hold'
	run -1 as_alice devssh exec --wait=5s left-out -- true
	assert_contains "$output" 'is in the partition main, and this site sets partitions=dev'
	assert_contains "$output" "scancel $(jobs_named left-out)"
	assert_lacks "$output" 'has been idle'
}

@test "a site that forbids devssh gets no job that nobody could enter" {
	set_plugstack "required $CONTAINER_PLUGIN"
	preserve /etc/slurm/devssh.deny
	touch /etc/slurm/devssh.deny
	save denied
	run -1 as_alice devssh exec denied -- true
	assert_contains "$output" 'this site does not allow devssh'
	assert_prints '' jobs_named denied
}

@test "a script runs the same, whatever its line ends and encoding" {
	save plain '#SBATCH --devssh-idle=2h' 'export WORD=whole' 'sleep 3600'
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$SCRIPTS/plain.sbatch"; } >"$SCRIPTS/notepad.sbatch"
	sed 's/$/\r/' "$SCRIPTS/plain.sbatch" | iconv -t UTF-16 >"$SCRIPTS/redirected.sbatch"
	tr '\n' '\r' <"$SCRIPTS/plain.sbatch" >"$SCRIPTS/old-mac.sbatch"
	for name in notepad redirected old-mac; do
		run -0 as_alice devssh exec "$name" -- true
		assert_contains "$output" 'idle for 2h'
		as_alice scontrol write batch_script "$(jobs_named "$name")" - | cmp - "$SCRIPTS/plain.sbatch"
		cancel_all_jobs
	done
}

@test "places may follow the name, and another job's name comes first" {
	save placed "srun --container-image=$DEBIAN sleep 3600"
	start_job -J placed.batch
	assert_prints "$job" ssh_job placed.batch 'echo $SLURM_JOB_ID'
	run -255 ssh_job placed.hots true
	assert_prints '' jobs_named placed
	run -0 --separate-stderr as_alice devssh exec placed.host.lab -- sh -c 'echo $SLURM_JOB_NAME; ls /etc/devssh-image || true'
	assert_output placed
}

@test "a heterogeneous script's name leads to the part that runs it, each time" {
	save parts '#SBATCH --nodelist=node2' '#SBATCH hetjob' '#SBATCH --nodelist=node1'
	for name in parts parts parts.batch; do
		run -0 --separate-stderr ssh_job "$name" hostname
		assert_output node2
	done
}

@test "a rank or step that a running job lacks is waited for only under --wait" {
	save uneven '#SBATCH --nodes=2' "srun --wait=0 sh -c 'test \$SLURM_PROCID = 1 || exec sleep 3600'"
	run -0 as_alice devssh exec uneven.rank0 -- true
	eventually not as_alice timeout 20 devssh exec uneven.rank1 -- true
	run -3 as_alice timeout 20 devssh exec uneven.rank9 -- true
	assert_contains "$output" 'has no rank 9'
	run -1 as_alice devssh exec --all uneven -- true
	assert_contains "$output" 'rank 1 of 2 is missing'
	assert_lacks "$output" 'not all the ranks'
	run -4 as_alice devssh exec --wait=1s uneven.rank9 -- true
	run -3 as_alice timeout 20 devssh exec uneven.step700 -- true
	assert_contains "$output" 'step 700 of job'
	run -4 as_alice devssh exec --wait=1s uneven.step700 -- true
}

@test "a place that --all cannot take starts no job" {
	save unwanted
	for name in unwanted.host unwanted.rank0 '--host unwanted'; do
		# shellcheck disable=SC2086 # it may have two words
		run -2 as_alice devssh exec --all $name -- true
		assert_contains "$output" '--all runs beside every rank'
	done
	assert_prints '' jobs_named unwanted
}

@test "nothing else submits, and a name stays text within the folder" {
	local odd='-a b;$(touch ran)'

	save quiet && save "$odd" && save .hidden && save 99999 && save ../outside
	after_test rm "${SCRIPTS%/*}/outside.sbatch"
	before=$(submissions)
	for command in 'devssh ps' 'devssh log' 'devssh check' devssh-resolve 'devssh-resolve --nc --wait'; do
		# shellcheck disable=SC2086 # it has several words
		run -3 as_alice $command quiet
	done
	for name in ../outside ../jobs/quiet "$SCRIPTS/quiet" .hidden 99999 quie 'q*'; do
		run -3 as_alice devssh shell "$name"
	done
	assert_prints "$before" submissions
	run -0 --separate-stderr as_alice devssh shell -- "$odd" <<<'echo "<$SLURM_JOB_NAME>"'
	assert_contains "$output" "<$odd>"
	not test -e /home/alice/ran
}

@test "list shows each script once, and completion offers it" {
	save idle && save busy && touch "$SCRIPTS/notes.txt"
	job=$(submit --hold -J busy)
	assert_prints $'busy\nidle' as_alice devssh list --names
	assert_prints "$job busy PENDING JobHeldUser - -"$'\n- idle NOT_SUBMITTED - - -' \
		as_alice sh -c 'devssh list | tail -n +2 | tr -s " "'
	assert_contains "$(as_alice devssh list --json)" \
		'{"id": null, "name": "idle", "state": "NOT_SUBMITTED", "reason": null, "nodes": null, "endpoint": null}'
	assert_prints idle as_alice bash -c 'source /srv/source/conf/devssh.bash-completion
		COMP_LINE="devssh shell id" COMP_POINT=15 COMP_CWORD=2 COMP_WORDS=(devssh shell id)
		_devssh devssh && echo "${COMPREPLY[@]}"'
}
