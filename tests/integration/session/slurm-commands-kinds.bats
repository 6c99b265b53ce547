#!/usr/bin/env bats
# The host's Slurm commands, in each kind of container.
# shellcheck disable=SC2016 # the sessions expand these

load ../helpers
load ../lib/kinds
load ../lib/lent

CONTAINERS=(container remap-root read-only busybox own-network)

setup_file() {
	set_up_laptop
	start_every_kind
}

each_command_works() {
	local other

	other=$(submit --hold)
	assert_prints "$kind"$'\nmain\nUP\n'"$(as_alice sacct --version)"$'\nalice\n'"$(as_alice devssh-resolve "$job")" \
		ssh_job "$job" "set -e; squeue -h -j $job -o %j; sinfo -h -o %R; scontrol ping | grep -o UP
			sacct --version; srun --overlap id -un; devssh-resolve $job; scancel $other"
	job_is "$other" CANCELLED
}

@test "every command works" {
	in_kinds each_command_works "${CONTAINERS[@]}"
}

submits_a_plain_job() {
	submit_inside 'printf "#!/bin/sh\ncat /etc/devssh-image; env\n" >/tmp/plain.sh; sbatch --parsable /tmp/plain.sh'
	run -0 job_output "$new"
	assert_contains "$output" '/etc/devssh-image: No such file'
	assert_contains "$output" $'\nUSER=alice\n'
	assert_contains "$output" $'\nHOME=/home/alice\n'
	run -1 grep -E '^devssh:|DEVSSH|VSCODE_CLI|BASH_ENV|LD_PRELOAD|SPANK_OPTION|[=:]/proc/' <<<"$output"
	assert_prints '' job_comment "$new"
}

@test "a new job has no container, no server and nothing of the session's" {
	in_kinds submits_a_plain_job "${CONTAINERS[@]}"
}

@test "nor has it from the container of an srun" {
	job=$(submit --wrap "srun --devssh --container-image=$BUSYBOX sleep 3600")
	eventually job_is_ready "$job"
	submits_a_plain_job
	run -1 ssh_job "$job" srun --overlap test -e /etc/devssh-image
}

asks_for_both() {
	local new

	new=$(ssh_job "$job" sbatch --parsable --devssh --container-image="$BUSYBOX" --wrap "'sleep 3600'")
	eventually job_is_ready "$new"
	assert_prints $'busybox\n'"$new" ssh_job "$new" 'cat /etc/devssh-image; squeue -h -j $SLURM_JOB_ID -o %A'
}

@test "a new job can ask for a container and a server" {
	in_kinds asks_for_both remap-root
}
