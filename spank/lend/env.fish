# fish's hook in a devssh session. It is an --init-command, which fish runs after its configuration.

function devssh_set
    set -gx $argv[1] $argv[2] 2>/dev/null
end

set -l kind -
status is-interactive; and set kind "$kind"i
status is-login; and set kind "$kind"l
$DEVSSH_HOOKS/devssh-shell $fish_pid $kind | source
functions --erase devssh_set
