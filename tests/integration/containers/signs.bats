#!/usr/bin/env bats
# A job that uses containers is not entered on the host by its plain name. A refusal takes 10 s, so
# each test has several at once.
# shellcheck disable=SC2154,SC2016 # the helpers set `job` and `task`, and the job expands these

load ../helpers
load ../lib/resolve
load gates

setup_file() {
	set_up_gates
}

@test "before a script's container and between two, every route is refused with the host's name" {
	local script="./gate 1; $IN_DEBIAN true; ./gate 2; $IN_BUSYBOX sleep 3600" name between plain

	between=$(submit --devssh --wrap "$script")
	plain=$(submit --wrap "$script")
	open_gate 1 "$between"
	start_job --nodes=2 --wrap "$script"
	reaches_gate 2 "$between"
	reaches_gate 1 "$plain"
	eventually job_has_printed "$job" "for the host, use $job.host.lab"

	background connect ssh_job "$job" "$IMAGE"
	background nc ssh_plain "$job" "$IMAGE"
	background exec as_alice devssh exec "$job" -- sh -c "$IMAGE"
	background all as_alice devssh exec --all "$job" -- sh -c "$IMAGE"
	background rank ssh_job "$job.rank0" "$IMAGE"
	background node ssh_job "$job.node2" "$IMAGE"
	background between ssh_job "$between" "$IMAGE"
	background plain ssh_job "$plain" "$IMAGE"
	for name in connect nc exec all rank node; do
		was_refused "$name" 'its script has --container-image' JOB.host "$job.host.lab"
	done
	was_refused connect "$job.batch.lab"
	was_refused between "$between.host.lab"
	was_refused plain 'its script has --container-image' "$plain.host.lab"
	assert_prints host ssh_job "$job.host" "$IMAGE"
	assert_prints host ssh_job "$job.batch" "$IMAGE"
}

@test "a connection that comes just before the container waits for it" {
	start_job --wrap "./gate 1; $IN_DEBIAN sleep 3600"
	background early ssh_job "$job" "$IMAGE"
	eventually grep -q "login user=alice job=$job " /srv/log/syslog
	open_gate 1
	finish early
	assert_output debian
}

@test "the name leads to a container that runs only on another node than the server" {
	start_job --nodes=2 --wrap "$IN_DEBIAN --nodes=1 --ntasks=1 --nodelist=node2 sleep 3600"
	eventually container_runs
	assert_prints 'debian node2' ssh_job "$job" 'echo $(cat /etc/devssh-image) $SLURMD_NODENAME'
}

@test "a variable, a runtime's command, and a container that has come and gone are signs too" {
	local variable runtime unseen seen step

	variable=$(submit --devssh --nodes=2 --export=ALL,SRUN_CONTAINER=/bundle --wrap './gate 1')
	runtime=$(submit --devssh --wrap "./gate 1; ch-run ${DEBIAN%.sqsh} -- true")
	unseen=$(submit --devssh --wrap './hidden true; ./gate 1')
	step=$(submit --nodes=2 --wrap "./hidden -N1 -wnode1 --devssh sleep 3600; ./gate 1")
	seen=$(submit --devssh --wrap "unshare --map-root-user --root=${DEBIAN%.sqsh} sleep 3600; ./gate 1")
	for job in "$seen" "$step"; do
		eventually container_runs
		eventually job_is_ready "$job"
		assert_matches "$(ssh_job "$job" cat /etc/devssh-image)" 'debian|busybox'
		kill "$task"
	done
	for job in "$variable" "$runtime" "$unseen" "$seen" "$step"; do
		reaches_gate 1
		background "job$job" ssh_job "$job" "$IMAGE"
	done
	background other-node ssh_job "$variable.node2" "$IMAGE"
	was_refused "job$variable" 'it sets SRUN_CONTAINER'
	was_refused other-node 'uses a container'
	was_refused "job$runtime" 'its script has ch-run'
	for job in "$unseen" "$seen" "$step"; do
		was_refused "job$job" 'it has started one'
	done
}

@test "a job with no sign lands on the host, and its server asks for no script" {
	local before

	start_job --wrap "# $IN_DEBIAN true
		./gate 1"
	before=$(requests REQUEST_BATCH_SCRIPT)
	assert_prints host ssh_job "$job" "$IMAGE"
	assert_prints "$before" requests REQUEST_BATCH_SCRIPT
}

@test "a program's option that only begins like a container's is no sign" {
	start_job --wrap "srun sh -c 'exec sleep 3600' name --container_format=mp4"
	eventually task_pid "$job"
	assert_prints host ssh_job "$job" "$IMAGE"
}

@test "what is said beats what is inferred, on every route and node" {
	local said unsaid

	said=$(submit --devssh-place=container --nodes=2 --wrap './gate 1')
	unsaid=$(submit --devssh --wrap './gate 1')
	job=$(submit --devssh-place=host --nodes=2 --wrap "$IN_DEBIAN sleep 3600")
	eventually job_is_ready "$said"
	eventually job_is_ready "$unsaid"
	background said ssh_plain "$said" "$IMAGE"
	background other-node ssh_job "$said.node2" "$IMAGE"
	background named ssh_job "$unsaid.container" "$IMAGE"
	background step ssh_job "$unsaid.batch.container" "$IMAGE"

	eventually job_is_ready "$job"
	eventually container_runs
	assert_prints host ssh_job "$job" "$IMAGE"
	assert_prints host ssh_plain "$job" "$IMAGE"
	assert_prints host ssh_job "$job.node2" "$IMAGE"
	assert_prints debian ssh_job "$job.container" "$IMAGE"
	resolve_fails 2 'needs --connect' --nc "$job.container"
	background second as_alice srun --jobid="$job" --overlap --nodes=1 --ntasks=1 --nodelist=node2 \
		--devssh --container-image="$BUSYBOX" sleep 3601
	eventually has_printed second 'is ready on node2'
	assert_prints host ssh_plain "$job" "$IMAGE"

	was_refused said 'it has --devssh-place=container'
	was_refused other-node 'it has --devssh-place=container'
	was_refused named "job $unsaid has no container" "$unsaid.host.lab"
	was_refused step "step batch of job $unsaid has no container"
	assert_prints host ssh_job "$said.host" "$IMAGE"
}

@test "an salloc's options and containers count, while it runs no step" {
	local name

	background said as_alice salloc --job-name=said --devssh-place=container ./gate 1
	background asked as_alice salloc --job-name=asked --container-image="$BUSYBOX" ./gate 1
	background ended as_alice salloc --job-name=ended --devssh \
		sh -c "$IN_BUSYBOX sleep 3600; ./gate 1"
	background plain as_alice salloc --job-name=plain ./gate 1
	eventually has_printed ended 'is ready'
	pkill --uid alice --full '^[^ ]*sleep 3600$'
	for name in said asked ended plain; do
		eventually has_printed "$name" 'at gate 1'
		background "to-$name" ssh_job "$name" "$IMAGE"
	done
	for name in said asked ended; do
		was_refused "to-$name" container JOB.host
	done
	finish to-plain
	assert_output host
}

@test "a connection that is older than the container gets no new session, and its open one goes on" {
	local shared=-oControlPath=/home/alice/shared

	start_job --wrap './gate 1; ./hidden sleep 3600'
	background master ssh_job -MN "$shared" "$job"
	eventually test -S "$LAPTOP_HOME/shared"
	background open ssh_job "$shared" "$job" "./gate 2; $IMAGE"
	eventually has_printed open 'at gate 2'
	open_gate 1
	eventually container_runs

	run ! ssh_job "$shared" "$job" 'echo got in'
	assert_contains "$output" "this connection is on the host, and job $job has since turned out to use"
	assert_lacks "$output" 'got in'
	laptop touch fix.py
	run ! laptop scp "$shared" fix.py "$job.lab:/tmp/"
	on "$(job_node "$job")" root test ! -e /tmp/fix.py
	open_gate 2
	finish open
	assert_output $'at gate 2\nhost'
	assert_prints busybox ssh_job "$job" "$IMAGE"
}

@test "a connection that ends for another cause is not told a later one's refusal" {
	start_job --wrap "$IN_DEBIAN sleep 3600 & ./gate 1; $IN_BUSYBOX sleep 3601 & wait"
	eventually container_runs
	background first ssh_job -oLogLevel=ERROR "$job" 'echo landed; exec tail -f /dev/null'
	eventually has_printed first landed
	open_gate 1
	eventually pgrep --full '^[^ ]*sleep 3601$'
	run -255 ssh_job -oLogLevel=ERROR "$job" true
	assert_contains "$output" "job $job refused the session: job $job has several containers"
	for pid in $(pgrep --uid alice '^sshd'); do
		! grep -qs "/job_$job/" "/proc/$pid/cgroup" || kill -KILL "$pid" || true
	done
	finish first
	assert_contains "$stderr" "job $job closed the connection"
	assert_lacks "$stderr" 'several containers'
}

@test "with no plugin, the plain name is refused before the container, and --wait gets there" {
	set_plugstack "required $CONTAINER_PLUGIN"
	job=$(submit --wrap "./gate 1; $IN_DEBIAN sleep 3600")
	reaches_gate 1
	background patient as_alice devssh exec --wait "$job" -- sh -c "$IMAGE"
	background hasty ssh_job "$job" "$IMAGE"
	was_refused hasty 'its script has --container-image' "$job.host.lab"
	open_gate 1
	finish patient
	assert_output debian
}
