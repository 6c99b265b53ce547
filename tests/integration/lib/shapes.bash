# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # sessions expand the quotes; `job` is the tests'
# Telling where a login landed, and jobs and sites that are out of the ordinary.

load ../lib/resolve

IN_DEBIAN=--container-image=$DEBIAN
IN_BUSYBOX=--container-image=$BUSYBOX

# lands_in JOB IMAGE [NODE]
lands_in() {
	assert_matches "$(ssh_job "$1" 'echo "$(cat /etc/devssh-image) on $(uname -n)"')" "^$2 on ${3:-node[12]}\$"
}

# session_has JOB VARIABLE VALUE
session_has() {
	assert_prints "$3" ssh_job "$1" "echo \"\$$2\""
}

# has_servers COUNT: on all nodes together.
has_servers() {
	assert_prints "$1" awk 'END { print NR }' <(on node1 root ss -Htl 'sport >= :52000 and sport <= :52999'
		on node2 root ss -Htl 'sport >= :52000 and sport <= :52999')
}

# part_field JOB FORMAT: for that part alone, though squeue takes 123+0 to mean every part.
part_field() {
	job_field "$1" "%i $2" | sed -n "s/^$1 //p"
}

# own_id JOB: the number of an array's task, or of a heterogeneous job's part.
own_id() {
	part_field "$1" %A
}

# has_own_word JOB TEXT: its comment is TEXT and one word, which names this very job.
has_own_word() {
	assert_matches "$(part_field "$1" %k)" "^$2 devssh=[^ ]*,job=$(own_id "$1"),[^ ]*\$"
}

# in_allocation NAME SRUN_ARGUMENT...: a step of $job, in the background.
in_allocation() {
	background "$1" as_alice srun --jobid="$job" --overlap "${@:2}"
}

nothing_is_left() {
	assert_prints '' processes_of alice
}

# cover HOST PATH SOURCE: until the test ends, that host alone sees SOURCE at PATH.
cover() {
	on "$1" root mount --bind "$3" "$2"
	after_test on "$1" root umount --lazy "$2"
}

# shared_directory: makes one that every host sees, and prints its path.
shared_directory() {
	local directory

	directory=$(mktemp --directory --tmpdir=/srv) && chmod 755 "$directory" && echo "$directory"
}

# cover_without PATH REGEX HOST...: those hosts see the file less its matching lines.
cover_without() {
	local copy host

	copy=$(shared_directory)/copy
	grep -vE "$2" "$1" | install -m 644 /dev/stdin "$copy"
	for host in "${@:3}"; do
		cover "$host" "$1" "$copy"
	done
}

# Has the clean-up take Slurm's files as they are now for the right ones. For `setup_file`.
keep_slurm_files() {
	rm -r "$SLURM_FILES"
	remember_slurm_files
}

# node_lines LINE...: replaces the NodeName lines of slurm.conf, one for each LINE, with the same hardware.
node_lines() {
	local hardware

	hardware=$(sed -n 's/^NodeName=[^ ]* //p' /etc/slurm/slurm.conf)
	sed -i '/^NodeName=/d' /etc/slurm/slurm.conf
	printf "NodeName=%s $hardware\n" "$@" >>/etc/slurm/slurm.conf
}
