#!/usr/bin/env bats
# Real PyTorch: torchrun in a container on two nodes, with one of its four ranks stuck.
# shellcheck disable=SC2016,SC2154 # the job expands these, and read_recipe sets the lines

load ../helpers
load ../lib/conda
load ../lib/ranks
load ../lib/stacks
load ../work/recipes

setup_file() {
	[[ -n $CONDA_ENVIRONMENT ]] || return 0
	set_up_laptop
	install -m 644 "$PROGRAMS/train.py" /srv/train.py
	# As in an image of PyTorch's, torchrun is in the container's PATH alone. An empty file hides py-spy there.
	install -m 644 /dev/null /srv/empty
	install /dev/stdin /srv/launch <<-EOF
		#!/bin/sh
		export PATH=$CONDA_ENVIRONMENT/bin:\$PATH
		exec torchrun --nnodes=2 --nproc-per-node=2 --node-rank=\$SLURM_NODEID \\
			--master-addr=node1 /srv/train.py
	EOF
	export train
	train=$(submit --devssh --job-name=train --nodes=2 --wrap "srun --container-image=$DEBIAN \
		$MOUNT_CONDA,/srv/train.py:/srv/train.py,/srv/launch:/srv/launch,/srv/empty:$CONDA_ENVIRONMENT/bin/py-spy /srv/launch")
	keep_job "$train"
	PATIENCE=90 eventually have_begun "$train" 4
}

setup() {
	needs_conda
}

# starts_are EXPECTED: of the recipe's output, each group's heading and its innermost line in train.py.
starts_are() {
	local shown

	shown=$(at_prompt "$dump" env PATH="$TOOLS" /bin/bash -c) || return
	assert_equal "$(awk '/^[0-9]/ { print; seen = 0 } /train\.py:/ && !seen++ { $1 = $1; print }' <<<"$shown")" "$1"
}

@test "the recipe shows which rank is stuck and at which line, and leads to it" {
	local waiting stuck

	use_tools "$CONDA_ENVIRONMENT/bin/py-spy"
	read_recipe 'A hung rank' list dump connect
	assert_matches "$(follow "$list")" $'\n2 +node2 [^\n]*train.py'
	waiting=$(frame_at train.py train dist.all_reduce) stuck=$(frame_at train.py wait_for_checkpoint time.sleep)
	eventually starts_are "$(printf '%s\n' '1 rank: 2 (node2)' "$stuck" '3 ranks: 0-1,3' "$waiting")"
	shell_answers "$connect" 'echo "rank $RANK on $(hostname)"' 'rank 2 on node2'
	job_is "$train" RUNNING
}

# The README cuts each group short, and leaves out the data loaders. PyTorch's own lines may move.
shows_what_readme_does() {
	local example shown

	example=$(sed -n '/^login\$ *devssh stacks/,/^```/p' /srv/source/README.md | sed '$d')
	shown=$(at_prompt "$(head -n 1 <<<"$example")" env PATH="$TOOLS" /bin/bash -c) || return
	assert_equal "$(grep -E '^[0-9]|^    (wait_for_checkpoint|train \(train.py:23|all_reduce)' <<<"$shown" | sed 's/c10d.py:.*//')" \
		"$(sed '1d; /\.\.\.$/d; s/c10d.py:.*//' <<<"$example")"
}

@test "the README's stacks finds that rank, with py-spy on the host alone" {
	run -0 as_alice devssh exec --all train -- sh -c '! py-spy --version'
	use_tools "$CONDA_ENVIRONMENT/bin/py-spy"
	eventually shows_what_readme_does
	run -0 stacks --json train
	groups_are $'2 []\n0,1,3 [[0,1,2,3]]' '.children | map(select(any(.frames[]; startswith("_worker_loop"))) | .ranks)'
	use_tools eu-stack
	run -0 stacks --native --json train
	groups_are $'2 false\n0,1,3 true' 'any(.frames[]; startswith("c10d::Work::wait"))'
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
