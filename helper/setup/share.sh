# shellcheck shell=sh
# Shares connections to jobs. ssh runs it as: share check|suits|start CLUSTER HOST
LC_ALL=C dir=$HOME/.ssh/devssh hop=$HOME/.ssh/devssh/$2.login

quiet_ssh() {
	DEVSSH_SHARING=yes exec ssh -T -oBatchMode=yes -oClearAllForwardings=yes \
		-oRemoteCommand=none -oPermitLocalCommand=no -oControlMaster=auto "$@"
}

# Takes a connection out of use if it is silent for 5 s, as after sleep. Its sessions go on.
# The request is one that the server refuses, so no shell starts there.
probe() {
	quiet_ssh -oProxyCommand=false -s "$@" devssh-probe &
	asking=$!
	{ sleep 5 && (quiet_ssh -O stop "$@"); kill "$asking"; } &
	wait "$asking"
	kill $!
}

# A socket's path must fit in 104 bytes, with the 17 that ssh adds. Windows cannot share.
[ ${#dir} -le 45 ] && [ ${#hop} -le 86 ] && [ ! -e "$dir/off" ] && [ -z "${SYSTEMROOT-}" ] || exit 1
exec </dev/null >/dev/null 2>&1
case $1 in
check)
	[ -z "${DEVSSH_SHARING-}" ] || exit 0
	period=checked.$(($(date +%s) / 20))
	[ ! -e "$dir/$period.$3" ] || exit 0
	probe -F /dev/null -S "$hop" login &
	probe -- "$3" &
	find "$dir/" -name 'checked.*' ! -name "$period.*" -exec rm -f {} +
	wait
	touch "$dir/$period.$3"
	;;
suits)
	# Through a shared connection, ssh would drop -A and -X, and a tunnel would not last.
	! ps -ww -o args= -p "$PPID" | grep -E ' -[46CTafgnqtvx]*[ADLNRXY]' || exit 1
	;;
start)
	# Apart from the user's own ssh, as one that persists hides why a job cannot be reached.
	# It may use the login node's shared connection, but never logs in there itself.
	{
		proxy=$( (quiet_ssh -G -- "$3") | sed -n 's/^proxycommand ssh /ssh -oProxyCommand=false /p')
		quiet_ssh -oProxyCommand="${proxy:-false}" -oControlPersist=30 -- "$3" exit
	} &
	;;
esac
exit 0
