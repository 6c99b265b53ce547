#!/usr/bin/env bats
# The server ends with its task, tells its sessions, and leaves nothing behind.

load ../helpers

UNTIL_ENOUGH='until [ -e /home/alice/enough ]; do sleep 0.1; done'

setup_file() {
	set_up_laptop
}

setup() {
	after_test rm -f /home/alice/enough
}

# open_session NAME [-OPTION...]
open_session() {
	background "$1" ssh_job "${@:2}" "$job" 'echo landed; sleep 3600'
	eventually has_printed "$1" landed
}

# The server's own line races with Slurm's SIGKILL. The resolver's is sure to come.
TOLD='devssh(-resolve)?: .*(ended|stopped)'

# was_told NAME: that session has ended, with a message.
was_told() {
	finish "$1"
	((status != 0)) || fail "the session ended as if its command had succeeded"
	assert_matches "$stderr" "$TOLD"
}

alices_files() {
	on node1 root find /tmp /var/tmp /dev/shm /run /home/alice -user alice \
		-not -path '/run/enroot/*' -not -path '/run/pyxis/*' \
		-not -name 'slurm-*.out' -not -name enough | sort
}

# leaves_nothing END_COMMAND...
leaves_nothing() {
	local port

	port=$(job_port "$job")
	port_is_open node1 "$port"
	open_session session
	"$@"
	finish session
	eventually not port_is_open node1 "$port"
	eventually assert_prints '' processes_of alice
	eventually assert_prints "$files_before" alices_files
}

@test "a task that ends leaves no process, port or file, and keeps its status" {
	files_before=$(alices_files)
	start_job --nodelist=node1 --wrap "$UNTIL_ENOUGH; exit 3"
	leaves_nothing touch /home/alice/enough
	eventually job_is "$job" FAILED
	assert_contains "$(as_alice scontrol show job "$job")" ExitCode=3:0
}

@test "a cancelled container job leaves no process, port or file" {
	files_before=$(alices_files)
	start_job --nodelist=node1 --container-image="$DEBIAN"
	leaves_nothing as_alice scancel "$job"
}

@test "srun returns when its task ends, though a session is open" {
	background srun as_alice srun --devssh -J brief sh -c "$UNTIL_ENOUGH"
	eventually has_printed srun 'is ready'
	job=brief open_session session
	touch /home/alice/enough
	finish srun
	assert_status 0
	was_told session
}

@test "a session is told when the task ends" {
	start_job --container-image="$DEBIAN" --container-mount-home --wrap "$UNTIL_ENOUGH"
	open_session session
	touch /home/alice/enough
	was_told session
}

@test "a session is told when the job is cancelled" {
	start_job --container-image="$BUSYBOX"
	open_session connect
	as_alice scancel "$job"
	was_told connect
}

@test "sessions by either route hear from the server itself when task 0 ends before the others" {
	job=$(submit --ntasks=2 --wrap "srun --devssh sh -c '[ \$SLURM_PROCID = 0 ] || sleep 3600; $UNTIL_ENOUGH'")
	eventually job_is_ready "$job"
	open_session connect
	background plain ssh_plain "$job" 'echo landed; sleep 3600'
	eventually has_printed plain landed
	touch /home/alice/enough
	for session in connect plain; do
		eventually has_printed "$session" "devssh: step 0 of job $job has ended"
	done
}

@test "a terminal is told when the job is cancelled" {
	start_job --container-image="$DEBIAN"
	open_session terminal -tt
	as_alice scancel "$job"
	finish terminal
	assert_matches "$output$stderr" "$TOLD"
}

@test "what a session leaves running lasts until the job ends" {
	start_job --container-image="$DEBIAN"
	pid=$(ssh_job "$job" 'nohup sleep 3600 >/dev/null 2>&1 & echo $!')
	eventually not pgrep --uid alice ^sshd
	ssh_job "$job" kill -0 "$pid"

	as_alice scancel "$job"
	eventually not kill -0 "$pid"
}

@test "one session's end, however rude, leaves the task and other sessions alone" {
	start_job
	open_session bystander
	run ssh_job "$job" 'kill -KILL $PPID 0'
	ssh_job "$job" true
	task_pid "$job"
	not test -e "$BATS_TEST_TMPDIR/bystander.status"
}

@test "a task that ends at once is not held up, and leaves nothing" {
	for _ in 1 2 3; do
		run -0 as_alice srun --devssh true
	done
	run ! as_alice srun --devssh /no/such/program
	run ! as_alice srun --devssh --container-image=/no/such/image.sqsh true
	eventually assert_prints '' processes_of alice
}
