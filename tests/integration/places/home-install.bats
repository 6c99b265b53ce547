#!/usr/bin/env bats
# From a clone to a first login, for an ordinary user at a site that has no devssh.
# shellcheck disable=SC2016 # alice's shell and the jobs expand these

load ../helpers
load ../lib/ranks

# at_prompt COMMANDS: in the shell of a user who has followed the README.
at_prompt() {
	as_alice bash -ec 'PATH=$HOME/.local/bin:$PATH; '"$1" </dev/null
}

# from_readme HOST WORD: the line that is typed there, and has that word.
from_readme() {
	sed -n "s/^$1\\$ *//p" README.md | grep -F "$2" | sed 's/login\.example\.org/login/g'
}

# What alice has left on a host, but for her home, and for the container runtime's files.
files_outside_home() {
	on "$1" root find /etc /dev/shm /home /run /srv /tmp /var/tmp -xdev \
		\( -path /home/alice -o -path /srv/cluster -o -path /run/enroot -o -path /run/pyxis \) \
		-prune -o -user alice -print
}

setup_file() {
	mkdir /home/alice/devssh
	tar -c configure.ac Makefile.am common conf helper man spank | tar -x -C /home/alice/devssh
	chown -R alice: /home/alice/devssh
	rm -r /srv/devssh
	set_plugstack "required $CONTAINER_PLUGIN"
	cp "$PLUGSTACK" "$SLURM_FILES"
	not as_alice sh -c 'command -v devssh || command -v devssh-resolve'

	as_alice env CFLAGS=-O0 MAKEFLAGS="-j$(nproc)" bash -ec "cd devssh; $(from_readme login autoreconf)" \
		>"$BATS_FILE_TMPDIR/build.log"
	rm -r /home/alice/devssh
	PLAIN=yes start_ranks train --container-image="$DEBIAN"
	keep_job "$job"
	export train=$job
}

@test "exec, exec --all and shell reach the job's containers" {
	assert_prints 'node1 0 debian' at_prompt "devssh exec train -- sh -c '$WHO'"
	assert_equal "$(at_prompt "devssh exec --all train -- sh -c '$WHO'" | sort)" \
		"$(printf '%s: node%s %s debian\n' 0 1 0 1 1 1 2 2 2 3 2 3)"
	assert_prints 'node2 3 debian' at_prompt "devssh shell train.rank3 <<<'$WHO'"
}

@test "its set-up lets the laptop in, with host key checking on" {
	laptop sh -c "$(from_readme laptop .local/bin)"
	laptop touch .ssh/devssh/off
	assert_prints 'node1 0 debian' ssh_job -oBatchMode=yes -oStrictHostKeyChecking=yes train "$WHO"
	assert_prints train ssh_job -oBatchMode=yes train squeue --noheader --format=%j
}

@test "check passes, and nothing is left outside the home" {
	local host

	at_prompt 'devssh check train'
	for host in login node1 node2; do
		eventually assert_prints '' files_outside_home "$host"
	done
}
