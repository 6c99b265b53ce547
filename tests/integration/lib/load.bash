# shellcheck shell=bash disable=SC2034,SC2154 # the tests use QUICK_SSH, and set `job`
# Many connections to one job, and what they cost it.

load ../lib/cgroups

# For the login node. The key exchange is the cheapest, since one machine plays every host.
QUICK_SSH=(ssh -F/dev/null -oKexAlgorithms=ecdh-sha2-nistp256 -oBatchMode=yes -oLogLevel=ERROR
	-oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null)

# figure TEXT: shows a measurement among the results.
figure() {
	echo "# $*" >&3
}

# assert_below GOT LIMIT
assert_below() {
	(($1 < $2)) || fail "expected less than $2, got $1"
}

# job_sockets SS_OPTION...: those on the job's port.
job_sockets() {
	on node1 root ss --no-header --tcp "$@" "sport = :$(job_port "$job")"
}

# How many connections to the job an sshd has taken over.
sshd_count() {
	job_sockets --processes | grep -c '"sshd' || true
}

# How many connections the server has yet to accept.
backlog() {
	job_sockets --listening | awk '{ print $2 }'
}

# In KiB. cgroup v1 leaves this out of a job's memory.
socket_memory() {
	job_sockets --memory | grep -oE '[(,][rwf][0-9]+' | tr -dc '0-9\n' |
		awk '{ sum += $1 } END { print int(sum / 1024) }'
}

# start_crowd COUNT OPENING: bob's connections, which stall until the test ends. See crowd.py.
start_crowd() {
	background crowd as_bob python3 "$PROGRAMS/crowd.py" "$(job_endpoint "$job")" "$@"
	eventually has_printed crowd "$1 connected"
	eventually assert_prints 0 backlog
}

# Load is measured with OpenSSH's own choice of key exchange.
: >/etc/ssh/ssh_config
