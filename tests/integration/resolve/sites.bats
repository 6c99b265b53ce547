#!/usr/bin/env bats
# Sites that filter srun, keep Slurm in a login profile, or have homes that are no local disk.
# shellcheck disable=SC2154 # the helpers set `job`

load ../helpers
load ../lib/attach
load ../lib/shapes

HOST_KEY=/home/alice/.config/devssh/host_key

setup_file() {
	set_up_laptop
}

@test "a cli_filter that demands an account and its like admits every step of devssh's" {
	cat >/etc/slurm/cli_filter.lua <<-'EOF'
		function slurm_cli_setup_defaults(options, early) return slurm.SUCCESS end
		function slurm_cli_post_submit(offset, job, step) return slurm.SUCCESS end
		function slurm_cli_pre_submit(options, offset)
			for _, name in ipairs({ "account", "partition", "reservation", "wckey" }) do
				if options[name] == nil then
					slurm.log_error("give --%s", name)
					return slurm.ERROR
				end
			end
			return options["account"] == "a b" and slurm.SUCCESS or slurm.ERROR
		end
	EOF
	set_slurm_conf CliFilterPlugins=lua
	on login root scontrol create reservation=ours users=alice nodes=ALL starttime=now duration=60
	booking=('--account=a b' --reservation=ours --wckey=key "--partition=$(as_alice sinfo -ho %R | head -1)")
	block_ports node1 reject
	start_plain_job "${booking[@]}"
	assert_prints "$job" ssh_job "$job" printenv SLURM_JOB_ID
	cancel_all_jobs

	job=$(submit "${booking[@]}" --nodes=2 --devssh-idle=2s --wrap "exec srun ${booking[*]@Q} sleep 3600")
	eventually job_is "$job" CANCELLED
	job_has_printed "$job" 'devssh: ending job'
}

@test "the host key is made where link() fails across directories, or always" {
	after_test rm /srv/odd_home.so
	cc -shared -fPIC -o /srv/odd_home.so "$PROGRAMS/odd_home.c"
	preserve "$HOST_KEY"
	for kind in afs cifs; do
		rm "$HOST_KEY"
		line=$(as_alice env LD_PRELOAD=/srv/odd_home.so ODD_HOME=$kind devssh-resolve --known-hosts)
		assert_prints host_key ls -A "${HOST_KEY%/*}"
		assert_prints "$line" resolve --known-hosts
	done
}

@test "the user's libraries reach neither ssh-keygen nor ssh" {
	libraries=$(shared_directory)
	# Both link to it, and the resolver does not.
	echo 'no library' >"$libraries/$(ldd /usr/bin/ssh-keygen | grep -om1 'libcrypto[^ ]*' | head -1)"
	run ! as_alice env LD_LIBRARY_PATH="$libraries" ssh -V
	preserve "$HOST_KEY"
	rm "$HOST_KEY"
	as_alice env LD_LIBRARY_PATH="$libraries" devssh-resolve --known-hosts
	start_job
	run -0 as_alice env LD_LIBRARY_PATH="$libraries" devssh-resolve --check "$job"
	assert_contains "$output" 'ok a login'
}

@test "an ssh-keygen that cannot run, or crashes, is no verdict on the key" {
	tool=$(shared_directory)/tool
	printf '%s\n' '#!/bin/sh' 'kill -SEGV $$' >"$tool"
	cover login /usr/bin/ssh-keygen "$tool"
	for mode in 644 755; do
		chmod "$mode" "$tool"
		resolve_fails 1 'ask the admin to mend /usr/bin/ssh-keygen' --known-hosts
		assert_lacks "$stderr" remove
	done
}

@test "the stanza works where only a profile has SLURM_CONF and Slurm's commands" {
	start_plain_job
	slurm=$(shared_directory)
	cp -a /etc/slurm/. /usr/bin/srun "$slurm"
	cover login /usr/bin/srun /dev/null
	cover login /etc/slurm "$(shared_directory)"
	profile=("SLURM_CONF=$slurm/slurm.conf" "PATH=$slurm:$(as_alice printenv PATH)")
	preserve "$LAPTOP_HOME/.ssh/config"
	as_alice env "${profile[@]}" devssh-resolve --ssh-config=login >"$LAPTOP_HOME/.ssh/config"
	assert_prints "$job" ssh_job -oBatchMode=yes "$job" printenv SLURM_JOB_ID
}

@test "Slurm's commands are found where they were at the build, with no PATH" {
	start_plain_job
	assert_prints "$job" ssh_job "-oProxyCommand=ssh login PATH=/nowhere $(as_alice which devssh-resolve) --connect $job" \
		"$job" printenv SLURM_JOB_ID
}

@test "the SLURM_CONF that Slurm itself sets stays out of the stanza" {
	assert_lacks "$(resolve --ssh-config=login)" ' env '
	assert_prints "$(resolve --ssh-config=login)" as_alice srun --quiet devssh-resolve --ssh-config=login
}
