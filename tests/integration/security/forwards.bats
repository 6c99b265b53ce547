#!/usr/bin/env bats
# Forwards on a node's loopback are the owner's alone. bob is another user of the node.
# shellcheck disable=SC2016 # the sessions expand these

load ../helpers
load ../lib/kinds

SHARED_NETWORK=(container remap-root no-container)
SUBORDINATE=300007

setup_file() {
	set_up_laptop
	unset 'KINDS[read-only]' 'KINDS[busybox]'
	start_every_kind --nodelist=node1 --oversubscribe
}

setup() {
	job=$(<"$BATS_FILE_TMPDIR/remap-root.job")
	port=$((7000 + BATS_TEST_NUMBER * 100))
	BOB=$(id -u bob)
}

# as_uid USER COMMAND...: on the jobs' node. USER may be a uid with no account.
as_uid() {
	on node1 root setpriv --reuid="$1" "${@:2}"
}

# serve USER ADDRESS: a server of that user's on the next `port`, which says the user's name.
serve() {
	port=$((port + 1))
	serve_again "$@"
}

# serve_again USER ADDRESS: the same on the last port. ADDRESS is an IPv4 one, or IPv6 in brackets.
serve_again() {
	local name=server-$port-$1 listen=TCP4-LISTEN

	[[ $2 != \[* ]] || listen=TCP6-LISTEN
	background "$name" as_uid "$1" socat -d -d "$listen:$port,reuseaddr,fork,bind=$2" SYSTEM:"echo $1"
	eventually has_printed "$name" 'listening on'
}

# reach HOST: what `ssh -W` to the last port gives.
reach() {
	ssh_job -n "-W$1:$port" "$job"
}

assert_refused() {
	run -255 reach "$1"
	assert_contains "$output" "devssh: another user (uid ${2:-$BOB}) listens on port $port "
}

# Opens -R on the next `port`. The laptop's server notes what it gets.
forward_to_laptop() {
	port=$((port + 1))
	background "laptop-$port" laptop socat "TCP-LISTEN:$port,reuseaddr,fork" SYSTEM:'echo laptop; echo caller >&2; cat >&2'
	eventually port_is_open laptop "$port"
	background "forward-$port" ssh_job -oExitOnForwardFailure=yes "-R$port:127.0.0.1:$port" "$job" \
		'echo open; exec sleep 3600'
	eventually has_printed "forward-$port" open
}

# hears USER ADDRESS[,OPTION]: what that user gets from the last port.
hears() {
	as_uid "$1" socat "TCP:${2%%,*}:$port${2#"${2%%,*}"}" - </dev/null 2>/dev/null || true
}

callers() {
	grep -c caller "$BATS_TEST_TMPDIR/laptop-$port.err"
}

log_has() {
	assert_contains "$(as_alice devssh log "$job")" "$1"
}

@test "-R serves the owner and not another user, over IPv4 and IPv6" {
	check() {
		forward_to_laptop
		for address in 127.0.0.1 '[::1]' '[::ffff:127.0.0.1]' 127.0.0.1,bind=node1; do
			assert_prints '' hears bob "$address"
			assert_prints laptop hears alice "$address"
		done
		assert_prints '' hears daemon 127.0.0.1
		assert_prints laptop ssh_job "$job" "head -n 1 </dev/tcp/localhost/$port"
		eventually assert_prints 5 callers
		eventually log_has "forwarded port $port refused another user (uid $BOB)"
	}
	in_kinds check "${SHARED_NETWORK[@]}"
}

@test "-R takes nothing from a user who has closed by the time that sshd looks" {
	is_forgotten() {
		on node1 root ss --no-header --tcp state fin-wait-2 "dport = :$port" | grep .
	}
	forward_to_laptop
	sshd=$(on node1 root ss --no-header --listening --tcp --processes "sport = :$port" | grep -oPm1 'pid=\K\d+')
	after_test kill -CONT "$sshd"
	kill -STOP "$sshd"
	on node1 bob bash -c "echo from bob >/dev/tcp/127.0.0.1/$port"
	eventually is_forgotten
	kill -CONT "$sshd"
	eventually log_has "forwarded port $port refused a client that had closed"
	assert_prints laptop hears alice 127.0.0.1
	eventually assert_prints 1 callers
	not has_printed "laptop-$port" 'from bob'
}

@test "-R does not open beside another user who has that port on localhost's other address" {
	for address in 127.0.0.1 '[::1]'; do
		serve bob "$address"
		run -255 ssh_job -oExitOnForwardFailure=yes "-R$port:127.0.0.1:1" "$job" true
		assert_contains "$output" "remote port forwarding failed for listen port $port"
		eventually log_has "another user (uid $BOB) listens on port $port "
	done
}

@test "-W reaches the owner's and the system's ports, and says why not another user's" {
	check() {
		for user in alice root daemon nobody; do
			serve "$user" 127.0.0.1
			assert_prints "$user" reach localhost
		done
		serve bob 127.0.0.1
		assert_refused localhost
		not has_printed "server-$port-bob" 'accepting connection'
	}
	in_kinds check "${SHARED_NETWORK[@]}"
	port=$((port + 1))
	run -255 reach localhost
	assert_contains "$output" 'connect failed: Connection refused'
}

@test "no spelling of loopback reaches another user, but the node's name does" {
	serve bob '[::]'
	for host in localhost 127.0.0.1 127.9.9.9 0.0.0.0 '[::1]' '[::]' '[::ffff:127.0.0.1]' '[::ffff:0.0.0.0]'; do
		assert_refused "$host"
	done
	assert_prints bob reach node1
	assert_prints bob reach 127.0.1.1
	serve bob 0.0.0.0
	assert_refused localhost
	assert_prints bob reach node1
	serve bob '[::1]'
	assert_refused localhost
	serve_again alice 127.0.0.1
	assert_prints alice reach localhost
	assert_refused '[::1]'
	serve alice '[::]'
	for host in 127.0.0.1 '[::1]' '[::ffff:127.0.0.1]'; do
		assert_prints alice reach "$host"
	done
}

@test "-L and -D give the reason, and the connection goes on" {
	serve bob 127.0.0.1
	serve alice 127.0.0.1
	background tunnel ssh_job -N "-L7001:localhost:$((port - 1))" "-L7002:localhost:$port" -D7003 "$job"
	eventually assert_prints alice laptop socat -u TCP:127.0.0.1:7002 -
	assert_prints '' laptop socat -u TCP:127.0.0.1:7001 -
	run laptop socat -u "SOCKS4A:127.0.0.1:localhost:$((port - 1)),socksport=7003" -
	assert_lacks "$output" bob
	eventually assert_prints 2 grep -c "another user (uid $BOB) listens on port $((port - 1)) " "$BATS_TEST_TMPDIR/tunnel.err"
	assert_prints alice laptop socat -u "SOCKS4A:127.0.0.1:localhost:$port,socksport=7003" -
}

@test "the owner's subordinate uids are the owner, and another user's are not" {
	preserve /etc/subuid
	printf '%s\n' alice:300000:65536 bob:365536:65536 >/etc/subuid
	serve "$SUBORDINATE" 127.0.0.1
	assert_prints "$SUBORDINATE" reach localhost
	serve 365536 127.0.0.1
	assert_refused localhost 365536
	forward_to_laptop
	assert_prints laptop hears "$SUBORDINATE" 127.0.0.1
	assert_prints '' hears 365536 127.0.0.1
}

@test "a container's own network has its own ports, whoever has them on the node" {
	job=$(<"$BATS_FILE_TMPDIR/own-network.job")
	serve bob 0.0.0.0
	background inside ssh_job "$job" "exec nc -ll -p $port -e echo inside"
	eventually assert_prints inside reach 127.0.0.1
	forward_to_laptop
	assert_prints '' hears bob 127.0.0.1
	assert_prints laptop ssh_job -n "$job" "nc 127.0.0.1 $port"
}

@test "a port that changes hands while ssh connects to it is refused" {
	is_connecting() {
		on node1 root ss --no-header --tcp state syn-sent "dport = :$port" | grep .
	}
	# alice's listener has a full queue, so sshd must send its SYN again. By then the port is bob's.
	background servers on node1 root python3 -u -c '
import os, signal, socket, sys

def listen(uid):
    os.seteuid(int(uid))
    listener = socket.create_server(("127.0.0.1", int(sys.argv[1])), backlog=0)
    os.seteuid(0)
    return listener

signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
first = listen(sys.argv[2])
filler = socket.create_connection(first.getsockname())
print(os.getpid())
signal.sigwait([signal.SIGUSR1])
first.close()
second = listen(sys.argv[3])
print("bob got", second.accept()[0].recv(100))' "$port" "$(id -u alice)" "$BOB"
	eventually test -s "$BATS_TEST_TMPDIR/servers.out"
	background client ssh_job "-W127.0.0.1:$port" "$job" <<<secret
	eventually is_connecting
	kill -USR1 "$(<"$BATS_TEST_TMPDIR/servers.out")"
	finish client
	assert_contains "$stderr" "another user (uid $BOB) listens on port $port "
	finish servers
	assert_contains "$output" "bob got b''"
}

@test "a server of the owner's that answers once and ends is heard, as is one with a uid from systemd" {
	background once on node1 alice python3 -u -c '
import socket, sys
listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
print("listening")
listener.accept()[0].send(b"once")' "$port"
	eventually has_printed once listening
	assert_prints once reach localhost

	serve 61200 127.0.0.1
	assert_refused localhost 61200
	after_test on node1 root rm -r /run/systemd/dynamic-uid
	on node1 root install -D /dev/null /run/systemd/dynamic-uid/61200
	assert_prints 61200 reach localhost
}

@test "where the kernel does not say whose a port is, forwards on loopback are refused" {
	printf '#!/bin/sh\nexec python3 %s /usr/sbin/sshd "$@"\n' "$PROGRAMS/no_sock_diag.py" | install /dev/stdin /srv/blind-sshd
	set_settings sshd=/srv/blind-sshd
	start_job --nodelist=node1
	serve alice 0.0.0.0
	run -255 reach localhost
	assert_contains "$output" 'the node does not say whose a port on loopback is'
	assert_prints alice reach node1
	run -255 ssh_job -oExitOnForwardFailure=yes "-R$((port + 1)):127.0.0.1:1" "$job" true
	assert_contains "$output" 'remote port forwarding failed'
}
