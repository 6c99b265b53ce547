#!/usr/bin/env bats
# The laptop's display and agent, in images that give sshd nowhere to write.

load ../helpers

setup_file() {
	set_up_laptop
	# A real X client, with its own loader and libraries.
	mkdir /srv/x-client
	ldd /usr/bin/xprop | grep -o '/[^ ]*' | xargs cp --target-directory=/srv/x-client /usr/bin/xprop
}

on_desktop() {
	laptop env DISPLAY=:7 SSH_AUTH_SOCK=/tmp/agent "$@"
}

start_display() {
	after_test laptop rm -f /tmp/.X7-lock .Xauthority
	laptop xauth -q add :7 . "$(mcookie)"
	background display laptop Xvfb :7 -auth .Xauthority -noreset -screen 0 64x64x24
	eventually on_desktop xprop -root
}

# reaches_display [SBATCH_OPTION...]
reaches_display() {
	start_display
	start_job "$@"
	on_desktop ssh -Y "$job.lab" \
		'LD_LIBRARY_PATH=/srv/x-client /srv/x-client/ld* /srv/x-client/xprop' \
		'-root -format JOB 8s -set JOB "$SLURM_JOB_ID"'
	assert_prints "JOB(STRING) = \"$job\"" on_desktop xprop -root JOB
}

WITH_CLIENT=(--container-image="$DEBIAN" --container-mounts=/srv/x-client:/srv/x-client)

@test "an X client with no container reaches the laptop's display" {
	reaches_display
}

@test "so does one in an image that has xauth" {
	reaches_display "${WITH_CLIENT[@]}"
}

@test "so does one under remap-root" {
	reaches_display "${WITH_CLIENT[@]}" --container-remap-root
}

@test "so does one in a read-only image" {
	reaches_display "${WITH_CLIENT[@]}" --container-readonly
}

@test "the cookie that a read-only image gets in /tmp goes with the connection" {
	start_display
	start_job --container-image="$DEBIAN" --container-readonly
	on_desktop ssh -Y "$job.lab" 'test -s "$XAUTHORITY"'
	eventually assert_prints '' find "/proc/$(task_pid "$job")/root/tmp" -name '*xauth*'
}

@test "an image with no xauth gives a session with no display" {
	start_display
	start_job --container-image="$BUSYBOX"
	run -0 on_desktop ssh -Y "$job.lab" 'echo "display ${DISPLAY-unset}"'
	assert_contains "$output" 'X11 forwarding request failed'
	assert_contains "$output" 'display unset'
}

@test "the agent works in a read-only image with no home, and leaves no file" {
	files() {
		find "$root/tmp" "$root/home" /home/alice/.ssh | sort
	}
	background agent laptop ssh-agent -D -a /tmp/agent
	eventually on_desktop ssh-add
	start_job --container-image="$DEBIAN" --container-readonly --no-container-mount-home
	eventually task_pid "$job"
	root=/proc/$(task_pid "$job")/root
	before=$(files)

	background session on_desktop ssh -A "$job.lab" 'echo "$$ $SSH_AUTH_SOCK is up"; exec sleep 3600'
	eventually has_printed session 'is up'
	read -r pid socket _ <"$BATS_TEST_TMPDIR/session.out"
	assert_contains "$(SSH_AUTH_SOCK=$root$socket ssh-add -l)" alice@laptop
	kill "$pid"
	finish session
	eventually assert_prints "$before" files
}
