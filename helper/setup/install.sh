# shellcheck shell=sh
# ' # " # ` # With no filter before sh, this line closes any quote that a login script printed.
#devssh-script
# Sets up this computer for "ssh JOB.@NAME@". It is all one block, so a copy that was cut short does nothing.
{
	set -eu
	umask 077
	export LC_ALL=C
	name='@NAME@' cluster='@CLUSTER@' controller='@CONTROLLER@' user='@USER@' login='@LOGIN@'
	read -r known_host <<'END'
@KNOWN_HOST@
END
	settings='@SETTINGS@'
	job_hosts='@JOB_HOSTS@'
	config=$HOME/.ssh/config dir=$HOME/.ssh/devssh include='Include devssh/*.conf'
	conf=$dir/$name.conf any_job=devssh-job.$name
	heading='# Written by devssh setup, which replaces it when run again.'
	cr=$(printf '\r')
	# Lists have a line for each item, and hold patterns that are not for files.
	IFS='
'
	set -f

	say() { printf 'devssh: %s\n' "$@"; }
	die() { say "$@" >&2 && exit 1; }
	lines() { printf '%s\n' "$@"; }
	lower() { tr '[:upper:]' '[:lower:]'; }

	# files DIRECTORY PATTERN
	files() (
		set +f
		for file in "$1"/$2; do [ ! -f "$file" ] || lines "$file"; done
	)

	# What ssh makes of a name.

	# look HOST [CONFIG]. DEVSSH_SHARING keeps the Match lines of version 1.0.0 from connecting.
	look() {
		set -- "$1" "${2:-$config}"
		[ -e "$2" ] || set -- "$1" /dev/null
		DEVSSH_SHARING=yes ssh -F "$2" -oCanonicalizeHostname=no -TG -- "$1" </dev/null
	}

	# pick KEYS: those lines of what `look` has printed. KEYS has a | between two.
	pick() { grep -E "^($1) " || [ $? = 1 ]; }
	value() { sed -n "s/^$1 //p"; }

	address() { look "$1" | pick 'hostname|port|proxyjump|proxycommand'; }

	# way HOST [CONFIG]: how ssh gets there and logs in, without the host's own name.
	way() {
		look "$@" | pick 'hostname|port|proxyjump|proxycommand|user|identityfile' |
			sed "s/^\(hostname .*\)$(lines "$1" | lower)/\1/"
	}

	# leads_to_jobs HOST [CONFIG]
	leads_to_jobs() {
		case "$(look "$@" | value proxycommand) " in *devssh-resolve*--suffix[=\ ]".$name "*) ;; *) return 1 ;; esac
	}

	# Names that would clash.

	refuse() {
		die "nothing was changed, as $1" \
			'to give the jobs another name, add --name=NAME after "devssh setup"' ${2+"$2"}
	}

	# is_this_cluster CONFIG: whether its jobs are reached as ours would be. A login node may have two names.
	is_this_cluster() {
		route=$(look "$any_job" "$1" | value proxycommand | tr ' ' '\n')
		its_login=$(lines "$route" | awk '$0 == "env" || /devssh-resolve$/ { print last; exit } { last = $0 }')
		its_cluster=$(lines "$route" | sed -n 's/^--clusters=//p')
		its_controller=$([ ! -f "$1" ] || value '# slurmctld:' <"$1")
		[ "$(look "$any_job" "$1" | value user)" = "$user" ] && [ "${its_cluster:-$name}" = "$cluster" ] &&
			[ "${its_controller:-$controller}" = "$controller" ] &&
			[ -n "$its_login" ] && [ "$(address "$its_login")" = "$(address "$login")" ]
	}

	# Whether this computer has a way of its own to every host whose name ends so.
	domain_is_taken() {
		mentions | grep -qixF "host *.$name" && return
		[ "$(way "$any_job")" != "$(way "$any_job-not")" ] && [ "$(way "$any_job")" != "$(way "$any_job" /dev/null)" ]
	}

	check_name_is_free() {
		other="JOB.$name leads to another cluster, login node or user already"
		if [ -e "$conf" ]; then
			[ "$(head -n 1 "$conf" | tr -d "$cr")" = "$heading" ] || refuse "devssh did not write $conf"
			is_this_cluster "$conf" || refuse "$other" "or, to replace that, first remove $conf"
		elif leads_to_jobs "$any_job"; then
			is_this_cluster "$config" || refuse "$other" "or, to replace that, first remove its lines from $config"
		else
			case $(look "$login" | value hostname) in
			*."$(lines "$name" | lower)") refuse "the login node's own domain ends in .$name" ;;
			esac
			! domain_is_taken || refuse "other hosts' names end in .$name"
		fi
	}

	host_names() { awk -v suffix=".$name" -v user="$user" "$host_names_awk"; }

	# scan FILE BASE: the names in FILE and in all that it includes. Relative paths start from BASE.
	scan() (
		[ -r "$1" ] && [ "$1" != "$conf" ] || exit 0
		for line in $(host_names <"$1"); do
			# shellcheck disable=SC2016 # it is for ssh to expand
			case $line in
			'include /'*) from='' pattern=${line#*/} ;;
			'include ~/'* | 'include %d/'* | 'include ${HOME}/'*) from=$HOME pattern=${line#*/} ;;
			'include '*) from=$2 pattern=${line#* } ;;
			*) lines "$line" && continue ;;
			esac
			for file in $(files "$from" "$pattern"); do scan "$file" "$2"; done
		done
	)

	# A "host" or "named" line, as host_names prints them, for all that this computer knows of the domain.
	mentions() {
		scan "$config" "$HOME/.ssh"
		scan /etc/ssh/ssh_config /etc/ssh
		{
			# Any of these files may be missing.
			set +e
			lines "$login"
			look "$login" | value proxyjump
			sed 's/#.*//' /etc/hosts
			awk '/^(search|domain)/ { for (i = 2; i <= NF; i++) print "*." $i }' /etc/resolv.conf
			cat "$HOME/.ssh/known_hosts" /etc/ssh/ssh_known_hosts | grep -avF "${known_host##* }" |
				awk '!/^#/ { print /^@/ ? $2 : $1 }'
		} 2>/dev/null | awk '{ print "Host", $0; print "Port 22" }' | host_names
	}

	# Whether ssh has met the host, with a key that is not the jobs'. Only ssh-keygen reads a hashed name.
	is_known() {
		ssh-keygen -F "$(look "$1" | value hostname)" -f "$HOME/.ssh/known_hosts" 2>/dev/null |
			grep -v '^[#@]' | grep -qvF "${known_host##* }"
	}

	# A name that already leads to a job stays a job's, unless something shows that it is another host's.
	is_job() {
		{ leads_to_jobs "$1" || leads_to_jobs "$1" "$conf"; } && ! is_known "$1"
	}

	other_hosts() {
		for line in $(mentions | sort -u); do
			host=${line#* }
			[ "$(lines "$host" | lower)" != "$(lines "*.$name" | lower)" ] || continue
			if [ "${line%% *}" = host ] || ! is_job "$(lines "$host" | sed 's/[*?]/x/g')"; then
				lines "$host" "$(lines "$host" | lower)"
			fi
		done | sort -u
	}

	# The files in $dir.

	# put FILE: makes it hold the standard input.
	put() {
		text=$(cat)
		[ ! -f "$1" ] || [ "$text" != "$(cat "$1")" ] || return 0
		lines "$text" >"$1.new"
		mv "$1.new" "$1"
		say "wrote $1"
	}

	# Each line, and each name of a Host line, by itself.
	parts() { awk '$1 == "Host" { for (i = 2; i <= NF; i++) print $i; next } !/^#/'; }

	# replace FILE TEXT: as put, but keeps a copy if that would lose anything.
	replace() {
		if [ -f "$1" ] && parts <"$1" | grep -qvxF -e "$(lines "$2" | parts)"; then
			cp "$1" "$1.old"
			say "kept the earlier ${1##*/} as $1.old"
		fi
		lines "$2" | put "$1"
	}

	# Filters a stanza, so that it shares the connection to the login node. Windows cannot share.
	with_first_hop() {
		[ -z "${SYSTEMROOT-}" ] || { cat && return; }
		sed 's|^\(    ProxyCommand\) ssh |\1 sh -c ". ~/.ssh/devssh/first-hop" ssh |'
		# Sharing that is set for all hosts would hang after sleep, and hide why a job cannot be reached.
		[ -z "$(look "$any_job-not" | value controlpath)" ] || lines '    ControlPath none'
	}

	# Version 1.0.0 shared connections to jobs, by Match blocks and a script for all clusters.
	remove_job_sharing() {
		timeout=$(lines "$settings" | grep ConnectTimeout)
		for file in $(files "$dir" '*.conf'); do
			[ "$(head -n 1 "$file")" = "$heading" ] || continue
			grep -q '^Match .*/devssh/share ' "$file" || continue
			awk -v timeout="$timeout" '
				$1 == "Match" || $1 == "Host" { skipping = /\/devssh\/share / }
				!skipping && $1 == "HostKeyAlias" { print timeout }
				!skipping' "$file" | with_first_hop | put "$file"
		done
		[ -e "$dir/share" ] || return 0
		# shellcheck disable=SC2046 # a file on each line
		! grep -qs /devssh/share "$config" $(files "$dir" '*.conf') || return 0
		find "$dir/" -type s ! -name 'login.[0-9]*' -exec sh -c \
			'ssh -F /dev/null -S "$1" -O stop any 2>/dev/null; rm -f "$1"' sh {} \;
		find "$dir/" \( -name share -o -name share.old -o -name 'checked.[0-9]*' \) -exec rm -f {} +
		say "removed $dir/share"
	}

	write_files() {
		[ -n "${SYSTEMROOT-}" ] || put "$dir/first-hop" <<'END'
@FIRST_HOP@
END
		remove_job_sharing
		replace "$dir/$name.known_hosts" "$known_host"
		replace "$conf" "$(
			lines "$heading" ${controller:+"# slurmctld: $controller"}
			printf 'Host *.%s' "$name"
			for host in $others; do printf ' !%s' "$host"; done
			lines '' "$settings" | with_first_hop
			# Editors list no pattern. These blocks are empty, so they change no host's settings.
			for host in $(lines "$job_hosts" | tr ' ' '\n'); do lines "Host $host"; done
		)"
	}

	# The Include.

	# takes_effect KEYS: whether $config gives a job those settings as the files in $dir alone do.
	takes_effect() {
		[ "$(look "$any_job" | pick "$1")" = "$(look "$any_job" "$alone" | pick "$1")" ]
	}

	# ssh takes the first value that it finds for each setting, so the line must come first.
	put_include_first() {
		backup=/dev/null ending=''
		if [ -e "$config" ]; then
			backup=$config.before-devssh
			while [ -e "$backup" ]; do backup=$backup~; done
			cp "$config" "$backup"
			say "kept a copy of $config as $backup"
			case $(head -n 1 "$config") in *"$cr") ending=$cr ;; esac
		fi
		# In place, so that a link stays a link. grep fails with 1 if it has no line to print.
		{
			lines "$include$ending"
			grep -avxF -e "$include" -e "$include$cr" "$backup" || [ $? = 1 ]
		} >"$config" || die "cannot write to $config; restore it from its copy"
		say "put \"$include\" at the top of $config"
	}

	include_files() {
		alone=$(mktemp)
		trap 'rm -f "$alone"' EXIT
		lines "$include" >"$alone"
		leads_to_jobs "$any_job" "$alone" ||
			die "JOB.$name leads to no job, as another pattern in $dir has those names; remove $conf, and add --name=NAME after \"devssh setup\""
		! takes_effect "$(lines "$settings" | awk '{ printf "%s%s", bar, tolower($1); bar = "|" }')" || return 0
		if [ ! -e "$config" ] || [ -w "$config" ]; then
			put_include_first
		elif ! takes_effect 'proxycommand|hostkeyalias|userknownhostsfile'; then
			die "cannot write to $config; make this its first line: $include"
		fi
	}

	# Not in a command substitution, in which the bash of macOS would misread its quotes.
	host_names_awk=''
	while IFS='' read -r line; do host_names_awk=$host_names_awk$line$IFS; done <<'END'
@HOST_NAMES@
END

	look "$login" >/dev/null ||
		die "nothing was changed, as ssh cannot read $config; mend it, or save it as UTF-8 with no BOM"
	check_name_is_free
	others=$(other_hosts)
	mkdir -p "$dir"
	# shellcheck disable=SC2046 # a file on each line
	contents() { cat /dev/null $(files "$HOME/.ssh" config) $(files "$dir" '*') | cksum; }
	before=$(contents)
	write_files
	include_files

	[ "$(contents)" != "$before" ] || say 'already set up; nothing was changed'
	for host in $others; do say "$host is another host's name here, and is left alone"; done
	[ -z "$others" ] || say "if that is a job's name, comment out its Host block, run set-up again, and put the block back"
	if [ -n "${SYSTEMROOT-}" ] || ! sh "$dir/first-hop"; then
		say 'connections will not be shared on this computer'
	fi
	say "connect with: ssh JOB.$name" "to undo: remove $dir, and the line \"$include\" of $config"
	exit
}
