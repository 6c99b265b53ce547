#!/usr/bin/env bats
# A terminal is told how long it has, and why it ends.
# shellcheck disable=SC2016 # the jobs expand these

load ../helpers
load ../lib/keyboard
load ../lib/resolve

UNTIL_ENOUGH='until [ -e /home/alice/enough ]; do sleep 0.1; done'

setup_file() {
	set_up_laptop
}

setup() {
	after_test rm -f /home/alice/enough
}

open_terminal() {
	with_keyboard ssh_job -tt "$job"
	eventually has_printed terminal 'this shell has'
}

ends_in() {
	on login root scontrol update "JobId=$job" "EndTime=now+$1"
}

is_told() {
	finish terminal
	assert_contains "$output$stderr" "$1"
}

@test "an interactive login shows the time left, as it is now; a command does not" {
	start_job --time=150
	assert_contains "$(ssh_job -tt "$job" <<<exit)" 'devssh: 2 hours 30 minutes left'
	on login root scontrol update "JobId=$job" TimeLimit=20
	assert_contains "$(ssh_job -tt "$job" <<<exit)" 'devssh: 20 minutes left'
	assert_prints $'only\r' ssh_job -qtt "$job" echo only </dev/null
	start_job
	assert_lacks "$(ssh_job -tt "$job" <<<exit)" left
}

@test "terminals are warned at 10 minutes, and commands are not" {
	start_job --time=60
	background command ssh_job "$job" "echo begun; $UNTIL_ENOUGH"
	eventually has_printed command begun
	ends_in 606
	open_terminal
	eventually has_printed terminal "job $job reaches its time limit in 10 minutes"
	touch /home/alice/enough
	finish command
	assert_equal "$output$stderr" begun
}

@test "a limit that has moved moves the warning, at the cost of one request" {
	local before

	start_job --time=60
	ends_in 68
	open_terminal
	eventually not pgrep --exact devssh-announce
	before=$(requests REQUEST_JOB_INFO_SINGLE)
	ends_in 72
	eventually has_printed terminal 'reaches its time limit in 1 minute'
	assert_equal "$(grep -c 'reaches its' "$BATS_TEST_TMPDIR/terminal.out")" 1
	(($(date -d "$(job_field "$job" %e)" +%s) - $(date +%s) <= 63))
	# One for each of the two times, one for the tag after the login, and this test's own two.
	(($(requests REQUEST_JOB_INFO_SINGLE) - before <= 5))
}

@test "a cancelled job says so, by ssh and by devssh shell" {
	start_job --container-image="$DEBIAN"
	open_terminal
	background command as_alice devssh exec "$job" -- sh -c 'echo begun; exec sleep 3600'
	eventually has_printed command begun
	as_alice scancel "$job"
	is_told 'it was cancelled'
	finish command
	assert_contains "$stderr" 'it was cancelled'
}

@test "a task's own status is told, also that of the script's container" {
	start_job --wrap "srun --container-image=$BUSYBOX --container-mount-home sh -c 'echo begun; $UNTIL_ENOUGH; exit 3'"
	eventually job_has_printed "$job" begun
	open_terminal
	touch /home/alice/enough
	is_told 'its task exited with status 3'
}

@test "so is its running out of memory" {
	start_job --mem=100M --wrap "$UNTIL_ENOUGH; text=x; while :; do text=\$text\$text; done"
	background terminal ssh_job "$job" 'echo begun; exec sleep 3600'
	eventually has_printed terminal begun
	touch /home/alice/enough
	finish terminal
	assert_contains "$stderr" 'out of memory'
}

@test "a preempted job says so" {
	echo 'PartitionName=urgent Nodes=node1 PriorityTier=9 OverSubscribe=NO' >>/etc/slurm/slurm.conf
	sed -i 's/OverSubscribe=FORCE:256/OverSubscribe=NO/' /etc/slurm/slurm.conf
	set_slurm_conf PreemptType=preempt/partition_prio PreemptMode=CANCEL
	start_job --nodelist=node1 --exclusive
	open_terminal
	OWNER=bob submit --partition=urgent --exclusive
	is_told 'it was preempted'
}
