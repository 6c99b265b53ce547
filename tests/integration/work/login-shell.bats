#!/usr/bin/env bats
# IDEs start login shells, and Debian's /etc/profile resets PATH. The job's must come back.

load ../helpers

setup_file() {
	set_up_laptop
	mkdir /srv/venv
	printf '#!/bin/sh\necho from the job\n' | install /dev/stdin /srv/venv/python3
	echo 'OWN_SCRIPT=ran' >/srv/venv/bash-env
}

# start_with_venv PLACE [SBATCH_OPTION...]: /srv/venv comes first in the task's PATH. In a container
# PATH is the image's, so it is mounted at the first directory of that. Sets `job` and `venv`.
start_with_venv() {
	if [[ $1 == host ]]; then
		venv=/srv/venv
		job=$(as_alice env PATH="$venv:/usr/bin:/bin" sbatch --parsable --devssh "${@:2}" \
			--wrap 'exec sleep 3600')
		eventually job_is_ready "$job"
	else
		venv=/opt/image/bin
		start_job --container-image="$DEBIAN" --container-mounts="/srv/venv:$venv" "${@:2}"
	fi
}

# like_cursor SCRIPT
like_cursor() {
	ssh_job -T -D7999 -oExitOnForwardFailure=yes "$job" bash --login -c bash <<<"$1"
}

finds_jobs_python() {
	assert_prints 'from the job' like_cursor python3
	assert_prints 'from the job' ssh_job "$job" "bash -lc 'bash -lc python3'"
	# Without our script the profile wins, or the two checks above would prove nothing.
	assert_lacks "$(ssh_job "$job" "env -u BASH_ENV bash -lc 'echo \$PATH'")" "$venv"
}

@test "Cursor's command finds the job's python in a read-only image" {
	start_with_venv container --container-readonly
	finds_jobs_python
}

@test "Cursor's command finds the job's python with no container, and what the profile adds" {
	preserve /home/alice/.bash_profile
	echo 'PATH=/from/profile:$PATH' >/home/alice/.bash_profile
	start_with_venv host
	finds_jobs_python
	assert_matches "$(like_cursor 'echo "$PATH"')" "^$venv:.*:/from/profile"
}

@test "a shell that is no login shell keeps the PATH that it is given" {
	start_with_venv container
	assert_prints /mine:/bin ssh_job "$job" "PATH=/mine:/bin bash -c 'echo \$PATH'"
}

@test "the job's own BASH_ENV still runs, and is expanded" {
	for place in host:/srv/venv container:/opt/image/bin; do
		start_with_venv "${place%:*}" --export="ALL,VENV=${place#*:},BASH_ENV=\$VENV/bash-env"
		assert_prints 'ran from the job' like_cursor 'echo "$OWN_SCRIPT $(python3)"'
		assert_prints ran ssh_job "$job" 'echo "$OWN_SCRIPT"'
	done
}

@test "every kind of login shell has what the script has activated" {
	local image command

	for image in '' "--container-image=$DEBIAN --container-mounts=/srv/venv:/srv/venv"; do
		# shellcheck disable=SC2086 # none, or two words
		start_job $image --wrap 'PATH=/srv/venv:$PATH; sleep 3600; true'
		eventually task_pid "$job"
		for command in 'bash -lic python3' '$SHELL -l -i -c python3' \
			'echo python3 | exec $SHELL -l'; do
			assert_prints 'from the job' ssh_job "$job" "$command"
		done
		assert_contains "$(ssh_job -tt "$job" 'exec $SHELL -l' <<<'python3; exit')" 'from the job'
		assert_prints 'zero one' ssh_job "$job" "bash -lc 'echo \$0 \$1' zero one"
	done
}

@test "a profile may set a BASH_ENV of its own, as Lmod's does" {
	preserve /home/alice/.bash_profile
	echo 'export BASH_ENV=/srv/venv/bash-env' >/home/alice/.bash_profile
	start_with_venv host
	assert_prints 'ran from the job' like_cursor 'echo "$OWN_SCRIPT $($SHELL -lc python3)"'
}

@test "a BASH_ENV that starts with a tilde runs" {
	echo 'OWN_SCRIPT=ran' >'/home/alice/r c'
	start_job --export='ALL,BASH_ENV=~/r c'
	assert_prints ran ssh_job "$job" 'echo "$OWN_SCRIPT"'
}
