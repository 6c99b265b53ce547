#!/usr/bin/env bats
# Places in a host name, with the stanza that users have.
# shellcheck disable=SC2016 # the jobs expand these

load ../helpers
load ../lib/ranks

setup_file() {
	set_up_laptop
	start_ranks train --container-image="$BUSYBOX"
	keep_job "$job"
	export train=$job
}

@test "a node, a rank, a step and the host, by name or id" {
	assert_prints 'node2 2 busybox' ssh_job train.node2 "$WHO"
	assert_prints 'node1 1 busybox' ssh_job train.rank1 "$WHO"
	assert_prints 'node2 3 busybox' ssh_job "$train.rank3" "$WHO"
	assert_prints 'node1 0 busybox' ssh_job train.step0 "$WHO"
	assert_prints 'node1 0 host' ssh_job train.batch "$WHO"
	assert_prints 'node1 0 host' ssh_job train.host "$WHO"
}

@test "places combine, in any order and case" {
	assert_matches "$(ssh_job train.node2.host "$WHO")" '^node2 .* host$'
	assert_matches "$(ssh_job train.host.rank3 "$WHO")" '^node2 .* host$'
	assert_prints 'node2 3 busybox' as_alice devssh exec train.RANK3.Step0.NODE2 -- sh -c "$WHO"
}

@test "a shell says which rank it is beside" {
	assert_contains "$(ssh_job -tt train.rank2 <<<exit)" "job $train, step 0, rank 2, in its container on node2"
}

@test "a job whose whole name fits wins, and so does the longest" {
	start_job --job-name=train.rank0 --nodelist=node2
	assert_prints "$job" ssh_job train.rank0 'echo $SLURM_JOB_ID'
	assert_prints "$job" ssh_job train.rank0.host 'echo $SLURM_JOB_ID'
}

@test "an unknown job, place, step or rank gets those that exist" {
	is_refused 3 "train ($train)" devssh-resolve --connect trian.rank1
	is_refused 3 "\"node3\" is no place; the places of job $train are node[1-2], " devssh-resolve --connect train.node3
	assert_contains "$stderr" step0
	assert_contains "$stderr" batch
	is_refused 3 step0 devssh-resolve --connect train.step70
	is_refused 3 'has no rank 4; its ranks are: 0-3' devssh-resolve --connect train.rank4
	is_refused 3 'its ranks there are: 2-3' devssh-resolve --connect train.node2.rank0
	is_refused 5 'second place' devssh-resolve --connect train.node1.node2
}

@test "the nc route, which cannot carry a place, refuses it" {
	is_refused 2 'needs --connect' devssh-resolve --nc train.host
	is_refused 2 'needs --connect' devssh-resolve train.rank1
	assert_prints "$(job_endpoint "$train")" as_alice devssh-resolve train.node1
}

@test "--check looks at the place that is named" {
	assert_contains "$(as_alice devssh check train.rank3)" 'step 0, rank 3, in its container on node2'
}

@test "--places lists names that lead somewhere" {
	assert_equal "$(as_alice devssh-resolve --places train | sort | xargs)" \
		"$(echo train.{batch,host,node1,node2,rank0,rank1,rank2,rank3,step0})"
}

@test "under a launcher, the ranks are its children, by RANK" {
	start_launchers launched
	assert_prints 'node2 3 1' ssh_job launched.rank3 'echo $SLURMD_NODENAME $RANK $LOCAL_RANK'
	assert_prints 'node1 1 1' ssh_job launched.rank1 'echo $SLURMD_NODENAME $RANK $LOCAL_RANK'
}

@test "a rank of two steps is ambiguous, and the names that are offered work" {
	local task="--container-image=$BUSYBOX sh -c 'echo begun; exec sleep 3600'"

	start_job --nodelist=node1 --wrap "srun --overlap $task & srun --overlap $task"
	eventually have_begun "$job" 2
	is_refused 5 "$job.node1.step1.rank0" devssh shell "$job.rank0"
	assert_prints 1 ssh_job "$job.node1.step1.rank0" 'echo $SLURM_STEP_ID'
	is_refused 5 'runs 2 steps' devssh exec --all "$job" -- true
	run -255 ssh_job "$job" true
	assert_matches "$output" "as in ($job\.step[01])\.lab, or none, with $job\.host\.lab"
	assert_prints 'node1 0 busybox' ssh_job "${BASH_REMATCH[1]}" "$WHO"
}

@test "--submit takes a place of a live job, and any other name whole" {
	printf '#!/bin/sh\nexec sleep 3600\n' | install --owner=alice /dev/stdin /home/alice/dev.sh
	assert_prints "$train" as_alice devssh exec --submit=dev.sh train.host -- printenv SLURM_JOB_ID
	assert_prints train.v2 as_alice devssh exec --submit=dev.sh train.v2 -- printenv SLURM_JOB_NAME
}
