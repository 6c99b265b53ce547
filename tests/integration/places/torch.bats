#!/usr/bin/env bats
# Real PyTorch: torchrun in a container on two nodes, with one of its four ranks stuck.
# shellcheck disable=SC2016,SC2154 # the job expands these, and read_recipe sets the lines

load ../helpers
load ../lib/conda
load ../lib/ranks
load ../work/recipes

setup_file() {
	[[ -n $CONDA_ENVIRONMENT ]] || return 0
	set_up_laptop
	install -m 644 "$PROGRAMS/train.py" /srv/train.py
	# As an image of PyTorch's has it, torchrun and py-spy are in the container's PATH alone.
	install /dev/stdin /srv/launch <<-EOF
		#!/bin/sh
		export PATH=$CONDA_ENVIRONMENT/bin:\$PATH
		exec torchrun --nnodes=2 --nproc-per-node=2 --node-rank=\$SLURM_NODEID \\
			--master-addr=node1 /srv/train.py
	EOF
	export train
	train=$(submit --devssh --job-name=train --nodes=2 --wrap "srun --container-image=$DEBIAN \
		$MOUNT_CONDA,/srv/train.py:/srv/train.py,/srv/launch:/srv/launch /srv/launch")
	keep_job "$train"
	PATIENCE=90 eventually have_begun "$train" 4
}

setup() {
	needs_conda
}

# frame_at FUNCTION TEXT: what py-spy prints for the line of train.py that holds TEXT.
frame_at() {
	echo "$1 (train.py:$(grep -nF "$2" "$PROGRAMS/train.py" | cut -d: -f1))"
}

stacks_are() {
	local stacks

	stacks=$(follow "$dump") || return
	assert_equal "$(awk '/train\.py:/ && !seen[$1]++ { $1 = $1; print }' <<<"$stacks" | sort)" "$1"
}

@test "the recipe shows which rank is stuck and at which line, and leads to it" {
	local waiting stuck

	read_recipe 'A hung rank' list dump connect
	assert_matches "$(follow "$list")" $'\n2 +node2 [^\n]*train.py'
	waiting=$(frame_at train dist.all_reduce) stuck=$(frame_at wait_for_checkpoint time.sleep)
	eventually stacks_are "$(printf '%s\n' "0: $waiting" "1: $waiting" "2: $stuck" "3: $waiting")"
	shell_answers "$connect" 'echo "rank $RANK on $(hostname)"' 'rank 2 on node2'
	job_is "$train" RUNNING
}

@test "ps gives ranks to torchrun's workers, and none to torchrun or the data loaders" {
	run -0 as_alice devssh ps --json train.step0
	assert_equal "$(jq -r '.[] | select(.command | contains("train.py")) | "\(.node) \(.rank)"' <<<"$output" | sort | xargs)" \
		'node1 0 node1 1 node1 null node1 null node1 null node2 2 node2 3 node2 null node2 null node2 null'
}

@test "a rank's name leads to its node, container and environment" {
	local who='echo $(hostname) $RANK $LOCAL_RANK $(cat /etc/devssh-image)'

	assert_prints 'node1 1 1 debian' ssh_job train.rank1 "$who"
	assert_prints 'node2 2 0 debian' as_alice devssh exec train.rank2 -- sh -c "$who"
	is_refused 3 'its ranks are: 0-3' devssh shell train.rank4
}
