# shellcheck shell=sh disable=SC1090,SC2317
# sh's hook in a devssh session. It is ENV, which an interactive sh reads after the profile.

devssh_set() {
	command export "$1=$2" 2>/dev/null
}

# The job's own ENV, expanded as sh would have.
eval "devssh_file=\"${DEVSSH_ENV-}\""
[ ! -r "${devssh_file-}" ] || . "$devssh_file"

case $0 in
-*) eval "$("$DEVSSH_HOOKS/devssh-shell" "$$" il)" ;;
*) eval "$("$DEVSSH_HOOKS/devssh-shell" "$$" "$-")" ;;
esac
unset devssh_file
unset -f devssh_set
