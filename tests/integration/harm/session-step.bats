#!/usr/bin/env bats
# Sessions run in a step of their own: who causes one, how long it lasts, and what if there is none.
# shellcheck disable=SC2016 # the sessions expand these

load ../helpers
load ../lib/attach
load ../lib/cgroups
load ../lib/faults
load ../lib/keyboard

as_guest() {
	as_bob ssh -oBatchMode=yes -oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null \
		-oLogLevel=ERROR -oIdentitiesOnly=yes -i guest \
		-oProxyCommand="nc $(job_endpoint "$job" | tr : ' ')" alice@job "$@"
}

@test "every route leads into the one step, and the port stays what it was" {
	local endpoint
	as_bob ssh-keygen -q -t ed25519 -N '' -f guest
	after_test rm -f /home/bob/guest{,.pub} /home/alice/guest.pub
	install --owner=alice --mode=644 /home/bob/guest.pub /home/alice
	start_served --devssh-keys=guest.pub --container-image="$DEBIAN"
	endpoint=$(job_endpoint "$job")

	race 4
	in_own_step ssh_job "$job"
	in_own_step ssh_job "$job.host"
	in_own_step ssh_plain "$job"
	in_own_step as_guest
	in_own_step as_alice devssh exec "$job" -- sh -c
	assert_prints "$endpoint" job_endpoint "$job"
	assert_prints 1 steps_spent "$job"
	rm /home/alice/guest.pub
}

@test "so do sftp, a terminal, and what a container borrows" {
	local name
	start_served --container-image="$DEBIAN"
	with_keyboard laptop sftp -b - "$job.lab"
	background lent ssh_job "$job" squeue --iterate=3600
	background shell ssh_job -tt "$job" 'exec tail -f /dev/null'
	ssh_job "$job" tmux new-session -d sort
	for name in sftp-server squeue tail sort 'tmux: server'; do
		eventually pids_of "$name"
		assert_prints "$job.0" step_of "$(pids_of "$name" | tail -n 1)"
	done
	type_keys 'quit\n'
}

@test "so does sftp on a node that keeps sftp-server elsewhere than the build's host" {
	mount_on_node /usr/libexec --types tmpfs --options mode=755 tmpfs
	on node1 root install -D /usr/lib/openssh/sftp-server /usr/libexec/openssh/sftp-server
	mount_on_node /usr/lib/openssh/sftp-server --bind /dev/null
	start_served
	with_keyboard laptop sftp -b - "$job.lab"
	eventually pids_of sftp-server
	assert_prints "$job.0" step_of "$(pids_of sftp-server)"
	type_keys 'quit\n'
}

@test "a terminal there controls its jobs, and hangs up on them" {
	start_served --container-image="$DEBIAN"
	with_keyboard ssh_job -tt "$job"
	type_keys 'unset HISTFILE; echo "on $(tty)" >/dev/tty; tail -f /dev/null\n'
	eventually has_printed terminal 'on /dev/pts/'
	eventually pids_of tail
	type_keys '\032'
	eventually has_printed terminal Stopped
	type_keys 'bg\n'
	eventually has_printed terminal '/dev/null &'
	type_keys '\n~.'
	eventually not pids_of tail
}

@test "no step is spent on a job that nobody enters, a stranger, or a refusal" {
	start_served
	as_alice devssh-resolve --wait "$job"
	as_alice devssh log "$job"
	run -255 ssh_plain "$NO_KEY" "$job" true
	run ! ssh_job "$job.container" true
	assert_prints 0 steps_spent "$job"
}

@test "the step is no place, and the job's own steps neither wait for it nor land in it" {
	start_served --ntasks=2 --wrap "$UNTIL_GO; srun --exclusive --immediate=5 -n2 echo ran; exec sleep 3600"
	open_session
	run ! ssh_job "$job.step0" true
	assert_contains "$output" "step 0 of job $job does not run"
	go
	eventually job_has_printed "$job" $'ran\nran'
	assert_lacks "$(job_output "$job")" srun:
}

@test "a step that was cancelled ends its sessions with the reason, and the next login gets another" {
	start_served
	open_session
	as_alice scancel "$job.0"
	finish session
	assert_contains "$stderr" 'devssh: '
	eventually assert_prints '' session_steps "$job"
	in_own_step ssh_job "$job"
}

@test "a TERM that is meant for the job's program ends no session" {
	start_served --wrap "srun sh -c 'trap \"echo saved\" TERM; echo began; while :; do sleep 0.05; done'"
	eventually job_has_printed "$job" began
	open_session
	as_alice scancel --signal=TERM "$job"
	eventually job_has_printed "$job" saved
	session_answers
	in_own_step ssh_job "$job"
	assert_prints 2 steps_spent "$job"
}

@test "nor does the TERM of --signal, before which Slurm sends CONT as it does to cancel" {
	start_served --wrap "srun sh -c 'trap \"echo saved\" TERM; echo began; while :; do sleep 0.05; done'"
	eventually job_has_printed "$job" began
	open_session
	as_alice scancel --signal=CONT "$job"
	as_alice scancel --signal=TERM "$job"
	eventually job_has_printed "$job" saved
	# A cancelled job that ignores TERM lasts for KillWait.
	other=$(submit --wrap 'trap "" TERM; echo began; exec sleep 3600')
	eventually job_has_printed "$other" began
	as_alice scancel "$other"
	eventually job_is "$other" CANCELLED
	session_answers
	assert_prints 2 steps_spent "$job"
}

@test "the step ends with its server, though the job goes on" {
	job=$(submit --nodelist=node1 --wrap "srun --devssh sh -c '$UNTIL_GO'; echo srun returned; exec sleep 3600")
	eventually job_is_ready "$job"
	ssh_job "$job" 'trap "" HUP TERM; setsid --fork tail -f /dev/null </dev/null &>/dev/null'
	go
	eventually job_has_printed "$job" 'srun returned'
	not pids_of tail
	eventually assert_prints '' session_steps "$job"
	has_clean_record "$job"
}

@test "sessions are gone before Pyxis saves the container" {
	needs_pyxis
	after_test rm -f /home/alice/saved.sqsh
	# Enroot starts the export in slurmd's directory.
	after_test on node1 root chmod "$(on node1 root stat --format=%a .)" .
	on node1 root chmod go+rx .
	job=$(submit --nodelist=node1 --wrap "srun --devssh --container-image=$DEBIAN \
		--container-save=/home/alice/saved.sqsh --container-mounts=/home/alice:/home/alice \
		sh -c '$UNTIL_GO'")
	eventually job_is_ready "$job"
	ssh_job "$job" 'trap "" HUP TERM; setsid --fork tail -f /dev/null </dev/null &>/dev/null'
	go
	eventually pids_of mksquashfs
	not pids_of tail
	PATIENCE=90 eventually job_is "$job" COMPLETED
	rm /home/alice/saved.sqsh
}

@test "tmux outlives all that the user had on the login node" {
	start_served
	ssh_job "$job" tmux new-session -d -s work
	open_session
	pids_on login | signal_all KILL
	finish session
	assert_prints work ssh_job "$job" "tmux list-sessions -F '#S'"
}

# is_served_beside_task CAUSE [SSH_OPTION]
is_served_beside_task() {
	assert_prints batch ssh_job "${@:2}" "$job" "$PRINT_STEP"
	run ssh_job "${@:2}" -tt "$job" <<<'unset HISTFILE; exit'
	assert_contains "$output" "devssh: $NO_OWN_STEP ($1"
	assert_contains "$output" OUT_OF_MEMORY
}

@test "under attach=no a session is served beside the task, and a terminal and check say so" {
	set_settings attach=no
	start_served
	is_served_beside_task 'this site sets attach=no'
	run -0 as_alice devssh check "$job"
	assert_contains "$output" "warn $NO_OWN_STEP (this site sets attach=no)"
}

@test "so it is while the controller is silent" {
	local route
	start_served
	route="-oProxyCommand=ssh login nc $(job_endpoint "$job" | tr : ' ')"
	hang_service login slurmctld
	is_served_beside_task '' "$route"
	kill -CONT "$(cluster-service pid login slurmctld)"
}

@test "so it is while the node's slurmd is down, and the job's record stays clean" {
	start_served --wrap "$UNTIL_GO"
	cluster-service stop node1 slurmd
	is_served_beside_task ''
	eventually not pgrep --uid alice --exact devssh-step
	cluster-service start node1 slurmd
	go
	eventually job_is "$job" COMPLETED
	has_clean_record "$job"
}

@test "check says that sessions have their own step" {
	start_served
	run -0 as_alice devssh check "$job"
	assert_contains "$output" 'ok sessions run in a step of their own'
	assert_prints 1 steps_spent "$job"
}

@test "job_container/tmpfs: the step has the job's /tmp" {
	printf '%s\n' AutoBasePath=true BasePath=/var/spool/job-tmp >/etc/slurm/job_container.conf
	set_slurm_conf JobContainerType=job_container/tmpfs PrologFlags=Contain
	start_served --wrap 'echo mine >/tmp/whose; exec sleep 3600'
	in_own_step ssh_job "$job"
	eventually assert_prints mine ssh_job "$job" cat /tmp/whose
}
