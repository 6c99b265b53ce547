#!/usr/bin/env bats
# tmux in a job: the node's, the image's, or the one that the node lends.
# shellcheck disable=SC2016 # the sessions expand these

load ../helpers
load ../lib/faults

ROOTFS=${BUSYBOX%.sqsh}
IN_OWN_PIDS="unshare --map-root-user --pid --fork --mount sh -c 'mount --rbind $ROOTFS $ROOTFS
	cd $ROOTFS; mount --rbind /dev dev; mount -t proc proc proc; mount -t tmpfs tmp tmp
	mkdir tmp/old; /sbin/pivot_root . tmp/old; exec sleep 3600'"
SHARES_TMP=(--container-image="$DEBIAN" --container-mounts=/tmp:/tmp)

setup_file() {
	set_up_laptop
	as_alice ln -sf /dev/null /home/alice/.bash_history
}

# start_tmux PLACE NAME
start_tmux() {
	ssh_job "$1" tmux new-session -d -s "$2"
}

# has_only PLACE NAMES: of the tmux sessions that a login there finds.
has_only() {
	assert_prints "$2" ssh_job "$1" 'echo $(tmux list-sessions -F "#S")'
}

all_have_logged_out() {
	eventually not pids_of 'sshd.*'
}

# in_pane NAME COMMAND: types it into that tmux session's shell, and prints its output.
in_pane() {
	local file=/tmp/$SRANDOM

	ssh_job "$job" "tmux send-keys -t $1 '{ $2; } >$file.new 2>&1; mv $file.new $file' Enter
		until [ -e $file ]; do sleep 0.05; done; cat $file; rm $file"
}

# The laptop's terminal is a tmux too.
terminal() {
	tmux -u -S "$BATS_TEST_TMPDIR/terminal" "$@"
}

open_terminal() {
	after_test terminal kill-server
	terminal new-session -d -x 100 -y 30 on laptop alice env TERM=xterm-256color ssh "$job.lab" 3>&- 4>&-
	eventually shows devssh:
}

shows() {
	assert_contains "$(terminal capture-pane -p)" "$1"
}

# start_agent NAME: on the laptop, at /tmp/NAME, with one key of that name.
start_agent() {
	after_test laptop rm -f "/tmp/$1" "/tmp/$1.key" "/tmp/$1.key.pub"
	laptop ssh-keygen -q -t ed25519 -N '' -C "key-of-$1" -f "/tmp/$1.key"
	background "agent-$1" laptop ssh-agent -D -a "/tmp/$1"
	eventually laptop env SSH_AUTH_SOCK="/tmp/$1" ssh-add "/tmp/$1.key"
}

# log_in_with NAME: forwards that agent, until `tell_session NAME exit`.
log_in_with() {
	mkfifo "$BATS_TEST_TMPDIR/$1.in"
	background "$1" laptop env SSH_AUTH_SOCK="/tmp/$1" ssh -A "$job.lab" sh <>"$BATS_TEST_TMPDIR/$1.in"
	session_answers "$1"
}

@test "two jobs on a node have a tmux each, though one was submitted from the other's" {
	start_served
	first=$job
	start_tmux "$first" first
	job=$(in_pane first 'sbatch --parsable --devssh --nodelist=node1 --wrap "exec sleep 3600"')
	eventually job_is_ready "$job"
	start_tmux "$job" second
	has_only "$first" first
	has_only "$job" second

	as_alice scancel "$first"
	eventually job_is "$first" CANCELLED
	assert_prints "$job" in_pane second 'echo $SLURM_JOB_ID'
}

@test "containers that share the node's /tmp share no tmux, with each other or the host" {
	start_served "${SHARES_TMP[@]}"
	first=$job
	start_served "${SHARES_TMP[@]}"
	start_tmux "$first" first
	start_tmux "$job.host" outside
	start_tmux "$job" inside
	has_only "$first" first
	has_only "$job.host" outside
	has_only "$job" inside
}

@test "each of a job's servers leads to the same tmux, which outlasts the others" {
	start_served --wrap "$UNTIL_GO; srun --devssh sleep 3600; exec sleep 3600"
	start_tmux "$job" first
	endpoint=$(job_endpoint "$job")
	go
	eventually not assert_prints "$endpoint" job_endpoint "$job"
	eventually job_is_ready "$job"
	ssh_plain "$job" tmux new-session -d -s second
	has_only "$job" 'first second'

	as_alice scancel "$job.$(ssh_plain "$job" 'echo $SLURM_STEP_ID')"
	eventually assert_prints 1 eval 'pids_of devsshd | wc -l'
	has_only "$job" 'first second'
}

@test "an attach step keeps its tmux, apart from another job's" {
	start_served
	start_tmux "$job" other
	job=$(submit --nodelist=node1)
	eventually task_pid "$job"
	start_tmux "$job" attached
	all_have_logged_out
	has_only "$job" attached
}

@test "a name in /tmp that is taken is passed over, and with no room tmux does not start" {
	start_served
	directory=$(ssh_job "$job" 'echo "$TMUX_TMPDIR"')
	eventually on node1 bob mkdir --mode=777 "$directory"
	after_test on node1 bob rmdir "$directory"
	start_tmux "$job" mine
	has_only "$job" mine
	assert_prints '' on node1 root ls -A "$directory"

	start_served
	mount_on_node /tmp --types tmpfs --options ro none
	run ! start_tmux "$job" nowhere
	assert_contains "$output" /dev/null/tmux
	on node1 root mount --options remount,rw /tmp
	# shellcheck disable=SC2034 # the teardown reads it, and sees this empty /tmp
	files_before=$(files_of_alice)
}

@test "the socket of a tmux whose job was killed outright goes with the next job that has a login" {
	start_served
	start_tmux "$job" killed
	as_alice scancel --signal=KILL "$job"
	eventually assert_prints '' processes_of alice
	start_served
	ssh_job "$job" true
}

# pane_is_like_session SBATCH_OPTION...
pane_is_like_session() {
	local facts='id -u; cat /etc/devssh-image; for n in user mnt pid net; do readlink /proc/self/ns/$n; done; grep -E "^(Cap|Cpus_allowed:|Seccomp:|Umask)" /proc/self/status; ulimit -n; env | grep -E "^(LD_|OPENSSL_|DEVSSH_(AT|USER)|SLURM_JOB_ID)" | sort'

	start_served --export=ALL,LD_LIBRARY_PATH=/opt/lib,OPENSSL_CONF=/opt/conf "$@"
	eventually task_pid "$job"
	ssh_job "$job" test -e /etc/devssh-image
	start_tmux "$job" old
	all_have_logged_out
	run -0 in_pane old "$facts"
	assert_contains "$output" LD_LIBRARY_PATH=/opt/lib
	assert_output "$(ssh_job "$job" "$facts")"
	assert_prints "$job" in_pane old 'squeue -h -o %i'

	# tmux gives this one the PATH of a connection that then ends.
	start_tmux "$job" new
	all_have_logged_out
	assert_prints "$job" in_pane new 'squeue -h -o %i'
	assert_prints new in_pane new 'tmux display-message -p "#S"'

	ssh_job "$job" tmux kill-server
	eventually not pids_of 'devssh-(tools|reap|conn|command)'
}

@test "a lent tmux's pane is like a session, in Debian" {
	pane_is_like_session --container-image="$DEBIAN"
}

@test "a lent tmux's pane is like a session, in BusyBox as root" {
	pane_is_like_session --container-image="$BUSYBOX" --container-remap-root
}

@test "a lent tmux's pane is like a session, in a PID namespace" {
	pane_is_like_session --wrap "$IN_OWN_PIDS"
}

# works_on_terminal SBATCH_OPTION...
works_on_terminal() {
	start_served "$@"
	eventually task_pid "$job"
	assert_prints busybox ssh_job "$job" cat /etc/devssh-image
	start_tmux "$job" work
	all_have_logged_out
	open_terminal
	terminal send-keys 'tmux attach' Enter
	eventually shows '[work]'
	terminal send-keys 'while :; do printf "\303\251t\303\251 "; stty size; sleep 0.2; done' Enter
	eventually shows 'été 29 100'
	terminal resize-window -x 90 -y 20
	eventually shows '19 90'

	terminal send-keys C-b C-z
	eventually shows Stopped
	terminal send-keys fg Enter
	eventually shows '[work]'

	# The connection drops.
	terminal respawn-pane -k cat
	all_have_logged_out
	eventually assert_prints 0 ssh_job "$job" 'tmux list-sessions -F "#{session_attached}"'
}

@test "a lent tmux attaches, resizes and suspends in an image with no terminfo or locale" {
	works_on_terminal --container-image="$BUSYBOX"
}

@test "it does so as root in a PID namespace" {
	works_on_terminal --export=ALL,LANG=C.UTF-8 --wrap "$IN_OWN_PIDS"
}

@test "the image's tmux wins, and a node that has none lends none" {
	start_served --container-image="$BUSYBOX" --container-remap-root
	assert_matches "$(ssh_job "$job" command -v tmux)" '^/proc/'
	printf '#!/bin/sh\necho own\n' | ssh_job "$job" 'cat >/bin/tmux && chmod +x /bin/tmux'
	assert_prints own ssh_job "$job" 'tmux; rm /bin/tmux'
	mount_on_node /usr/bin/tmux --bind /dev/null
	assert_prints none ssh_job "$job" 'command -v tmux || echo none'
}

@test "an old pane has the agent of the newest login that is still there" {
	start_served
	for name in first second third fourth; do
		start_agent "$name"
	done
	laptop env SSH_AUTH_SOCK=/tmp/first ssh -A "$job.lab" tmux new-session -d -s work
	all_have_logged_out
	for name in second third fourth; do
		log_in_with "$name"
		[[ $name != third ]] || sshd=$(pgrep --newest --uid alice ^sshd)
		assert_contains "$(in_pane work 'ssh-add -l')" "key-of-$name"
	done

	# The third leaves its socket behind.
	kill -KILL "$sshd"
	finish third
	tell_session fourth exit
	finish fourth
	eventually eval 'in_pane work "ssh-add -l" | grep key-of-second'
	for name in first second third fourth; do
		kill "$(sed -n 's/^echo Agent pid \(.*\);/\1/p' "$BATS_TEST_TMPDIR/agent-$name.out")"
	done
}
