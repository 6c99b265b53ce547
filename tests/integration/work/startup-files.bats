#!/usr/bin/env bats
# The job's values win once over a shell's start-up files. What those add stays.
# shellcheck disable=SC2016 # the sessions expand these

load ../helpers

# What a shell has of the job's, and of the start-up files'.
ASK='/srv/conda/ask'
RIGHT='python=proj prefix=proj added=yes tool=base odd=intact.'
ODD=$'a \'b\' "c" \\ \\\\ $(d) \'\'\ne'
ACTIVATE='export PATH=/srv/conda/proj:$PATH CONDA_PREFIX=proj CONDA_PROMPT_MODIFIER="(proj) "
	export ODD="$(cat /srv/conda/odd)"'

write_conda() {
	mkdir -p /srv/conda/{base,proj}
	printf '#!/bin/sh\necho base\n' | install /dev/stdin /srv/conda/base/python
	printf '#!/bin/sh\necho proj\n' | install /dev/stdin /srv/conda/proj/python
	cp /srv/conda/base/{python,tool}
	printf %s "$ODD" >/srv/conda/odd
	install /dev/stdin "$ASK" <<-'END'
		#!/bin/sh
		[ "$ODD" != "$(cat /srv/conda/odd)" ] || odd=intact
		echo "python=$(python) prefix=$CONDA_PREFIX added=$ADDED tool=$(tool) odd=$odd."
	END
}

# As `conda init` leaves them. The .bashrc also takes PROMPT_COMMAND for itself, as many do.
write_startup_files() {
	local activate='export PATH=/srv/conda/base:$PATH CONDA_PREFIX=base ADDED=yes ODD=lost
		export CONDA_PROMPT_MODIFIER="(base) "; PS1="(base) mine> "; alias hello="echo alias works"'

	cd /home/alice || return
	printf '%s\n' "$activate" 'PROMPT_COMMAND="history -a"' | as_alice tee .bashrc >/dev/null
	echo '. ~/.bashrc' | as_alice tee .profile >/dev/null
	echo "$activate" | as_alice tee .zshrc >/dev/null
	echo 'export PATH=/srv/conda/base:$PATH ADDED=yes ODD=lost' | as_alice tee .zshenv >/dev/null
	as_alice mkdir -p .config/fish .local/share/fish/generated_completions
	as_alice tee .config/fish/config.fish >/dev/null <<-'END'
		set -gx PATH /srv/conda/base $PATH
		set -gx CONDA_PREFIX base
		set -gx ADDED yes
		set -gx ODD lost
		alias hello 'echo alias works'
	END
}

start_activated() {
	start_job "$@" --wrap "$ACTIVATE; sleep 3600; true"
	eventually task_pid "$job"
}

start_in_container() {
	start_activated --container-image="$DEBIAN" --container-mount-home \
		--container-mounts="/srv/conda:/srv/conda${1-}"
}

setup_file() {
	set_up_laptop
	write_conda
	write_startup_files
}

set_alices_shell() {
	[[ -e $BATS_TEST_TMPDIR/passwd ]] || cp /etc/passwd "$BATS_TEST_TMPDIR/passwd"
	after_test cp "$BATS_TEST_TMPDIR/passwd" /etc/passwd
	sed "/^alice:/s|[^:]*\$|$1|" "$BATS_TEST_TMPDIR/passwd" >/etc/passwd
}

# typed LINES [COMMAND]: what a terminal shows.
typed() {
	laptop env TERM=xterm ssh -tt "$job.lab" "${@:2}" <<<"$1"$'\nexit'
}

# in_new_pane LINE [TMUX_COMMAND...]: what a new tmux shows, once the line has asked.
in_new_pane() {
	ssh_job "$job" "tmux ${*:2} new-session -d -x 200 && tmux send-keys '$1; $ASK' Enter"
	eventually ssh_job "$job" 'tmux capture-pane -p | grep odd='
	ssh_job "$job" 'tmux capture-pane -p; tmux kill-server'
	eventually not pgrep --uid alice tmux
}

# is_right TEXT: of an interactive shell that was given `hello` and $ASK.
is_right() {
	assert_contains "$1" "$RIGHT"
	assert_contains "$1" 'alias works'
}

bash_is_right() {
	local command shown

	for shown in "$(typed "hello; $ASK")" "$(in_new_pane hello)" "$(typed "hello; $ASK" 'exec $SHELL -l')"; do
		is_right "$shown"
		assert_contains "$shown" '(proj) mine>'
	done
	for command in 'bash -lc' 'bash -lic' '$SHELL -l -i -c' 'env $SHELL -ic' 'env bash --login -c'; do
		assert_prints "$RIGHT" ssh_job "$job" "$command $ASK"
	done
	# As VS Code opens a terminal.
	is_right "$(typed "hello; $ASK" 'env $SHELL --init-file ~/.profile')"
}

@test "bash has the job's values over conda's .bashrc, on the host and with its tmux" {
	start_activated
	bash_is_right
}

@test "so it has in a container, with the lent tmux" {
	start_in_container
	bash_is_right
}

@test "so it has with the image's own tmux" {
	local library mounts=,/usr/bin/tmux:/usr/bin/tmux,/lib/terminfo:/lib/terminfo

	for library in $(ldd /usr/bin/tmux | grep -oP '=> \K\S+lib(event|utempter)\S+'); do
		mounts+=,$library:$library
	done
	start_in_container "$mounts"
	assert_prints /usr/bin/tmux ssh_job "$job" command -v tmux
	is_right "$(in_new_pane hello)"
}

@test "what the user changes is inherited, and start-up files have their way from then on" {
	local change='export CONDA_PREFIX=mine PATH=/srv/conda/base:$PATH' mine='python=base prefix=mine'

	start_activated
	for nested in 'bash -c' 'bash -lc' 'sh -c' '$SHELL -lic'; do
		assert_contains "$(ssh_job "$job" "$change; $nested $ASK")" "$mine"
		assert_contains "$(typed "$change"$'\n'"$nested $ASK")" "$mine"
	done
	assert_contains "$(typed "$change"$'\n'"$ASK")" "$mine"
	assert_contains "$(typed "bash -ic $ASK")" 'python=base prefix=base'
	assert_contains "$(typed ". ~/.bashrc"$'\n'"$ASK")" 'python=base prefix=base'
}

@test "a login bash is still one, and is left in no other mode" {
	local ask='echo "<$0 $HISTFILE ${ENV-} $SHELLOPTS $BASHOPTS>"'

	start_activated
	assert_prints "$(ssh_job "$job" "/bin/bash -lic '$ask' name")" ssh_job "$job" "\$SHELL -lic '$ask' name"
	assert_prints 'python=proj' ssh_job "$job" "\$SHELL --noprofile -lc '[ \$ADDED ] || echo python=\$(python)'"
}

@test "a bash that tmux starts by its path has them, if it keeps PROMPT_COMMAND" {
	preserve /home/alice/.bashrc
	sed -i 's/^PROMPT_COMMAND=.*/PROMPT_COMMAND="history -a; $PROMPT_COMMAND"/' /home/alice/.bashrc
	start_activated
	is_right "$(in_new_pane hello 'set -g default-shell /bin/bash \;')"
}

@test "zsh and fish have them" {
	for shell in zsh fish; do
		set_alices_shell "/usr/bin/$shell"
		start_activated
		for command in '' '$SHELL -lc' '$SHELL -l -i -c'; do
			assert_prints "$RIGHT" ssh_job "$job" "$command $ASK"
		done
		is_right "$(typed "hello; $ASK")"
		is_right "$(in_new_pane hello)"
		assert_contains "$(typed "export CONDA_PREFIX=mine"$'\n'"\$SHELL -lc $ASK")" prefix=mine
		cancel_all_jobs
	done
}

@test "so has a zsh that bash's files or tmux start" {
	preserve /home/alice/.bashrc
	echo '[[ $- != *i* ]] || exec zsh' >/home/alice/.bashrc
	start_activated
	is_right "$(typed "hello; $ASK")"
	is_right "$(in_new_pane hello 'set -g default-shell /usr/bin/zsh \;')"
}

@test "a pane has them where the image lacks the account's shell, and in sh" {
	for shell in /usr/bin/zsh /usr/bin/fish /bin/dash; do
		set_alices_shell "$shell"
		start_in_container
		is_right "$(in_new_pane hello)"
		cancel_all_jobs
	done
}

@test "no command is redefined for a script" {
	start_activated
	assert_lacks "$(ssh_job "$job" env)" BASH_FUNC
	assert_prints $'file\nbuiltin\n/usr/bin/bash' ssh_job "$job" \
		'type -t sh shopt; declare -F; PATH=/usr/bin bash -c "command -v bash"'
	assert_prints gone ssh_job "$job" 'sh -c "exec sleep 77" & until pgrep -xf "sleep 77" >/dev/null; do :; done
		kill $!; wait; pgrep -xf "sleep 77" || echo gone'
}
