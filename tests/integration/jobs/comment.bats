#!/usr/bin/env bats
# The server's tag in the job comment.
# shellcheck disable=SC2016 # the jobs expand these

load ../helpers

@test "the tag names an open port, the job, its restart count and its step" {
	start_job
	assert_matches "$(job_comment "$job")" \
		"^devssh=node[12]:52[0-9]{3},job=$job,restart=0,step=batch(,[a-z]+=[^ ,]+)*\$"
	run -0 as_alice ssh-keyscan -T 20 -p "$(job_port "$job")" "$(job_node "$job")"
	assert_contains "$output" ecdsa-sha2-nistp256
}

@test "the user's text is kept byte for byte" {
	text=$' two  spaces\t"quotes" $(id) %s \\ caf\xc3\xa9 devssh= \nnext line '
	start_job --comment="$text"
	comment=$(job_comment "$job")
	assert_equal "${comment% devssh=node*}" "$text"
}

@test "a tag copied from another job is replaced" {
	start_job --comment='before devssh=node2:52000,job=9999,restart=0,step=0 after'
	assert_matches "$(job_comment "$job")" "^before after devssh=[^ ]*,job=$job,[^ ]*\$"
}

@test "the tag goes when its task ends, if Slurm leaves time, and the user's text stays" {
	after_test rm -f /home/alice/enough
	job=$(submit --comment=mine --ntasks=2 \
		--wrap 'srun --devssh sh -c "until [ -e enough -a \$SLURM_PROCID = 0 ]; do sleep 0.1; done"')
	eventually job_is_ready "$job"
	touch /home/alice/enough
	eventually assert_prints mine job_comment "$job"
	job_is "$job" RUNNING
}

@test "jobs on one node get a port each, and no other job's comment changes" {
	other=$(submit --nodelist=node1 --comment=untouched)
	for _ in 1 2 3 4; do
		start_job --nodelist=node1
		job_port "$job" >>"$BATS_TEST_TMPDIR/ports"
	done
	assert_equal "$(sort -u "$BATS_TEST_TMPDIR/ports" | wc -l)" 4
	assert_prints untouched job_comment "$other"
}

@test "a script that sets its own comment as it starts keeps its text" {
	job=$(submit --devssh --array=1-8 \
		--wrap 'scontrol update "JobId=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID" Comment=mine; exec sleep 3600')
	eventually assert_prints 8 pgrep --count --uid alice --exact sleep
	eventually not pgrep --exact devssh-announce
	assert_prints 8 grep -c ^mine < <(job_field "$job" %k)
}

@test "an overwritten tag returns beside the new text at the next connection" {
	start_job
	endpoint=$(job_endpoint "$job")
	as_alice scontrol update "JobId=$job" Comment=epoch-3
	ssh_from_login "$job" true
	eventually job_is_ready "$job"
	assert_matches "$(job_comment "$job")" "^epoch-3 devssh=$endpoint,"
}
