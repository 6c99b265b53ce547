#!/usr/bin/env bats
# guest_keys= and partitions=: the node enforces them, whatever a client believes.

load ../helpers
load ../lib/attach
load ../lib/resolve

GUEST=/home/alice/guest
LEFT_OUT='is in the partition main, and this site sets partitions=dev,gpu'

setup_file() {
	set_up_laptop
	as_alice ssh-keygen -q -t ed25519 -N '' -f "$GUEST"
	# A client's own Slurm configuration, in which devssh has no settings.
	mkdir /srv/lax
	echo "required $DEVSSH_PLUGIN" >/srv/lax/plugstack.conf
	sed '/^PlugStackConfig=/d; $a PlugStackConfig=/srv/lax/plugstack.conf' /etc/slurm/slurm.conf >/srv/lax/slurm.conf
}

# lax COMMAND...: as alice, with that configuration.
lax() {
	as_alice env SLURM_CONF=/srv/lax/slurm.conf "$@"
}

as_guest() {
	as_alice ssh -oBatchMode=yes -oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null -oIdentitiesOnly=yes \
		-i "$GUEST" -p "$(job_port "$1")" "$(job_node "$1")" true
}

@test "guest_keys=no refuses the option at submission, and check reports it" {
	set_settings guest_keys=no
	printf '#!/bin/sh\n#SBATCH --devssh-keys=%s\n' "$GUEST.pub" >/srv/script
	for command in 'sbatch /srv/script' "srun --devssh-keys=$GUEST.pub true" "salloc --devssh-keys=$GUEST.pub true"; do
		# shellcheck disable=SC2086 # the words of a command
		run ! as_alice $command
		assert_contains "$output" 'devssh: --devssh-keys: this site sets guest_keys=no'
	done
	assert_prints '' as_alice squeue --noheader
	run -0 as_alice devssh check
	assert_contains "$output" 'guest_keys=no'
}

@test "guest_keys=no keeps a guest out of a job that got past the client" {
	for setting in yes no; do
		set_settings "guest_keys=$setting"
		job=$(lax sbatch --parsable --devssh-keys="$GUEST.pub" --wrap 'sleep 3600')
		eventually job_is_ready "$job"
		[[ $setting == no ]] || as_guest "$job"
	done
	assert_denied as_guest "$job"
	job_has_printed "$job" "ignoring the keys in $GUEST.pub: this site sets guest_keys=no"
	ssh_plain "$job" true
}

@test "partitions= serves the jobs that it lists, on every route" {
	set_settings partitions=dev,main
	start_job
	ssh_job "$job" true
	ssh_plain "$job" true
	start_plain_job
	ssh_job "$job" true
	as_alice devssh ps "$job"
	assert_contains "$(as_alice devssh exec --all "$job" -- echo ran)" ran
	run -0 as_alice devssh check
	assert_contains "$output" 'partitions=dev,main'
}

@test "outside partitions=, a job runs with no server, and it and a connection are told why" {
	set_settings partitions=dev,gpu
	goes_on_without_server "$LEFT_OUT"
	eventually not pgrep --exact devsshd
	run -255 ssh_job "$job" true
	assert_contains "$output" "job $job $LEFT_OUT"
	resolve_fails 1 "$LEFT_OUT" "$job"
	resolve_fails 1 "$LEFT_OUT" --wait "$job"
	run -1 as_alice devssh check "$job"
	assert_contains "$output" "$LEFT_OUT"
	assert_prints '' attach_steps "$job"
	job_is "$job" RUNNING
}

@test "the node takes the partition from Slurm, and refuses a client that has other settings" {
	set_settings partitions=dev,gpu
	start_plain_job
	background step lax SLURM_JOB_PARTITION=dev srun --jobid="$job" --overlap --devssh \
		--export=ALL,SLURM_JOB_PARTITION=dev sleep 3600
	eventually has_printed step "$LEFT_OUT"
	for command in "exec $job -- echo it ran" "exec --all $job -- echo it ran" "ps $job"; do
		# shellcheck disable=SC2086 # the words of a command
		run ! lax SLURM_JOB_PARTITION=dev devssh $command
		assert_contains "$output" "$LEFT_OUT"
		assert_lacks "$output" 'it ran'
	done
}

@test "under partitions=, a server waits for a controller that is down" {
	set_settings partitions=main
	set_slurm_conf MessageTimeout=2
	# The server starts only once the controller has stopped.
	preserve "$DEVSSH_LIBEXEC/devsshd"
	mv "$DEVSSH_LIBEXEC/devsshd" /srv/devsshd
	printf '%s\n' '#!/bin/bash' 'until [ -e /srv/go ]; do sleep 0.05; done' 'exec /srv/devsshd "$@"' |
		install /dev/stdin "$DEVSSH_LIBEXEC/devsshd"
	job=$(submit --devssh)
	eventually pgrep --exact devsshd
	cluster-service stop login slurmctld
	touch /srv/go
	PATIENCE=60 eventually job_has_printed "$job" "cannot ask the controller for the job's partition"
	cluster-service start login slurmctld
	PATIENCE=60 eventually job_is_ready "$job"
}
