# shellcheck shell=bash disable=SC2154 # the helpers set `job`
# Attach steps, and the obstacles that call for them.

# attach_steps JOB: the ids of those that run.
attach_steps() {
	on login root squeue --noheader --steps --jobs="$1" --format='%j %i' | sed -n 's/^devssh //p'
}

# ssh_with RESOLVER_ARGUMENTS COMMAND...: from the laptop. The arguments are one word.
ssh_with() {
	ssh_job "-oProxyCommand=ssh login devssh-resolve --connect $1" any "${@:2}"
}

# block_ports NODE VERDICT: has the node drop or reject what comes from outside for devssh's ports.
block_ports() {
	set_settings ports=20000-20099
	after_test on "$1" root nft delete table inet devssh
	on "$1" root nft "add table inet devssh;
		add chain inet devssh input { type filter hook input priority 0; };
		add rule inet devssh input iifname != lo tcp dport 20000-20099 $2"
}

# Has a job_submit plugin refuse every change to a job. It starts Slurm afresh.
refuse_updates() {
	cat >/etc/slurm/job_submit.lua <<-'EOF'
		function slurm_job_submit(job, partitions, uid) return slurm.SUCCESS end
		function slurm_job_modify(change, job, partitions, uid) return slurm.ERROR end
	EOF
	set_slurm_conf JobSubmitPlugins=lua
}

# steps_spent JOB: how many steps it has had. Asking spends one more.
steps_spent() {
	as_alice srun --jobid="$1" --overlap --nodes=1 --ntasks=1 printenv SLURM_STEP_ID
}

# kept_for JOB: its attach and tunnel daemons, and their sruns.
kept_for() {
	processes_of alice | grep -E -- "--jobid=$1 |--connect .* $1\.lab" | grep -v 'devssh-node sessions' || true
}

# end_kept JOB SIGNAL: all of those end.
end_kept() {
	kept_for "$1" | awk '{ print $2 }' | signal_all "$2"
	eventually assert_prints '' kept_for "$1"
}

# race COUNT: that many logins to $job at once all get in.
race() {
	local i

	for ((i = 0; i < $1; i++)); do
		background "racer$i" ssh_job "$job" true
	done
	for ((i = 0; i < $1; i++)); do
		finish "racer$i" && assert_status 0 || return
	done
}

# has_clean_record JOB: no step of it has failed.
has_clean_record() {
	assert_contains "$(as_alice scontrol --details show job "$1")" 'DerivedExitCode=0:0'
}
