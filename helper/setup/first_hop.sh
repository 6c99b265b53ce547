# shellcheck shell=sh
# Written by devssh setup. Runs ssh with these arguments, through a shared connection to the login node.
# With no arguments, it only tells whether one can be kept here.

# A socket's path must fit in 104 bytes, with the 17 that ssh adds. ssh would expand a % or $ in it.
can_share() {
	case $HOME in *[%\$]*) return 1 ;; esac
	[ $(($(printf %s "$HOME" | wc -c))) -le 56 ] && [ ! -e "$HOME/.ssh/devssh/off" ]
}

# on_socket SOCKET ARGUMENT...: an ssh that never logs in.
on_socket() {
	ssh -F /dev/null -T -oProxyCommand=false -S "$@"
}

# first_line COMMAND...: the first line that it prints, or "silent" after 5 s. It is left to end by itself.
first_line() {
	{
		{ "$@"; echo; } &
		{ sleep 5 && echo silent; } &
	} </dev/null 2>&1 | head -n 1
}

# ask SOCKET: prints "closed", or ends once the server has refused a request, so that no shell starts there.
# That takes three round trips. ssh's note of the first reply only shortens the wait, and is not needed.
ask() {
	if on_socket "$1" -O check login 2>/dev/null; then
		on_socket "$1" -v -s login devssh-probe 2>&1 | sed -n '/master session id/{p;q;}'
	else
		echo closed
	fi
}

# probe SOCKET: returns 0 if its server answers, 1 if it is closed, and 2 if it is silent, as after sleep.
probe() {
	[ -n "$1" ] || return 1
	case $(first_line ask "$1") in
	closed) return 1 ;;
	silent) return 2 ;;
	esac
}

# A silent connection gets no new sessions. Those that it has go on if it comes back.
probe_ours() {
	probe "$ours" && return
	[ $? = 2 ] || return 1
	[ "$(first_line on_socket "$ours" -O stop login)" != silent ] || rm -f "$ours"
	return 2
}

if [ $# = 0 ]; then
	can_share
	exit
fi

settings=$(ssh -G "$@" </dev/null) || exit
theirs=$(printf '%s\n' "$settings" | LC_ALL=C sed -n 's/%/%%/g; s/^controlpath //p')
# The connection is named by whom it logs in as, where, and by which way. A sum keeps the name short.
way=$(printf '%s\n' "$settings" | LC_ALL=C grep -E '^(user|hostname|port|hostkeyalias|proxyjump|proxycommand) ' | cksum)
way=${way%% *}
ours=$HOME/.ssh/devssh/login.$way
can_share || ours=''

# Otherwise ssh would start itself without end.
case " ${DEVSSH_FIRST_HOPS-} " in *" $way "*)
	message="devssh: a host on the way to the login node has a name like a job's; add !NAME for it to the Host line in ~/.ssh/devssh/*.conf"
	# An ssh that is to persist drops what its proxy writes to stderr.
	(echo "$message" >/dev/tty) 2>/dev/null || echo "$message" >&2
	exit 1
	;;
esac
export DEVSSH_FIRST_HOPS="${DEVSSH_FIRST_HOPS-} $way"

probe_ours >/dev/null 2>&1 &
probing_ours=$!
probe "$theirs" >/dev/null 2>&1 &
probing_theirs=$!

if ! wait "$probing_ours"; then
	wait "$probing_theirs"
	case $? in
	0) exec ssh -oControlMaster=no "$@" ;;
	1) [ -n "$ours" ] || exec ssh "$@" ;;
	*) [ -n "$ours" ] || exec ssh -S none "$@" ;;
	esac
fi
exec ssh -S "$ours" -oControlMaster=auto -oControlPersist=8h "$@"
