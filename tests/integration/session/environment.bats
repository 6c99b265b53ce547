#!/usr/bin/env bats
# Tasks and users out of the ordinary: what their sessions get.

load ../helpers

setup_file() {
	set_up_laptop
}

# start_by COMMAND...: runs an srun command line in the background, and sets `job`.
start_by() {
	background srun as_alice "$@"
	eventually has_printed srun 'is ready'
	job=$(as_alice squeue --noheader --format=%i)
}

set_alices_shell() {
	cp /etc/passwd "$BATS_TEST_TMPDIR/passwd"
	after_test cp "$BATS_TEST_TMPDIR/passwd" /etc/passwd
	sed "/^alice:/s|[^:]*\$|$1|" "$BATS_TEST_TMPDIR/passwd" >/etc/passwd
}

@test "odd values, long values and 2000 variables arrive byte for byte" {
	odd=$'two\nlines \t"quoted" \'too\' $(id) `id` %s \\ caf\xc3\xa9 \xff\x1b[0m='
	long=$(printf '%0100000d' 1)
	start_by env ODD="$odd" LONG="$long" EMPTY= MANY_{1..2000}=x \
		srun --devssh --container-image="$DEBIAN" sleep 3600

	assert_prints "$odd" ssh_job "$job" 'printf %s "$ODD"'
	assert_prints "$long" ssh_job "$job" 'printf %s "$LONG"'
	assert_prints 'set 2000 from-debian' ssh_job "$job" \
		'echo "${EMPTY+set} $(env | grep -c ^MANY_) $IMAGE_VARIABLE"'
}

@test "what made sense only on the submit host is left out" {
	start_by env SSH_AUTH_SOCK=/stale SSH_TTY=/stale SSH_CONNECTION=/stale SSH_CLIENT=/stale \
		DISPLAY=localhost:10.0 TMUX=/stale KEPT=yes srun --devssh sleep 3600

	run -0 ssh_job "$job" env
	assert_contains "$output" KEPT=yes
	assert_lacks "$output" /stale
	assert_lacks "$output" DISPLAY=
	run -0 laptop env TERM=vt220 ssh -tt "$job.lab" 'echo "$TERM"' </dev/null
	assert_contains "$output" vt220
}

@test "the job's environment does not reach the server's sshd" {
	start_by env JOB_ONLY=yes srun --devssh sleep 3600
	run -0 ssh_job "$job" 'echo "$JOB_ONLY"; tr "\0" "\n" </proc/$PPID/environ'
	assert_equal "${lines[0]}" yes
	assert_lacks "$output" JOB_ONLY
}

@test "a task that overwrites its environment, as setproctitle does, still lends it" {
	cat >/home/alice/retitle.py <<-'END'
		import ctypes, time
		time.sleep(1)
		start, end = map(int, open("/proc/self/stat").read().split()[49:51])
		ctypes.memset(start, 0, end - start)
		print("overwritten", flush=True)
		time.sleep(3600)
	END
	start_by env MINE=kept srun --devssh python3 retitle.py
	eventually has_printed srun overwritten
	assert_prints kept ssh_job "$job" 'echo "$MINE"'
}

@test "the umask and limits that the job was submitted with hold" {
	start_by bash -c 'umask 027; ulimit -Sn 333; ulimit -Ss 4000; exec "$@"' - \
		srun --devssh --container-image="$DEBIAN" sleep 3600
	assert_prints '0027 333 4000' ssh_job "$job" 'echo $(umask) $(ulimit -Sn) $(ulimit -Ss)'
}

@test "a session has the job's GPU and not the other" {
	start_job --gres=gpu:1 --container-image="$DEBIAN" \
		--container-mounts=/dev/nvidia0:/dev/nvidia0,/dev/nvidia1:/dev/nvidia1
	assert_prints 0 ssh_job "$job" 'echo "$CUDA_VISIBLE_DEVICES"'
	# No driver is behind the devices, so the one that is allowed fails in another way.
	run ssh_job "$job" ': </dev/nvidia0'
	assert_lacks "$output" 'not permitted'
	run ! ssh_job "$job" ': </dev/nvidia1'
	assert_contains "$output" 'not permitted'
}

@test "the GPU, the image's variables and Slurm's are the task's, by command, terminal and script" {
	chosen() {
		tr -d '\r' | grep -E '^(CUDA_VISIBLE_DEVICES|IMAGE_VARIABLE|SLURM_[A-Z_]+)=' | grep -v ^SLURM_DEVSSH_SESSION | sort
	}
	start_job --gres=gpu:1 --container-image="$DEBIAN"
	eventually task_pid "$job"
	expected=$(tr '\0' '\n' <"/proc/$(task_pid "$job")/environ" | chosen)
	assert_matches "$expected" '^CUDA_VISIBLE_DEVICES=0.IMAGE_VARIABLE=from-debian.SLURM_'

	assert_equal "$(ssh_job "$job" env | chosen)" "$expected"
	assert_equal "$(ssh_job -tt "$job" <<<'echo; env; exit' | chosen)" "$expected"
	assert_equal "$(ssh_job -T "$job" <<<env | chosen)" "$expected"
}

@test "two jobs on one node, with one home and two images, each get their own connections" {
	declare -A job_of
	for image in debian busybox; do
		start_job --nodelist=node1 --container-image="/srv/images/$image.sqsh" --container-mount-home
		job_of[$image]=$job
		background "$image" ssh_job "$job" 'echo up; exec sleep 3600'
		eventually has_printed "$image" up
	done
	for image in debian busybox; do
		assert_prints "$image ${job_of[$image]} node1 /home/alice" ssh_job "${job_of[$image]}" \
			'echo $(cat /etc/devssh-image) "$SLURM_JOB_ID $SLURMD_NODENAME $HOME"'
	done
}

@test "under --container-workdir a shell starts there, and a command at home" {
	start_job --container-image="$DEBIAN" --container-workdir=/opt/image
	run -0 ssh_job -tt "$job" <<<'echo "in $(pwd) now"; exit'
	assert_contains "$output" 'in /opt/image now'
	assert_prints /home/alice ssh_job "$job" pwd
}

@test "a mounted home is the session's, under remap-root too" {
	for remap in --no-container-remap-root --container-remap-root; do
		start_job --container-image="$DEBIAN" --container-mount-home "$remap"
		ssh_job "$job" "echo $job >from-session"
		assert_prints "$job" cat /home/alice/from-session
	done
}

@test "the shell is not a login shell" {
	start_job --container-image="$DEBIAN"
	run -0 ssh_job -tt "$job" <<<'shopt -q login_shell; echo "login: $?, path: $PATH"; exit'
	assert_contains "$output" 'login: 1, path: /opt/image/bin:'
}

@test "the user's own shell is used where the image has it" {
	set_alices_shell /bin/dash
	start_job --container-image="$DEBIAN"
	assert_prints '/bin/dash dash' ssh_job "$job" 'echo "$SHELL $(cat /proc/$$/comm)"'
}

@test "bash, or else sh, stands in for a shell that the image lacks" {
	install /bin/bash /srv/zsh
	set_alices_shell /srv/zsh
	start_job --container-image="$DEBIAN"
	assert_prints 'bash bash' ssh_job "$job" 'echo "${SHELL##*/} $(cat /proc/$$/comm)"'
	start_job --container-image="$BUSYBOX"
	assert_prints /bin/sh ssh_job "$job" 'test -x "$SHELL" && echo "$SHELL"'
}

@test "a user who is not in the image's passwd gets a terminal" {
	start_job --container-image="$BUSYBOX"
	eventually task_pid "$job"
	: >"/proc/$(task_pid "$job")/root/etc/passwd"
	run -0 ssh_job -tt "$job" 'echo "$(id -u) on $(tty)"' </dev/null
	assert_contains "$output" '2001 on /dev/pts/'
}

@test "so does a user who is locked there" {
	start_job --container-image="$DEBIAN"
	eventually task_pid "$job"
	etc=/proc/$(task_pid "$job")/root/etc
	echo 'alice:x:2001:2001::/nonexistent:/usr/sbin/nologin' | as_alice tee "$etc/passwd" >/dev/null
	echo 'alice:!:1:0:1:0:0:1:' | as_alice tee "$etc/shadow" >/dev/null
	for route in ssh_job ssh_plain; do
		run -0 "$route" -tt "$job" 'echo "$(id -un) on $(tty)"' </dev/null
		assert_contains "$output" 'alice on /dev/pts/'
	done
}
