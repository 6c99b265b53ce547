#!/usr/bin/env bats
# Awkward text in what a user gives to a job or to devssh-resolve.
# shellcheck disable=SC2154,SC2016 # the helpers set `job`; the session expands these

load ../helpers
load ../lib/audit
load ../lib/resolve
load ../lib/text

setup_file() {
	set_up_laptop
	install -d -m 1777 /srv/open
}

teardown() {
	assert_nothing_ran && clean_up
}

# shows_escaped STATUS ARGUMENT...: the resolver's one message quotes $ODDER.
shows_escaped() {
	resolve_fails "$1" "$ODDER_SHOWN" "${@:2}" && assert_tame "$stderr"
}

@test "a job's name, comment, directory and key file stay as they are, and are shown escaped" {
	directory=/home/alice/$ODDER out=/srv/open/out
	after_test rm -rf "$directory"
	as_alice mkdir "$directory"
	as_alice ssh-keygen -q -t ed25519 -N '' -f /srv/open/guest
	as_alice cp /srv/open/guest.pub "$directory/$ODDER"
	start_job -J "$ODDER" --comment="$ODDER" --chdir="$directory" --output="$out" \
		--devssh-keys="$directory/$ODDER"
	eventually grep -q 'is ready' "$out"
	endpoint=$(resolve -- "$ODDER")
	assert_prints "devssh: job $job is ready on $endpoint; connect with: ssh $job.lab" cat "$out"
	assert_contains "$(job_comment "$job")" "$ODDER"
	assert_prints "$ODDER" ssh_job "$job" printenv SLURM_JOB_NAME

	run -0 ssh_job -tt "$job" <<<'printf %s "$PWD" >/srv/open/where; exit'
	# The terminal's echo of what was typed may come first.
	assert_equal "$(grep --max-count=1 ^devssh: <<<"$output")" "devssh: job $job, step batch, on the host ${endpoint%:*}"$'\r'
	assert_prints "$directory" cat /srv/open/where
	ssh_directly alice "$job" -i /srv/open/guest

	chmod g+w "$directory"
	assert_denied ssh_directly alice "$job" -i /srv/open/guest
	eventually has_logged "$job" "ignoring the keys in /home/alice/$ODDER_SHOWN/$ODDER_SHOWN: "
	assert_tame "$(server_log -- "$ODDER")$(resolve --check -- "$ODDER")$(audited "$job")"
}

@test "a key file that is refused is named escaped, at submission and in the job" {
	run ! submit --devssh-keys="/home/alice/$ODDER"
	# The next line is sbatch's own.
	assert_contains "${lines[0]}" "devssh: --devssh-keys: /home/alice/$ODDER_SHOWN: "

	after_test rm -f "/home/alice/$ODDER"
	as_alice cp .ssh/authorized_keys "$ODDER"
	job=$(submit --hold --devssh-keys="$ODDER")
	rm "/home/alice/$ODDER"
	as_alice scontrol release "$job"
	eventually job_has_printed "$job" "devssh: ignoring the keys in /home/alice/$ODDER_SHOWN: "
	assert_tame "$(job_output "$job")"
}

@test "--check escapes the job's HOME and PATH" {
	after_test rm -rf "/srv/open/$ODDER"
	as_alice mkdir "/srv/open/$ODDER"
	ln -s /bin/tar "/srv/open/$ODDER/tar"
	job=$(as_alice env HOME="/srv/open/$ODDER" PATH="/srv/open/$ODDER:/usr/bin:/bin" \
		sbatch --parsable --devssh --wrap 'exec sleep 3600')
	eventually job_is_ready "$job"
	run -0 resolve --check "$job"
	assert_contains "$output" "the home, /srv/open/$ODDER_SHOWN, "
	assert_contains "$output" "ok tar is /srv/open/$ODDER_SHOWN/tar"
	assert_tame "$output"
}

@test "the list of several containers escapes the names of their processes" {
	start_job --nodelist=node1
	for step in 0 1; do
		background "step$step" as_alice srun --jobid="$job" --overlap --container-image="$DEBIAN" \
			bash -c 'ln -s /bin/sleep "/tmp/$0" && echo named && exec "/tmp/$0" 3600' $'\e[2J) %s\n$(>ran'
		eventually has_printed "step$step" named
	done
	shown='step 0 (\x1b[2J) %s\x0a$(>ran), step 1 (\x1b[2J) %s\x0a$(>ran);'
	check_lists_them() {
		assert_contains "$(resolve --check "$job")" "$shown"
	}
	eventually check_lists_them
	run -255 ssh_job "$job" true
	assert_contains "${output//\\\\/\\}" "$shown"
	assert_tame "${output//$'\r'/}"
	eventually has_logged "$job" "$shown"
}

@test "the resolver's messages escape its arguments" {
	for action in --nc --connect --log --wait; do
		shows_escaped 3 "$action" -- "no $ODDER"
	done
	for option in --node --step --clusters --wait; do
		shows_escaped 2 --connect "$option=$ODDER" 1
	done
	shows_escaped 2 "--ssh-config=$ODDER"
	shows_escaped 2 "--$ODDER"
	run -1 resolve --submit="$ODDER" dev
	assert_contains "$output" "$ODD_SHOWN"
	assert_tame "$output"
	run -3 resolve --check -- "no $ODDER"
	assert_contains "$output" "$ODDER_SHOWN"
	assert_tame "$output"
}

@test "--submit takes any name and script, and twins of that name are told apart" {
	after_test rm -f "/home/alice/$ODDER"
	printf '#!/bin/sh\nexec sleep 3600\n' >"/home/alice/$ODDER"
	run -0 resolve --submit="$ODDER" -- "$ODDER"
	assert_tame "$output"
	assert_equal "$(resolve --list --json | jq --raw-output '.[].name')" "$ODDER"
	start_job -J "$ODDER"
	shows_escaped 5 -- "$ODDER"
}
