# zsh's hook in a devssh session. ZDOTDIR leads here under the name of each of zsh's start-up files.
# It reads the user's file of that name, and restores the environment after the last.

devssh_file=${${(%):-%x}:t}
devssh_hooks=$ZDOTDIR
[[ $devssh_file != .zshenv ]] || devssh_zdotdir=${DEVSSH_ZDOTDIR-}

unset ZDOTDIR
[[ -z ${devssh_zdotdir-} ]] || ZDOTDIR=$devssh_zdotdir
# Some sites' /etc/zshrc put the history in ZDOTDIR.
[[ ${HISTFILE-} != $devssh_hooks/* ]] || HISTFILE=${ZDOTDIR:-$HOME}/${HISTFILE:t}
[[ ! -r ${ZDOTDIR:-$HOME}/$devssh_file ]] || source "${ZDOTDIR:-$HOME}/$devssh_file"
devssh_zdotdir=${ZDOTDIR-}
export ZDOTDIR=$devssh_hooks

devssh_set() {
	[[ ${(tP)1} == *readonly* ]] || export "$1=$2"
}

devssh_restore() {
	local kind=- last=.zshenv label=${CONDA_PROMPT_MODIFIER-}

	[[ ! -o interactive ]] || kind+=i last=.zshrc
	[[ ! -o login ]] || kind+=l last=.zlogin
	[[ $devssh_file == $last || ! -o rcs ]] && [[ -z ${devssh_began-} ]] || return 0
	typeset -g devssh_began=1
	emulate -L zsh
	eval "$("$devssh_hooks/devssh-shell" $$ $kind)"
	# Or conda's prompt would name the environment that has just lost.
	[[ -z $label ]] || PS1=${PS1/"$label"/$CONDA_PROMPT_MODIFIER}
}

devssh_restore
unset devssh_file devssh_hooks
unset -f devssh_set devssh_restore
