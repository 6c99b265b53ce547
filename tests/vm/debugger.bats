#!/usr/bin/env bats
# gdb in a session, and devssh stacks, under Yama, in a container with no remapped root.
# shellcheck disable=SC2016,SC2154 # the job expands these; the helpers set `job`

load helpers
load ../integration/lib/stacks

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

# start_python [SRUN_OPTION...]
start_python() {
	job=$(submit --wrap "srun $* /usr/bin/python3 -uc 'import time; print(\"begun\"); time.sleep(3600)'")
	eventually job_has_printed "$job" begun
}

@test "stacks reads a rank in a container at ptrace_scope 1 and 2" {
	local scope tool

	start_python "$IN_BUSYBOX" "$WITH_GDB" --no-container-remap-root
	for scope in 1 2; do
		set_ptrace_scope "$scope"
		use_tools /srv/bin/py-spy
		assert_prints $'1 rank: 0 (node1)\n    <module> (<string>:1)' stacks "$job"
		for tool in eu-stack gdb; do
			use_tools "$tool"
			run -0 stacks --native "$job"
			assert_contains "$output" '    Py_BytesMain'
		done
	done
}

@test "and says that Yama forbids it on the host" {
	set_ptrace_scope 1
	start_python
	use_tools /srv/bin/py-spy
	run -1 stacks "$job"
	assert_contains "$output" 'not read: Yama (ptrace_scope 1)'
}
