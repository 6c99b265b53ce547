#!/usr/bin/env bats
# devssh stacks --native, whose tools stop a process to read it.
# shellcheck disable=SC2016,SC2154 # the jobs expand these; the helpers set `job`

load ../helpers
load ../lib/attach
load ../lib/ranks
load ../lib/stacks

# start_stuck NAME [ARGUMENT]: two ranks, whose program is /bin/stuck in their containers alone.
start_stuck() {
	job=$(submit --job-name="$1" --nodes=2 --wrap \
		"srun --container-image=$BUSYBOX --container-mounts=/srv/stuck:/bin/stuck ${REMAP-} stuck ${2-}")
	eventually have_begun "$job" 2
}

setup_file() {
	cc -g -static -o /srv/stuck "$PROGRAMS/stacks/stuck.c"
}

# states_are STATES: of the processes named `stuck`, in alphabetical order.
states_are() {
	assert_equal "$(ps -C stuck --format state= | sort | xargs)" "$1"
}

waits_for_ever() {
	run -0 stacks --native --json "$job"
	groups_are "$1 $(frame_at stacks/stuck.c wait_for_ever 'pause()')" '.frames[1]'
}

# The real gdb, which hangs once it has attached. It first leaves a SIGSTOP pending, as a tracer
# does that dies as it attaches.
use_hung_gdb() {
	use_tools
	install /dev/stdin "$TOOLS/gdb" <<-'EOF'
		#!/bin/bash
		[[ $* =~ -pid=([0-9]+) ]]
		hang="shell kill -STOP ${BASH_REMATCH[1]}; exec /bin/sleep 3602"
		[[ $SLURMD_NODENAME == node2 ]] || hang=
		exec /usr/bin/gdb -ex "$hang" "$@"
	EOF
}

nothing_is_left() {
	not pgrep --uid alice --full '^/bin/sleep 3602|^/usr/bin/gdb|devssh-nod[e]'
}

@test "in an MPI deadlock, eu-stack and gdb each show the odd rank" {
	local tool

	mpicc -g -o /srv/mpi_deadlock "$PROGRAMS/stacks/mpi_deadlock.c"
	# The nodes share two processors, and have no fabric.
	job=$(submit --nodes=2 --ntasks-per-node=2 --wrap 'OMPI_MCA_btl=self,tcp OMPI_MCA_pml=ob1 \
		OMPI_MCA_mpi_yield_when_idle=1 srun --mpi=pmix /srv/mpi_deadlock')
	eventually have_begun "$job" 4
	for tool in eu-stack gdb; do
		use_tools "$tool"
		run -0 stacks --native --json "$job"
		groups_are "1 $(frame_at stacks/mpi_deadlock.c receive_halo MPI_Recv)
0,2,3 $(frame_at stacks/mpi_deadlock.c main MPI_Barrier)" 'first(.frames[] | select(contains("mpi_deadlock.c")))'
		assert_matches "$output" 'MPI_Recv \(.*MPI_Barrier \('
	done
	assert_lacks "$(ps -C mpi_deadlock --format state= | tr T t)" t
	has_clean_record "$job"
}

@test "both tools take names from the container's files, and send the program no signal" {
	local tool

	for REMAP in --container-remap-root --no-container-remap-root; do
		start_stuck stuck
		for tool in eu-stack gdb; do
			use_tools "$tool"
			waits_for_ever 0,1
		done
		assert_lacks "$(job_output "$job")" continued
	done
	states_are 'S S S S'
}

@test "and so they do in a PID namespace, and when a script starts them" {
	local tool

	after_test rm -rf /srv/root
	install -D /srv/stuck /srv/root/only/stuck
	mkdir /srv/root/proc
	job=$(submit --wrap 'unshare --user --map-root-user --pid --fork --mount --mount-proc --root=/srv/root /only/stuck')
	eventually have_begun "$job" 1
	for tool in eu-stack gdb; do
		use_tools
		ln -sf "/usr/bin/$tool" "$TOOLS/versioned"
		printf '%s\n' '#!/bin/sh' "exec $TOOLS/versioned \"\$@\"" | install /dev/stdin "$TOOLS/$tool"
		waits_for_ever 0
	done
}

# No setuid runtime is packaged. As they do, root makes the mount namespace, and no user namespace.
@test "in a setuid runtime's container, gdb takes over from eu-stack" {
	after_test rm -rf /srv/root /srv/unshare
	install -D /srv/stuck /srv/root/only/stuck
	install --mode=4755 /usr/bin/unshare /srv/unshare
	job=$(submit --wrap 'exec /srv/unshare --mount --root=/srv/root --setuid=2001 --setgid=2001 /only/stuck')
	eventually have_begun "$job" 1
	use_tools eu-stack gdb
	waits_for_ever 0
}

@test "without --native, a C program is told to use it" {
	start_stuck stuck
	use_tools
	ln -s /bin/false "$TOOLS/py-spy"
	run -1 stacks stuck
	assert_contains "$output" $'2 ranks: 0-1\n    not read: stuck is not Python; use --native'
}

@test "a rank in the kernel is not traced, and a stopped one stays stopped" {
	local tool

	start_stuck stuck yes
	eventually states_are 'D S S'
	kill -STOP "$(as_alice devssh ps --json stuck | jq '.[] | select(.rank == 0) | .pid')"
	for tool in eu-stack gdb; do
		use_tools "$tool"
		run -1 --separate-stderr stacks --native --json stuck
		groups_are $'0 T null\n1 D it is stuck in the kernel' '"\(.state[:1]) \(.error)"'
		eventually states_are 'D S T'
	done
}

@test "a tracer that hangs is killed, its rank runs on, and the others are read" {
	start_stuck stuck
	use_hung_gdb
	run -1 --separate-stderr stacks --native --json stuck
	groups_are $'0 null\n1 gdb did not finish in 20 s' .error
	eventually states_are 'S S'
	eventually nothing_is_left
	has_clean_record "$job"
}

@test "no rank stays stopped if devssh is killed, or all of its step at once" {
	local victims step

	start_stuck stuck
	use_hung_gdb
	for victims in devssh step; do
		background stacks stacks --native stuck
		eventually pgrep --full '^/bin/sleep 3602'
		assert_contains "$(ps -C stuck --format state=)" t
		if [[ $victims == devssh ]]; then
			kill -KILL "$(pgrep --uid alice --exact devssh)"
		else
			step=$(as_alice squeue --noheader --steps --jobs="$job" --format='%i %j' | awk '/devssh/ { print $1 }')
			as_alice scancel --signal=KILL "$step"
		fi
		finish stacks
		eventually nothing_is_left
		eventually states_are 'S S'
		eventually assert_prints '' eval 'as_alice squeue --noheader --steps --format=%j | sed -n /devssh/p'
	done
}
