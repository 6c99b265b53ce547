#!/usr/bin/env bats
# devssh-resolve --submit.
# shellcheck disable=SC2154,SC2016 # the helpers set `job`; some text is for other shells

load ../helpers
load ../lib/resolve

# write_script [LINE...]: alice's ~/dev.sh
write_script() {
	printf '%s\n' '#!/bin/sh' "$@" 'exec sleep 3600' >/home/alice/dev.sh
}

setup() {
	write_script
}

live_jobs() {
	as_alice squeue --me --noheader --format=%i
}

# Has `resolve_slowly` run the real sbatch only once ~/go exists.
hold_sbatch() {
	preserve /home/alice/slow
	preserve /home/alice/go
	install -d -o alice /home/alice/slow
	printf '%s\n' '#!/bin/sh' 'echo $PPID >slow/caller' \
		'until [ -e go ]; do sleep 0.05; done' 'PATH=${PATH#*:} exec sbatch "$@"' \
		>/home/alice/slow/sbatch
	chmod +x /home/alice/slow/sbatch
}

resolve_slowly() {
	as_alice sh -c 'PATH=$HOME/slow:$PATH exec devssh-resolve "$@"' sh "$@"
}

@test "ssh starts the job, and the next ssh finds it" {
	set_up_laptop
	proxy="-oProxyCommand=ssh login devssh-resolve --connect '--submit=~/dev.sh' dev"
	run -0 --separate-stderr ssh_job "$proxy" dev 'echo $SLURM_JOB_NAME; cat' <<<typed
	assert_output $'dev\ntyped'
	job=$(live_jobs)
	assert_contains "$stderr" "submitted job $job"
	assert_prints "$job" ssh_job "$proxy" dev 'echo $SLURM_JOB_ID'
	assert_prints "$job" live_jobs
}

@test "callers that race from two hosts submit once" {
	before=$(requests REQUEST_SUBMIT_BATCH_JOB)
	for i in 1 2 3; do
		background "here$i" resolve --submit=dev.sh dev
		background "there$i" on node2 alice devssh-resolve --submit=dev.sh Dev
	done
	for caller in {here,there}{1,2,3}; do
		finish "$caller"
		assert_status 0
		assert_output "$(job_endpoint "$(live_jobs)")"
	done
	assert_prints $((before + 1)) requests REQUEST_SUBMIT_BATCH_JOB
}

@test "the sbatch of a killed submitter keeps its turn" {
	hold_sbatch
	background first resolve_slowly --submit=dev.sh dev
	eventually test -s /home/alice/slow/caller
	kill -KILL "$(</home/alice/slow/caller)"
	finish first
	background second resolve --submit=dev.sh dev
	eventually has_printed second 'another devssh-resolve is submitting "dev"'
	touch /home/alice/go
	finish second
	assert_status 0
	assert_lacks "$stderr" 'submitted job'
	assert_output "$(job_endpoint "$(live_jobs)")"
}

@test "where the lock is not shared, the later job withdraws" {
	hold_sbatch
	background late resolve_slowly --submit=dev.sh dev
	eventually test -s /home/alice/slow/caller
	rm /home/alice/.config/devssh/submit-*.lock
	endpoint=$(resolve --submit=dev.sh dev)
	job=$(live_jobs)
	touch /home/alice/go
	finish late
	assert_status 0
	assert_output "$endpoint"
	assert_contains "$stderr" "cancelled job $((job + 1)), as job $job of that name came first"
	eventually assert_prints "$job" live_jobs
}

@test "a lock that cannot be made does not stop the job" {
	resolve --known-hosts
	chmod u-w /home/alice/.config/devssh
	after_test chmod u+w /home/alice/.config/devssh
	run -0 resolve --submit=dev.sh unlocked
	assert_contains "$output" 'going on without the lock'
}

@test "a queued job is not submitted again, but an ended one is" {
	job=$(submit --hold -J dev)
	run -4 resolve --submit=dev.sh --wait=1s dev
	assert_prints "$job" live_jobs
	as_alice scancel "$job"
	run -0 --separate-stderr resolve --submit=dev.sh dev
	assert_output "$(job_endpoint "$((job + 1))")"
}

@test "any name and path stay text" {
	name=$'-../a b/$(touch ran);\n'$(printf 'x%.0s' {1..300})
	cp /home/alice/dev.sh '/home/alice/-a b;.sh'
	run -0 resolve '--submit=-a b;.sh' -- "$name"
	assert_prints "$name" job_field "$(live_jobs)" %j
	not test -e /home/alice/ran
}

@test "a script that has sbatch stay, or keep quiet, works too" {
	write_script '#SBATCH --wait --quiet'
	run -0 --separate-stderr resolve --submit=dev.sh dev
	assert_output "$(job_endpoint "$(live_jobs)")"
}

@test "a refusal is passed on" {
	resolve_fails 2 '12 is an id' --submit=dev.sh 12
	resolve_fails 1 'Unable to open file missing.sh' --submit=missing.sh dev
	write_script '#SBATCH --partition=nowhere'
	resolve_fails 1 'invalid partition specified: nowhere' --submit=dev.sh dev
	assert_prints '' live_jobs
}
