# shellcheck shell=sh
# ' # " # ` # This line closes any quote that a login script printed before it.
#devssh-script
# devssh: sets up this computer for "ssh JOB.@CLUSTER@". Run it with sh.
# It is all one block, so a copy that was cut short does nothing.
{
	set -eu
	umask 077
	export LC_ALL=C
	config=$HOME/.ssh/config dir=$HOME/.ssh/devssh include='Include devssh/*.conf'
	cr=$(printf '\r') changed=''

	say() { printf 'devssh: %s\n' "$@"; }
	die() { say "$@" >&2 && exit 1; }

	# put NAME: makes $dir/NAME hold the standard input.
	put() {
		text=$(cat) file=$dir/$1
		[ ! -f "$file" ] || [ "$text" != "$(cat "$file")" ] || return 0
		[ ! -f "$file" ] || { cp "$file" "$file.old" && say "kept the earlier $1 as $file.old"; }
		printf '%s\n' "$text" >"$file.new"
		mv "$file.new" "$file"
		say "wrote $file"
		changed=yes
	}

	[ ! -e "$config" ] || ssh -F "$config" -TG localhost >/dev/null ||
		die "nothing was changed, as ssh cannot read $config; mend it, or save it as UTF-8 with no BOM"
	mkdir -p "$dir"
	put '@CLUSTER@.known_hosts' <<'END'
@KNOWN_HOST@
END
	put share <<'END'
@SHARE@
END
	put '@CLUSTER@.conf' <<'END'
@CONFIG@
END

	# ssh takes the first value that it finds for each setting, so this line must come first.
	first=$([ ! -e "$config" ] || head -n 1 "$config")
	if [ "${first%"$cr"}" != "$include" ]; then
		backup=/dev/null
		if [ -e "$config" ]; then
			[ -w "$config" ] || die "cannot write to $config; make this its first line: $include"
			backup=$config.before-devssh
			while [ -e "$backup" ]; do backup=$backup~; done
			cp "$config" "$backup"
			say "kept a copy of $config as $backup"
		fi
		case $first in *"$cr") ending=$cr ;; *) ending='' ;; esac
		# In place, so that a link stays a link. grep fails with 1 if it has no line to print.
		{
			printf '%s\n' "$include$ending"
			grep -avxF -e "$include" -e "$include$cr" "$backup" || [ $? = 1 ]
		} >"$config" || die "cannot write to $config; restore it from its copy"
		say "put \"$include\" at the top of $config"
		changed=yes
	fi

	[ -n "$changed" ] || say 'already set up; nothing was changed'
	sh "$dir/share" possible '@CLUSTER@' || say 'connections will not be shared on this computer'
	say 'connect with: ssh JOB.@CLUSTER@' "to undo: remove $dir, and the first line of $config"
	exit
}
