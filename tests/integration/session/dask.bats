#!/usr/bin/env bats
# A real user of the Slurm commands in a container.

load ../helpers
load ../lib/conda

@test "dask-jobqueue scales to two workers, computes a sum, and cancels them" {
	local sum first second

	needs_conda
	set_up_laptop
	start_job --container-image="$DEBIAN" "$MOUNT_CONDA"
	run -0 --separate-stderr ssh_job "$job" "$CONDA_ENVIRONMENT/bin/python" - <"$PROGRAMS/dask_sum.py"
	read -r sum first second <<<"${output//$'\n'/ }"
	assert_equal "$sum" 5050
	[[ $first != "$second" ]]
	eventually job_is "$first" CANCELLED
	eventually job_is "$second" CANCELLED
	job_is "$job" RUNNING
}
