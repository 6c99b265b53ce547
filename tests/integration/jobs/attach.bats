#!/usr/bin/env bats
# --connect to jobs, and to nodes, that have no server.
# shellcheck disable=SC2154,SC2016 # the helpers set `job`; the job's shell expands its commands

load ../helpers
load ../lib/attach
load ../lib/resolve

setup_file() {
	set_up_laptop
}

WHERE='echo "$SLURM_JOB_ID $(hostname) $(cat /etc/devssh-image 2>/dev/null || echo host)"'

has_sleepers() {
	assert_prints "$1" pgrep --count --exact --uid alice sleep
}

@test "a job without --devssh: its environment, cgroup and comment, and no chatter" {
	start_plain_job --comment='my own' --export=ALL,MARK=mine
	eventually task_pid "$job"
	run --separate-stderr ssh_job "$job" 'echo "$MARK"; cat /proc/self/cgroup'
	assert_status 0
	assert_equal "${lines[0]}" mine
	assert_contains "$output" "/job_$job/"
	assert_equal "$stderr" ''
	assert_prints 'my own' job_comment "$job"

	run -0 resolve --check "$job"
	assert_contains "$output" "warn job $job is running but has no devssh server, so only --connect"
	assert_contains "$output" "ok job $job can be reached at node1:"
}

@test "a container job without --devssh, and --host" {
	start_plain_job --container-image="$DEBIAN"
	eventually has_sleepers 1
	assert_prints "$job node1 debian" ssh_job "$job" "$WHERE"
	assert_prints "$job node1 host" ssh_with "--host $job" "$WHERE"
}

@test "salloc --no-shell gets all its resources, whatever the caller's options for srun" {
	as_alice salloc --no-shell -J bare -w node2 --ntasks=2 --gpus-per-task=1 --mem=300M
	run --separate-stderr ssh_job \
		'-oProxyCommand=ssh login env SLURM_JOB_ID=999 SLURM_LABELIO=1 SLURM_GRES=none SRUN_CPUS_PER_TASK=9 PYXIS_CONTAINER_IMAGE=absent devssh-resolve --connect bare' \
		any 'echo "$(hostname) $SLURM_CPUS_ON_NODE $CUDA_VISIBLE_DEVICES"'
	assert_status 0
	assert_equal "${lines[0]}" 'node2 2 0,1'
	assert_matches "$(as_alice scontrol show step)" 'TRES=cpu=2,[^ ]*mem=(0|300M)'
}

@test "GPUs that were asked for per job" {
	start_plain_job -N2 --nodelist=node1,node2 --gpus=4
	assert_prints 0,1 ssh_with "--node=node2 $job" printenv CUDA_VISIBLE_DEVICES
}

@test "an attach step does not wait for what another step holds" {
	start_plain_job -c2 --gres=gpu:2 --mem=300M --wrap 'srun --exclusive -c2 --mem=300M sleep 3600'
	eventually has_sleepers 1
	assert_prints 0,1 ssh_job "$job" printenv CUDA_VISIBLE_DEVICES
}

@test "an attach step gets GPUs of a type, whether or not the job named it" {
	printf 'Name=gpu Type=%s File=/dev/nvidia%s\n' a100 0 v100 1 >/etc/slurm/gres.conf
	sed -i 's/Gres=gpu:2/Gres=gpu:a100:1,gpu:v100:1/' /etc/slurm/slurm.conf
	cluster-service reset
	for asked in gpu:1=1 gpu:v100:1=1 gpu:2=2 gpu:a100:1,gpu:v100:1=2; do
		start_plain_job --gres="${asked%=*}"
		assert_prints "${asked#*=}" ssh_job "$job" printenv SLURM_GPUS_ON_NODE
		cancel_all_jobs
	done
}

@test "--node reaches the container on the other node, from a session too" {
	start_job -N2 --wrap "srun --container-image=$DEBIAN sleep 3600"
	eventually has_sleepers 2
	local comment
	comment=$(job_comment "$job")
	assert_prints "$job node2 debian" ssh_with "--node=node2 $job" "$WHERE"
	assert_prints "$comment" job_comment "$job"

	run --separate-stderr ssh_job "$job" "echo SSH-2.0-test | devssh-resolve --connect --node=node2 $job"
	assert_status 0
	assert_matches "${lines[0]}" '^SSH-2.0-OpenSSH'
	resolve_fails 1 "job $job does not run on login; give --node one of node[1-2]" --connect --node=login "$job"
}

@test "--step goes to a node where that step runs" {
	start_job -N2 --wrap "srun -N1 -n1 -w node2 --container-image=$BUSYBOX sleep 3600"
	eventually has_sleepers 1
	assert_prints "$job node2 busybox" ssh_with "--step=0 $job" "$WHERE"
	assert_prints "$job node1 host" ssh_with "--step=batch $job" "$WHERE"
	resolve_fails 1 "step 0 of job $job does not run on node1; leave out --node, or choose from node2" \
		--connect --step=0 --node=node1 "$job"
	resolve_fails 1 "step 77 of job $job does not run" --connect --step=77 "$job"
	run resolve --check --step=0 "$job"
	assert_contains "$output" "can be reached at node2:"
	assert_contains "$output" "step 0, in its container on node2"
	run -0 resolve --check --host --node=node2 "$job"
	assert_contains "$output" "on the host node2"
}

@test "each task of an array without --devssh" {
	job=$(submit --array=1-2)
	eventually has_sleepers 2
	assert_prints 1 ssh_job "${job}_1" printenv SLURM_ARRAY_TASK_ID
	assert_prints 2 ssh_job "${job}_2" printenv SLURM_ARRAY_TASK_ID
}

@test "each component of a heterogeneous job without --devssh" {
	job=$(as_alice sbatch --parsable -w node1 : -w node2 --wrap 'exec sleep 3600')
	eventually has_sleepers 1
	assert_prints node1 ssh_with "$job+0" hostname
	assert_prints node2 ssh_with "$job+1" hostname
}

@test "attach=no is passed on" {
	set_settings attach=no
	start_plain_job
	resolve_fails 1 'devssh: this site sets attach=no' --connect "$job" </dev/null
}

@test "the settings that hold are the node's, not the login node's" {
	start_plain_job
	after_test on node1 root umount --lazy "$PLUGSTACK"
	echo "required $DEVSSH_PLUGIN attach=no" >/srv/node-plugstack
	on node1 root mount --bind /srv/node-plugstack "$PLUGSTACK"
	resolve_fails 1 'devssh: this site sets attach=no' --connect "$job" </dev/null
	has_clean_record "$job"

	set_settings attach=no
	echo "required $DEVSSH_PLUGIN ports=20007-20007" >/srv/node-plugstack
	assert_matches "$(ssh_job "$job" printenv SSH_CONNECTION)" ' 20007$'
}
