#!/usr/bin/env bats
# gdb in a session, under Yama, in a container with no remapped root.
# shellcheck disable=SC2016,SC2154 # the job expands these; the helpers set `job`

load helpers

# The image has no gdb, so it gets the host's.
WITH_GDB=--container-mounts=/usr:/usr:ro,/usr/lib:/lib:ro,/usr/lib64:/lib64:ro

# Sets `task` and `child`.
start_program() {
	start_job "$IN_BUSYBOX" "$WITH_GDB" --no-container-remap-root --wrap 'sleep 3600 & wait'
	eventually task_pid "$job"
	child=$(task_pid "$job")
	read -r task < <(ps --format ppid= --pid "$child")
}

# debug PID...: attaches to each in turn, and reads a register.
debug() {
	local pid command='gdb -nx -batch'

	for pid; do
		command+=" -ex 'attach $pid' -ex 'info registers rip' -ex detach"
	done
	run ssh_job "$job" "id -u; $command"
	assert_equal "${lines[0]}" 2001
}

# attaches_at PTRACE_SCOPE
attaches_at() {
	set_ptrace_scope "$1"
	start_program
	debug "$task" "$child"
	assert_matches "$output" "rip +0x.*process $task\) detached.*rip +0x.*process $child\) detached"
	kill -0 "$task" "$child"
}

@test "gdb attaches to the task and to its child at ptrace_scope 1" {
	attaches_at 1
}

@test "gdb attaches to the task and to its child at ptrace_scope 2" {
	attaches_at 2
}

@test "under ptrace=no, Yama refuses gdb" {
	set_settings ptrace=no
	start_program
	for scope in 1 2; do
		set_ptrace_scope "$scope"
		debug "$task" "$child"
		assert_prints 2 grep -c 'ptrace: Operation not permitted' <<<"$output"
		assert_lacks "$output" detached
	done
}
