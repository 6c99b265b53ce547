# shellcheck shell=bash disable=SC1090,SC1091,SC2016
# bash's hook in a devssh session. It is BASH_ENV, which bash reads after the profile. Where
# DEVSSH_STARTUP says so, it is read in place of the start-up files, and reads them itself.

devssh_hooks=${BASH_SOURCE[0]%/*}
devssh_startup=${DEVSSH_STARTUP-}
devssh_prompt_hook='[ ! -r "${DEVSSH_HOOKS-}/env.bash" ] || [ "${devssh_began-}" ] || DEVSSH_STARTUP=prompt . "$DEVSSH_HOOKS/env.bash"'
unset DEVSSH_STARTUP

# shellcheck disable=SC2317 # devssh-shell prints the calls
devssh_set() {
	export "$1=$2" 2>/dev/null
}

# devssh_restore FLAGS: with i among them, it is the last time on this terminal.
devssh_restore() {
	local kind=$1 label=${CONDA_PROMPT_MODIFIER-}

	! shopt -q login_shell || kind+=l
	eval "$("$devssh_hooks/devssh-shell" "$$" "$kind")"
	# Or conda's prompt would name the environment that has just lost.
	[[ ! $label || ! ${PS1-} ]] || PS1=${PS1/"$label"/"$CONDA_PROMPT_MODIFIER"}
}

# Only in POSIX mode does an interactive login shell read a file of our choice.
if [[ $devssh_startup == profile && $- == *i* ]]; then
	set +o posix
	shopt -u inherit_errexit 2>/dev/null
	[[ ${HISTFILE-} != ~/.sh_history ]] || HISTFILE=~/.bash_history
	unset ENV
	[[ ! ${DEVSSH_FILE-} ]] || export ENV=$DEVSSH_FILE
fi
devssh_file=${DEVSSH_FILE-}
unset DEVSSH_FILE

if [[ $- == *i* && $devssh_startup != prompt && ${PROMPT_COMMAND-} == "$devssh_prompt_hook" ]]; then
	unset PROMPT_COMMAND
fi

# Not in a function, where what they declare would be local.
if [[ $devssh_startup == profile ]]; then
	[[ ! -e /etc/profile ]] || . /etc/profile
	# The user's own file may start another shell, and never return.
	devssh_restore -
	if [[ -e ~/.bash_profile ]]; then
		. ~/.bash_profile
	elif [[ -e ~/.bash_login ]]; then
		. ~/.bash_login
	elif [[ -e ~/.profile ]]; then
		. ~/.profile
	fi
elif [[ $devssh_startup == rc && -e ${devssh_file:=~/.bashrc} ]]; then
	[[ $devssh_file == */* ]] || devssh_file=./$devssh_file
	. "$devssh_file"
fi

if [[ $- == *i* ]] || shopt -q login_shell; then
	devssh_restore "$-"
fi

if [[ $- == *i* ]]; then
	# shellcheck disable=SC2034 # the prompt's hook reads it
	devssh_began=1
	if [[ ! ${PROMPT_COMMAND[*]-} ]]; then
		export PROMPT_COMMAND=$devssh_prompt_hook
	elif [[ $PROMPT_COMMAND != "$devssh_prompt_hook" && $PROMPT_COMMAND == *"$devssh_prompt_hook"* ]]; then
		# What has been added to it is for this shell alone, and may read the last status.
		# shellcheck disable=SC2317
		devssh_keep_status() { return; }
		PROMPT_COMMAND=${PROMPT_COMMAND/"$devssh_prompt_hook"/devssh_keep_status}
		export -n PROMPT_COMMAND
	fi
elif [[ ${DEVSSH_BASH_ENV-} ]]; then
	# The job's own BASH_ENV, expanded as bash would have.
	eval "devssh_file=\"${DEVSSH_BASH_ENV//\"/\\\"}\""
	[[ ! $devssh_file =~ ^~[[:alnum:]._-]*/ ]] || eval "devssh_file=${devssh_file%%/*}/\${devssh_file#*/}"
	[[ ! -r $devssh_file ]] || . "$devssh_file"
fi

# `ssh JOB bash -lic ...` reads no hook by itself. Scripts inherit nothing of this.
if [[ $devssh_startup == command ]] && hash bash 2>/dev/null && [[ ${BASH_CMDS[bash]-} -ef ${DEVSSH_SHELL-} ]]; then
	hash -p "$SHELL" bash
fi

unset devssh_hooks devssh_startup devssh_prompt_hook devssh_file
unset -f devssh_set devssh_restore
