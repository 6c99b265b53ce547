# shellcheck shell=bash
# What an admin changes. The clean-up after each test undoes it.

PLUGSTACK=/etc/slurm/plugstack.conf
SLURM_FILES=/srv/cluster/slurm-files

# set_plugstack LINE...: holds from the next step on; nothing needs a restart.
set_plugstack() {
	printf '%s\n' "$@" >"$PLUGSTACK"
}

# set_settings [NAME=VALUE...]: replaces all the words after devssh's path.
set_settings() {
	set_plugstack "required $DEVSSH_PLUGIN $*" "required $CONTAINER_PLUGIN"
}

# set_slurm_conf KEY=VALUE...: replaces or adds those lines, and starts Slurm afresh.
set_slurm_conf() {
	local line

	for line; do
		sed -i "/^${line%%=*}=/d" /etc/slurm/slurm.conf
	done
	printf '%s\n' "$@" >>/etc/slurm/slurm.conf
	cluster-service reset
}

# preserve PATH: the clean-up puts this file or directory back as it is now, or removes it.
preserve() {
	local copy

	if [[ -e $1 ]]; then
		copy=$(mktemp --directory --tmpdir="$BATS_TEST_TMPDIR")/copy
		cp -a "$1" "$copy"
		after_test cp -a "$copy" "$1"
	fi
	after_test rm -rf "$1"
}

remember_slurm_files() {
	[[ -d $SLURM_FILES ]] || cp -a /etc/slurm "$SLURM_FILES"
}

# Succeeds if the daemons have to be started afresh.
restore_slurm_files() {
	local stale=1

	diff -r --exclude=plugstack.conf "$SLURM_FILES" /etc/slurm >/dev/null || stale=0
	if ((stale == 0)); then
		find /etc/slurm -mindepth 1 -delete
		cp -a "$SLURM_FILES/." /etc/slurm
	fi
	cp "$SLURM_FILES/plugstack.conf" "$PLUGSTACK"
	return "$stale"
}

# hang_service HOST SERVICE: it takes connections and answers none, until the test ends.
hang_service() {
	local pid

	pid=$(cluster-service pid "$1" "$2") || return
	after_test kill -CONT "$pid"
	kill -STOP "$pid"
}

# Starts whatever a test stopped with cluster-service.
start_all_services() {
	local name

	for name in {login,node1,node2}/{munged,sshd} login/slurmctld {node1,node2}/slurmd; do
		[[ -f /srv/cluster/$name.pid ]] || cluster-service start "${name%/*}" "${name#*/}"
	done
}
