#!/usr/bin/env bats
# devssh stacks on Python. torch.bats has it on real PyTorch.
# shellcheck disable=SC2016,SC2154 # the jobs expand these; the helpers set `job`

load ../helpers
load ../lib/attach
load ../lib/conda
load ../lib/hold
load ../lib/ranks
load ../lib/stacks
load ../lib/text

# start_python NAME [yes]: four ranks in containers that have no py-spy, with no --devssh. With
# "yes", rank 3 takes the name in /srv/name.
start_python() {
	job=$(submit --job-name="$1" --nodes=2 --ntasks-per-node=2 --wrap \
		"srun --container-image=$DEBIAN $MOUNT_CONDA,/srv/loaders.py:/srv/loaders.py \
		$CONDA_ENVIRONMENT/bin/python /srv/loaders.py ${2:+\"\$(cat /srv/name)\"}")
	eventually have_begun "$job" 4
}

setup_file() {
	[[ -n $CONDA_ENVIRONMENT ]] || return 0
	install -m 644 "$PROGRAMS/stacks/loaders.py" /srv/loaders.py
	start_python train
	keep_job "$job"
	export train=$job
}

setup() {
	needs_conda
	use_tools "$CONDA_ENVIRONMENT/bin/py-spy"
}

# pid_of_rank RANK: of the job `train`.
pid_of_rank() {
	as_alice devssh ps --json train | jq ".[] | select(.rank == $1) | .pid"
}

@test "ranks with one stack form one group, and children are shown where they differ" {
	local workers

	workers=$(frame_at stacks/loaders.py '<module>' '    worker()')
	run -0 --separate-stderr stacks train
	assert_equal "$(sed -E 's/pid [0-9]+/pid N/' <<<"$output")" "4 ranks: 0-3
    train (loaders.py:21)
    <module> (loaders.py:34)
  1 child of rank 1 (node1, pid N)
      read_shard (loaders.py:17)
      $workers
  7 children of ranks 0-3
      await_work (loaders.py:13)
      $workers"
	assert_equal "$stderr" ''
	run -0 stacks --json train
	groups_are '0,1,2,3 ["node1","node2"] [[1],[0,1,2,3]]' '"\(.nodes) \(.children | map(.ranks))"'
	has_clean_record "$train"
}

@test "a node or a rank narrows it" {
	run -0 stacks --json train.node2
	groups_are '2,3 train (loaders.py:21)' '.frames[0]'
	run -0 stacks --json train.rank1
	groups_are '1 2' '.children | length'
	run -3 stacks train.rank4
	assert_contains "$output" 'has no rank 4'
	run -2 stacks train.host
}

@test "it needs no plugin, and names stay text" {
	local name=$ODDER$'\\\n1 rank: 9 é'

	set_plugstack "required $CONTAINER_PLUGIN"
	printf %s "$name" >/srv/name
	start_python odd yes
	run -0 stacks --json odd
	assert_prints "$name ($name:21)" jq --raw-output '.[0].frames[0]' <<<"$output"
	assert_lacks "$output" $'\e'
	run -0 stacks odd
	assert_equal "${lines[0]}" '1 rank: 3 (node2)'
	assert_contains "${lines[1]}" "    $ODDER_SHOWN"'\\x0a1 rank: 9 é ('
	assert_prints 2 grep -c '^[^ ]' <<<"$output"
	assert_prints '' find /home -name ran
}

@test "with no tool, it says how to get one, and shows each rank's state" {
	use_tools
	run -1 --separate-stderr stacks train
	assert_matches "$output" $'^4 ranks: 0-3\n    not read: py-spy is not in your PATH[^\n]*pip install[^\n]*\n    state: S[^\n]*$'
	assert_contains "$stderr" 'devssh: ranks 0-3 could not be read'
	run -1 stacks --native train
	assert_contains "$output" 'install elfutils or gdb'
}

@test "a stopped rank stands out, and stays stopped" {
	local pid

	pid=$(pid_of_rank 2)
	after_test kill -CONT "$pid"
	kill -STOP "$pid"
	run -0 stacks --json train
	groups_are $'2 T train (loaders.py:21)\n0,1,3 - train (loaders.py:21)' '"\((.state // "-")[:1]) \(.frames[0])"'
	assert_matches "$(ps --format stat= --pid "$pid")" ^T
}

@test "a tool's failure splits no group by pid or address" {
	use_tools
	printf '%s\n' '#!/bin/bash' 'echo "Error: no 0x7f$RANDOM in ${*: -1} (os error 14)" >&2; exit 1' |
		install /dev/stdin "$TOOLS/py-spy"
	run -1 --separate-stderr stacks --json train
	groups_are '0,1,2,3 py-spy failed: Error: no ADDRESS in PID (os error 14)' .error
}

@test "a silent node forms a group, and the others are read" {
	hang_service node2 slurmd
	run -1 --separate-stderr stacks --json train
	groups_are $'0,1 ["node1"] null\n2,3 ["node2"] its node did not answer, or it has ended' '"\(.nodes) \(.error)"'
	assert_contains "$stderr" 'node2 did not answer'
}

@test "under a script and a launcher whose rank 0 starts the rest, each rank is read once" {
	install /dev/stdin /srv/launch.py <<-EOF
		#!$CONDA_ENVIRONMENT/bin/python
		import os, subprocess, sys, time
		for rank in [] if "LOCAL_RANK" in os.environ else "12":
		    subprocess.Popen(sys.argv, env=os.environ | {"LOCAL_RANK": rank, "WORLD_SIZE": "3", "NODE_RANK": "0"})
		os.write(1, b"begun\\n")
		time.sleep(3600)
	EOF
	job=$(submit --wrap '/srv/launch.py; echo ended')
	eventually have_begun "$job" 3
	assert_prints $'3 ranks: 0-2\n    <module> (launch.py:6)' stacks "$job"
}

@test "a Python that waits for a command is the rank, and that command its child" {
	job=$(submit --wrap "$CONDA_ENVIRONMENT/bin/python -c 'import os; os.system(\"echo begun; sleep 3600\")'")
	eventually task_pid "$job"
	run -0 stacks --json "$job"
	groups_are '0 <module> (<string>:1)' '.frames[0]'
	assert_contains "$output" 'sleep is not Python'
}

# FUSE shows an image's files only within the container's user namespace.
@test "each tool reads a Python in an image that FUSE serves, as Apptainer's are" {
	local tool

	install -D "$CONDA_ENVIRONMENT/bin/python" /srv/added/only/python
	install -m 644 "$DEBIAN" /srv/python.sqsh
	mksquashfs /srv/added /srv/python.sqsh -no-recovery >/dev/null
	install /dev/stdin /srv/runtime <<-EOF
		#!/bin/sh -e
		squashfuse -o allow_other /srv/python.sqsh /srv/added
		for directory in /dev /proc /var; do mount --rbind \$directory /srv/added\$directory; done
		PYTHONHOME=$CONDA_ENVIRONMENT exec unshare --root=/srv/added /only/python -uc \\
			'import time; print("begun"); time.sleep(3600)'
	EOF
	job=$(submit --wrap 'unshare --user --map-root-user --mount --pid --fork --mount-proc /srv/runtime')
	eventually have_begun "$job" 1
	run -0 stacks --json "$job"
	groups_are '0 ["<module> (<string>:1)"]' .frames
	for tool in eu-stack gdb; do
		use_tools "$tool"
		run -0 stacks --native "$job"
		assert_contains "$output" 'Py_BytesMain ('
	done
}

@test "a held rank and a dead one each form a group" {
	local dead

	job=$(submit --nodes=2 --ntasks-per-node=2 --wrap "srun --devssh-hold=1h $CONDA_ENVIRONMENT/bin/python -c '
import os, time
rank = int(os.environ[\"SLURM_PROCID\"])
os.write(1, b\"begun\\n\")
if rank % 2: exit(rank - 1)
time.sleep(3600)'")
	eventually have_begun "$job" 4
	eventually job_has_printed "$job" 'failed with status 2'
	dead='no process was found for it, so it has ended or has yet to start'
	eventually eval 'run -1 --separate-stderr stacks --json "$job"; assert_contains "$output" "$dead"'
	groups_are "1 $dead
3 it has failed, and is held
0,2 <module> (<string>:6)" '.error // .frames[0]'
}
