#!/usr/bin/env bats
# The directory and the script of an sbatch that is run in a container.
# shellcheck disable=SC2016 # the sessions expand these

load ../helpers
load ../lib/lent

setup_file() {
	as_alice mkdir -p same 'other/sub dir'
	share_container --container-mounts=/home/alice/same:/home/alice/same,/home/alice/other:/opt/other
	ssh_job "$job" 'mkdir /opt/only && cd /opt/only && cat >train.sh && ln -s /opt/only/train.sh latest.sh &&
		ln -s /opt/only /opt/link && touch 1 main' <<-'END'
			#!/bin/sh
			printf '<%s>' "$SLURM_JOB_NAME" "$@"
		END
}

# runs_as OUTPUT SBATCH_WORDS: from the directory that only the container has.
runs_as() {
	submit_inside "cd /opt/only && sbatch --parsable $2"
	assert_prints "$1" job_output "$new"
}

@test "a mounted directory becomes its path on the host" {
	local places

	for places in /home/alice/same:/home/alice/same '/opt/other/sub dir:/home/alice/other/sub dir'; do
		submit_inside "cd '${places%:*}' && sbatch --parsable -o here --wrap pwd"
		assert_prints "${places#*:}" cat "${places#*:}/here"
		assert_prints "${places#*:}" ssh_job "$job" "cd '${places%:*}' && srun --overlap pwd"
	done
}

@test "home stands in for a directory that only the container has" {
	run -0 --separate-stderr ssh_job "$job" 'cd /opt/only && srun --overlap pwd'
	assert_output /home/alice
	assert_equal "$stderr" "devssh: this container's /opt/only is not shared with the host, so srun runs in the host's /home/alice"
	run -0 ssh_job "$job" 'cd /opt/only && sinfo -h -o %R'
	assert_output main
}

@test "a script of the container's is found by any path, and names the job" {
	runs_as '<train.sh>' train.sh
	runs_as '<train.sh>' /opt/only/train.sh
	runs_as '<train.sh>' ../link/train.sh
	runs_as '<latest.sh>' /opt/link/latest.sh
	run -0 on "$(job_node "$job")" root ls /tmp
	assert_lacks "$output" devssh-script
}

@test "the words around the script stay as they are, though they name files" {
	runs_as '<train.sh><train.sh><-n><a b><>' "-n 1 -p main train.sh train.sh -n 'a b' ''"
	runs_as '<latest.sh><1>' '-J latest.sh --requeue train.sh 1'
}

@test "a script may come from stdin or a pipe" {
	runs_as '<typed>' '-J typed <train.sh'
	runs_as '<piped><a>' '-J piped <(cat train.sh) a'
	# This is the name that zsh gives such a pipe.
	runs_as '<piped>' '-J piped /proc/self/fd/11 11< <(cat train.sh)'
}

@test "a missing or bad script gets sbatch's own complaint" {
	run -1 ssh_job "$job" 'cd /opt/only && sbatch missing.sh'
	assert_contains "$output" 'Unable to open file missing.sh'
	run -1 ssh_job "$job" 'cd /opt/only && echo true >bare && sbatch bare'
	assert_contains "$output" 'does not look like a batch script'
}

@test "the umask and the environment reach the job" {
	submit_inside 'umask 027; ODD="a=b
c" sbatch --parsable --wrap "umask; printenv ODD"'
	assert_prints $'0027\na=b\nc' job_output "$new"
}
