# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # the tests use our variables, and `run` sets its own
# A laptop that knows nothing of devssh yet.

SSH=$LAPTOP_HOME/.ssh
INCLUDE='Include devssh/*.conf'

# For `setup`. The clean-up puts ~/.ssh back.
fresh_laptop() {
	preserve "$SSH"
	rm -f "$SSH/config"
	after_test close_connections
}

# set_up [LOGIN [OPTION]]
set_up() {
	laptop sh -c "$(setup-line "$@")"
}

powershell() {
	laptop env PATH="$PATH:$CONDA_ENVIRONMENT/bin" DOTNET_ROOT="$CONDA_ENVIRONMENT/lib/dotnet" \
		DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off \
		NO_COLOR=1 pwsh -NoProfile -NonInteractive -Command "$1"
}

set_up_in_powershell() {
	powershell "$(setup-line --powershell "$@")"
}

# For `setup_file`: a job for all the file's tests, whose id is in $train.
keep_train() {
	start_job -J train
	keep_job "$job"
	export train=$job
}

# reaches_train HOST
reaches_train() {
	assert_prints "$train" laptop ssh -oBatchMode=yes "$1" printenv SLURM_JOB_ID
}

close_connections() {
	[[ ! -d $SSH ]] || find "$SSH" -type s -exec ssh -F /dev/null -S {} -O exit any \;
}

# Writes its input to the laptop's ~/.ssh/config.
save_config() {
	laptop sh -c 'cat >.ssh/config'
}

# setting HOST NAME: what ssh makes of it.
setting() {
	laptop ssh -TG "$1" | sed -n "s/^$2 //p"
}

# Every file's name, time and content.
snapshot() {
	find "$SSH" -type f -printf '%p %T@ ' -exec md5sum {} \; | sort
}

# Configurations as users save them, for printf. Each sets the user of `other`.
CONFIGS=(
	'Host *\n    User wrong\n    ProxyJump nowhere\n'
	'User wrong\n'
	'Host other\n    User wrong'
	'# mine\r\nHost *\r\n    User wrong\r\n'
	'# caf\xe9 $(id) `id` \\n %%s\n\n\nHost *\n\tUser=wrong\n\n'
)

# keeps_each_config COMMAND...: COMMAND adds one line to each, keeps a copy, and then changes nothing.
keeps_each_config() {
	local config ending before

	for config in "${CONFIGS[@]}"; do
		rm -f "$SSH"/config*
		# shellcheck disable=SC2059 # it is a format
		printf "$config" | tee "$BATS_TEST_TMPDIR/was" | save_config
		run -0 "$@"
		assert_contains "$output" 'as /home/alice/.ssh/config.before-devssh'
		assert_contains "$output" 'to undo: remove /home/alice/.ssh/devssh'
		[[ $config == *'\r'* ]] && ending=$'\r' || ending=''
		assert_prints "$INCLUDE$ending" head -n 1 "$SSH/config"
		assert_prints "$(<"$BATS_TEST_TMPDIR/was")" tail -n +2 "$SSH/config"
		cmp "$BATS_TEST_TMPDIR/was" "$SSH/config.before-devssh"
		assert_prints alice setting train.lab user
		assert_prints wrong setting other user
	done
	before=$(snapshot)
	run -0 "$@"
	assert_contains "$output" 'nothing was changed'
	assert_prints "$before" snapshot
}

# follows_link COMMAND...
follows_link() {
	after_test rm -f "$LAPTOP_HOME/my config"
	laptop sh -c 'echo "User wrong" >"my config" && ln -s "../my config" .ssh/config'
	"$@"
	assert_prints '../my config' readlink "$SSH/config"
	assert_prints "$INCLUDE"$'\nUser wrong' cat "$LAPTOP_HOME/my config"
	assert_prints 644 stat -c %a "$LAPTOP_HOME/my config"
	[[ ! -L $SSH/config.before-devssh ]]
}

# moves_include_up COMMAND...: editors put a new host at the top, which would take the line for its own.
moves_include_up() {
	printf '%s\n' 'Host new' '    User me' "$INCLUDE" | save_config
	laptop sh -c 'echo first >.ssh/config.before-devssh'
	"$@"
	assert_prints "$INCLUDE"$'\nHost new\n    User me' cat "$SSH/config"
	assert_prints first cat "$SSH/config.before-devssh"
}

# refuses_bad_config COMMAND...
refuses_bad_config() {
	local before

	echo 'User wrong' | iconv -t UTF-16 | save_config
	before=$(snapshot)
	run ! "$@"
	assert_contains "$output" 'nothing was changed'
	assert_prints "$before" snapshot

	echo 'User wrong' | save_config
	chmod 400 "$SSH/config"
	run ! "$@"
	assert_contains "$output" 'devssh: cannot write to'
	assert_prints 'User wrong' cat "$SSH/config"
}

# accepts_read_only_config COMMAND...: as a configuration manager leaves it, with the line in any spelling.
accepts_read_only_config() {
	local config

	for config in "Include orb/config\n$INCLUDE" 'ConnectTimeout 5\n  include = "~/.ssh/devssh/*.conf"'; do
		rm -f "$SSH/config"
		printf '%b\n' "$config" | save_config
		chmod 400 "$SSH/config"
		run -0 "$@"
		assert_prints devssh-lab setting train.lab hostkeyalias
		assert_prints "$SSH/config" find "$SSH" -name 'config*'
	done
}

# accepts_unusual_config COMMAND...
accepts_unusual_config() {
	printf '%s\n' 'Host gate+login' '    HostName login' '    RemoteCommand tmux attach' '    RequestTTY force' \
		'Host * !gate+login !login !*.lab' '    User wrong' '    CanonicalizeHostname yes' \
		'    CanonicalDomains invalid' '    CanonicalizeFallbackLocal no' | save_config
	run -0 "$@" gate+login
	start_job -J train
	assert_prints "$job" ssh_job train printenv SLURM_JOB_ID
}

# ignores_what_login_prints COMMAND...
ignores_what_login_prints() {
	preserve /home/alice/.bashrc
	after_test rm -f "$LAPTOP_HOME/notes.txt"
	laptop sh -c 'echo mine >notes.txt'
	cat >/home/alice/.bashrc <<-'END'
		printf '%s\n' 'Today -> notes.txt' 'echo `touch .ssh/ran` $(touch .ssh/ran)' '# devssh setup' $'caf\xe9 {'
		printf "Don't run jobs here"
		trap 'echo; echo touch .ssh/ran' EXIT
	END
	run -0 "$@"
	assert_prints devssh-lab setting train.lab hostkeyalias

	# With no script among it, none of the text is run either.
	run "$@" login --frob
	assert_contains "$output" 'unknown option --frob'
	assert_prints mine cat "$LAPTOP_HOME/notes.txt"
	[[ ! -e $SSH/ran ]]
}

# lists_saved_scripts COMMAND...: each script whose name a host can have gets a Host line, and leads to its job.
lists_saved_scripts() {
	local scripts=/home/alice/.config/devssh/jobs name

	as_alice mkdir -p "$scripts"
	after_test rm -r "$scripts"
	for name in box gpu-2.big "a'; touch ran; '" 'two words' '*'; do
		printf '%s\n' '#!/bin/sh' 'exec sleep 3600' >"$scripts/$name.sbatch"
	done
	run -0 "$@"
	assert_prints $'Host *.lab\nHost box.lab\nHost gpu-2.big.lab' grep ^Host "$SSH/devssh/lab.conf"
	run -0 --separate-stderr laptop ssh -oBatchMode=yes gpu-2.big.lab printenv SLURM_JOB_NAME
	assert_output gpu-2.big
	run -0 "$@"
	assert_contains "$output" 'nothing was changed'

	rm "$scripts/box.sbatch"
	run -0 "$@"
	assert_prints $'Host *.lab\nHost gpu-2.big.lab' grep ^Host "$SSH/devssh/lab.conf"
	[[ ! -e $LAPTOP_HOME/ran ]]
}
