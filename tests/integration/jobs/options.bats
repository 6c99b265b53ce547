#!/usr/bin/env bats
# --devssh on srun, sbatch and salloc, and what the job shows for it.

load ../helpers

setup_file() {
	set_up_laptop
}

server_count() {
	pgrep --count --exact devsshd || true
}

@test "srun, sbatch and salloc list the option" {
	for command in srun sbatch salloc; do
		run -0 as_alice "$command" --help
		assert_matches "$output" '--devssh +[A-Za-z]'
	done
}

@test "srun --devssh, then ssh NAME.CLUSTER, lands in the container" {
	background srun as_alice srun --devssh -J train --container-image="$DEBIAN" sleep 3600
	eventually has_printed srun 'is ready'
	assert_prints debian laptop ssh train.lab cat /etc/devssh-image
}

@test "the ready line goes to stderr, once, and says how to connect" {
	background srun as_alice srun --devssh sh -c 'echo mine; exec sleep 3600'
	eventually has_printed srun 'is ready'
	eventually has_printed srun mine
	job=$(as_alice squeue --noheader --format=%i)

	assert_prints "devssh: job $job is ready on $(job_endpoint "$job"); connect with: ssh $job.lab" \
		grep devssh "$BATS_TEST_TMPDIR/srun.err"
	assert_prints mine cat "$BATS_TEST_TMPDIR/srun.out"
	assert_prints "$job" ssh_job "$job" 'echo "$SLURM_JOB_ID"'
}

@test "#SBATCH --devssh works" {
	job=$(printf '%s\n' '#!/bin/sh' '#SBATCH --devssh' 'sleep 3600' | as_alice sbatch --parsable)
	eventually job_has_printed "$job" "devssh: job $job is ready"
	assert_prints "$job" ssh_job "$job" 'echo "$SLURM_JOB_ID"'
}

@test "--export=NONE does not lose the option" {
	start_job --export=NONE
	assert_prints "$job" ssh_job "$job" 'echo "$SLURM_JOB_ID"'

	background srun as_alice srun --devssh --export=NONE -J bare /bin/sleep 3600
	eventually has_printed srun 'is ready'
	assert_prints bare ssh_job bare 'echo "$SLURM_JOB_NAME"'
}

@test "salloc --devssh serves the step that it runs" {
	background salloc as_alice salloc --devssh -J held srun --container-image="$BUSYBOX" sleep 3600
	eventually has_printed salloc 'is ready'
	assert_prints busybox ssh_job held cat /etc/devssh-image
}

@test "salloc --devssh serves its interactive step" {
	set_slurm_conf LaunchParameters=use_interactive_step
	# An input that never ends.
	mkfifo "$BATS_TEST_TMPDIR/keyboard"
	background salloc laptop ssh -tt login salloc --devssh -J shell <>"$BATS_TEST_TMPDIR/keyboard"
	eventually has_printed salloc 'is ready'
	assert_matches "$(ssh_job shell 'echo "$SLURM_JOB_NAME on $(hostname)"')" '^shell on node[12]$'
}

@test "many tasks on two nodes get one server, beside task 0" {
	background srun as_alice srun --devssh -J wide --nodes=2 --ntasks=4 \
		sh -c 'echo "task $SLURM_PROCID"; exec sleep 3600'
	for text in 'is ready' task\ {0..3}; do
		eventually has_printed srun "$text"
	done
	assert_prints '0 node1' ssh_job wide 'echo "$SLURM_PROCID $(hostname)"'
	assert_prints 1 server_count
}

@test "an inner srun does not inherit the option" {
	start_job --wrap 'srun sh -c "echo inner; exec sleep 3600"'
	eventually job_has_printed "$job" inner
	eventually job_has_printed "$job" 'is ready'
	assert_prints 1 server_count
	assert_contains "$(job_comment "$job")" step=batch
}

@test "a job submitted from a job, or from a session, does not inherit the option" {
	nested='sbatch --parsable --wrap "echo begun; exec sleep 3600"'
	start_job --wrap "$nested >nested; exec sleep 3600"
	eventually task_pid "$job"

	for child in "$(</home/alice/nested)" "$(ssh_job "$job" "$nested")"; do
		eventually job_has_printed "$child" begun
		assert_prints '' job_comment "$child"
	done
	assert_prints 1 server_count
}

@test "of several steps that ask, the newest is published" {
	job=$(submit --wrap 'srun --overlap --devssh sleep 3600 &
		until [ -e next ]; do sleep 0.1; done; srun --overlap --devssh sleep 3600')
	after_test rm -f /home/alice/next
	eventually job_is_ready "$job"
	assert_prints 0 ssh_job "$job" 'echo "$SLURM_STEP_ID"'

	# Step 1 is that of the sessions.
	touch /home/alice/next
	eventually assert_prints 2 ssh_job "$job" 'echo "$SLURM_STEP_ID"'
	assert_equal "$(job_comment "$job" | grep -o devssh= | wc -l)" 1
}

@test "the task keeps its input, output and status, and gets no descriptor of ours" {
	run -7 --separate-stderr as_alice srun --devssh sh -c 'cat; exit 7' <<<hello
	assert_output hello
	assert_prints "$(as_alice srun ls /proc/self/fd)" as_alice srun --devssh ls /proc/self/fd
}

@test "the task has no child of ours to wait for" {
	run -0 --separate-stderr as_alice srun --devssh sh -c 'exec cat /proc/$$/task/$$/children'
	assert_output ''
}
