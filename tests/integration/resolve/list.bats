#!/usr/bin/env bats
# devssh-resolve --list, and the bash completion that is built on it.
# shellcheck disable=SC2154,SC2016 # the helpers set `job`; some text is for other shells

load ../helpers
load ../lib/keyboard
load ../lib/resolve

# from_json JQ_ARGUMENT...
from_json() {
	resolve --list --json | jq --compact-output --raw-output "$@"
}

lookups() {
	requests 'REQUEST_[JN]O[BD][A-Z_]*INFO[A-Z_]*'
}

endpoints_are() {
	assert_prints "$1" from_json 'map(.endpoint | values) | length'
}

@test "the list has the caller's live jobs, and no others" {
	assert_prints '[]' resolve --list --json
	as_alice scancel "$(submit --hold)"
	OWNER=bob submit --hold
	start_job -J train --nodelist=node1
	array=$(submit --hold -J sweep --array=1-3)
	run -0 resolve --list
	assert_equal "$(tr -s ' ' <<<"$output")" "ID NAME STATE REASON NODES ENDPOINT
$job train RUNNING - node1 $(job_endpoint "$job")
${array}_[1-3] sweep PENDING JobHeldUser - -"
	assert_prints "[\"$job\",\"train\",\"RUNNING\",null,\"node1\",\"$(job_endpoint "$job")\"]" \
		from_json '.[0] | [.id, .name, .state, .reason, .nodes, .endpoint]'
	assert_prints '["JobHeldUser",null,null]' from_json '.[1] | [.reason, .nodes, .endpoint]'
}

@test "a stale or starting tag gives no endpoint" {
	start_plain_job
	for extra in ,step=7 ,state=starting ,restart=1; do
		publish "$job" node1:4000 "$extra"
		endpoints_are 0
	done
	publish "$job" node1:4000
	endpoints_are 1
}

@test "six servers in steps of their own cost three requests" {
	for node in node1 node2 node1 node2 node1 node2; do
		submit --nodelist="$node" --wrap 'srun --devssh sleep 3600'
	done
	eventually endpoints_are 6
	before=$(lookups)
	endpoints_are 6
	assert_prints $((before + 3)) lookups
}

@test "names stay text" {
	name=$'a"b\\\n\e[2Jé'
	submit --hold -J "$name"$'\xff'
	run -0 resolve --list
	assert_equal "${#lines[@]}" 2
	assert_contains "$output" 'a"b\\x0a\x1b[2Jé\xff'
	assert_prints "$name"$'\xef\xbf\xbd' from_json '.[0].name'
	resolve --list --json | python3 -c 'import json, sys; json.loads(sys.stdin.buffer.read())'
}

@test "bash completes every option, and a script's path" {
	run -0 typing $'devssh-resolve --\t\t\t'
	for option in $(resolve --help | grep -oE -- '--[a-z][a-z-]+' | sort -u); do
		assert_contains "$output" "$option"
	done
	touch /home/alice/some-script
	assert_contains "$(typing $'devssh-resolve --subm\tsome-s\t12')" '--submit=some-script 12'
}

@test "bash completes any name to a word that means that job" {
	local -A jobs

	for name in 'a b' 'b$(touch ran)' 'c`touch ran`!x' "d'\"\\" 'e:f=g@h' 'f*' 'gé"'; do
		jobs[${name:0:1}]=$(submit --hold -J "$name")
	done
	for letter in "${!jobs[@]}"; do
		for quote in '' \' \"; do
			assert_contains "$(typing "devssh-resolve $quote$letter"$'\t')" "job ${jobs[$letter]} is queued"
		done
	done
	for start in e:f e:f=g@ 'e\:'; do
		assert_contains "$(typing "devssh-resolve --nc $start"$'\t')" "job ${jobs[e]} is queued"
	done
	not test -e /home/alice/ran
}

@test "bash offers an id for a name that cannot be shown, and a dash only after --" {
	job=$(submit --hold -J $'a\e[2J\nb')
	dashed=$(submit --hold --job-name=-x)
	assert_contains "$(typing $'devssh-resolve \t')" "job $job is queued"
	assert_contains "$(typing $'devssh-resolve -- -\t')" "job $dashed is queued"
}

@test "--names has each name once, and each leads to one job" {
	local array name

	array=$(submit -J sweep --array=1-4%2)
	submit -J sweep_1
	submit -J twin --hold
	submit -J twin --hold
	eventually assert_prints $'RUNNING\nRUNNING\nRUNNING' as_alice squeue --noheader --states=running --format=%T
	run -0 resolve --list --names
	assert_equal "$(sort <<<"$output" | uniq | wc -l) ${#lines[@]}" '6 6'
	assert_contains "$output" "${array}_3"
	for name in "${lines[@]}"; do
		assert_matches "$(resolve --places "$name" 2>&1)" "^$name\.node|job [0-9_]+ is queued"
	done
}
