#!/usr/bin/env bats
# Configless mode: only the controller has /etc/slurm.

load ../helpers
load ../lib/shapes

setup_file() {
	local node

	set_up_laptop
	mkdir /srv/nothing
	for node in node1 node2; do
		on "$node" root mount --bind /srv/nothing /etc/slurm
	done
	echo --conf-server=login >/etc/slurm/slurmd.args
	set_slurm_conf SlurmctldParameters=enable_configless
	keep_slurm_files
	start_job -J train --nodelist=node1 "$IN_DEBIAN"
	keep_job "$job"
	export job
}

# A login node that runs slurmd or sackd has the files where they put them.
use_cache_on_login() {
	cache=$(shared_directory)
	on node1 root cp -RL /run/slurm/conf "$cache"
	on login root mkdir -p /run/slurm
	cover login /run/slurm "$cache"
	cover login /etc/slurm /srv/nothing
}

assert_plugin_is_found() {
	assert_matches "$output" 'ok[^'$'\n'']*plugin'
}

@test "a job is entered, and its session has Slurm's commands" {
	use_cache_on_login
	lands_in train debian node1
	assert_prints train ssh_job train squeue --noheader --format=%j
	assert_prints node1 ssh_job train srun --overlap hostname
	inner=$(ssh_job train 'sbatch --parsable --devssh --nodelist=node2 --wrap "sleep 3600"')
	eventually job_is_ready "$inner"
	assert_prints node2 ssh_job "$inner" hostname
}

@test "a step is entered whose srun asked the controller for its files" {
	cover login /etc/slurm /srv/nothing
	background srun as_alice env SLURM_CONF_SERVER=login srun --devssh -J step "$IN_BUSYBOX" sleep 3600
	eventually has_printed srun 'is ready'
	through='-oProxyCommand=ssh login SLURM_CONF_SERVER=login devssh-resolve --connect step'
	assert_prints busybox ssh_job "$through" step cat /etc/devssh-image
	assert_prints step ssh_job "$through" step squeue --noheader --name=step --format=%j
}

@test "--check finds the plugin among the cached files" {
	use_cache_on_login
	run resolve --check
	assert_status 0
	assert_plugin_is_found
}

@test "--check finds the plugin among the controller's files" {
	cover login /etc/slurm /srv/nothing
	run as_alice env SLURM_CONF_SERVER=login devssh-resolve --check
	assert_status 0
	assert_plugin_is_found
}

@test "an attach step has the settings that its node has cached" {
	cover login /etc/slurm /srv/nothing
	run -0 as_alice env SLURM_CONF_SERVER=login sbatch --parsable --nodelist=node2 --wrap 'exec sleep 3600'
	eventually task_pid "$output"
	assert_matches "$(as_alice env SLURM_CONF_SERVER=login devssh exec "$output" -- printenv SSH_CONNECTION)" \
		' 52[0-9]{3}$'
}
