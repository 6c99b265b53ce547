#!/usr/bin/env bats
# Saying what will not outlast the container.
# shellcheck disable=SC2154 # the helpers set `job`

load ../helpers
load gates

setup_file() {
	set_up_gates
	laptop sh -c 'mkdir code && touch code/fix.py'
	as_alice mkdir mounted
}

# copy_says COMMAND...: prints the stderr of a copy that succeeds.
copy_says() {
	laptop "$@" 2>&1
}

@test "a terminal and a copy are told that the home is not mounted" {
	local warning='is not mounted in this container, so this copy is lost' home

	start_job --devssh-idle=2h --wrap "$IN_DEBIAN --no-container-mount-home --container-remap-root \
		--container-writable --container-mounts=/home/alice/mounted:/root/mounted sleep 3600"
	run -0 ssh_job -tt "$job" <<<exit
	assert_contains "$output" 'this container ends with step 0, and so do tmux and the files in your home'
	assert_contains "$output" 'the job ends after 2h with nobody connected'

	home=$(ssh_job "$job" pwd)
	assert_contains "$(copy_says rsync -r code/ "$job.lab:code/")" "$warning"
	assert_contains "$(copy_says scp -O code/fix.py "$job.lab:$home/")" "$warning"
	assert_prints '' copy_says rsync -r code/ "$job.lab:/tmp/code/"
	assert_prints '' copy_says rsync -r code/ "$job.lab:mounted/code/"
	assert_prints '' copy_says rsync "$job.lab:code/fix.py" back.py
	assert_prints '' copy_says rsync -r code/ "$job.host.lab:code/"
}

@test "where it is mounted, only the container's end is told" {
	start_job --container-image="$DEBIAN" --container-mount-home
	run -0 ssh_job -tt "$job" <<<exit
	assert_contains "$output" 'this container ends with the job, and so does tmux'
	assert_lacks "$output" 'not mounted'
	assert_prints '' copy_says rsync -r code/ "$job.lab:code/"
}
