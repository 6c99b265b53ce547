#!/usr/bin/env bats
# docs/recipes.md, with the real programs. clients/ide.bats has the editor, and places/torch.bats the hung rank.
# shellcheck disable=SC2016,SC2154 # the session expands these, and read_recipe sets the lines

load ../helpers
load ../laptop/laptop
load ../lib/conda
load ../lib/hold
load recipes

WHERE='echo "$(id -un) in $SLURM_JOB_NAME, $(cat /etc/devssh-image)"'

# with_image LINE: for the page's image, Debian's with conda-forge's programs in its PATH.
with_image() {
	echo "${1//pytorch.sqsh/$DEBIAN $MOUNT_CONDA,/srv/image-bin:/opt/image/bin}"
}

setup_file() {
	[[ -n $CONDA_ENVIRONMENT ]] || return 0
	mkdir /srv/image-bin
	ln -s "$CONDA_ENVIRONMENT"/bin/{python,jupyter,jupyter-lab} /srv/image-bin
	as_alice tee train.py >/dev/null <<-'END'
		import signal

		print("begun", flush=True)
		signal.pause()
	END
	as_alice tee eval.py >/dev/null <<-'END'
		import os
		from pathlib import Path

		where = os.environ["SLURM_JOB_NAME"] + " in " + Path("/etc/devssh-image").read_text().strip()
		Path("/tmp/scores").write_text("half of the scores")
		raise SystemExit(3)
	END

	read_recipe 'Start a job' set_up first_line second_line start CONNECT
	follow "$set_up"
	follow "$first_line"
	follow "$(with_image "$second_line")"
	submit_by "$start"
	keep_job "$job"
	eventually job_has_printed "$job" begun
	export CONNECT NODE
	NODE=$(job_node "$job")
}

setup() {
	needs_conda
	after_test close_connections
}

# submit_by LINE: sets `job`.
submit_by() {
	job=$(follow "$1" | grep -oP '^Submitted batch job \K\d+')
}

# What listens on the ports of the job's node.
listeners() {
	on "$NODE" root ss --no-header --listening --tcp --numeric | awk '{ print $4 }' | sort
}

# fetch URL [CURL_OPTION...], on the laptop.
fetch() {
	laptop curl --silent --show-error --fail --max-time 20 "$@"
}

@test "every recipe has a test" {
	while read -r heading; do
		grep -rqF "read_recipe '$heading'" "$BATS_TEST_DIRNAME/.." || fail "no test reads \"$heading\""
	done < <(sed -n 's/^## //p' "$RECIPES")
}

@test "a batch job is entered in its script's container" {
	shell_answers "$CONNECT" "$WHERE" 'alice in train, debian'
}

@test "a dev box is listed, starts in its container with its GPU, and stays ended" {
	read_recipe 'A dev box in an editor' folder head last_line set_up connect
	after_test rm -r /home/alice/.config/devssh/jobs
	follow "$folder"
	follow "$head"
	follow "$(with_image "$last_line")"
	follow "$set_up"
	grep -qx 'Host box.lab' "$SSH/devssh/lab.conf"
	shell_answers "$connect" "$WHERE \$SLURM_GPUS" 'alice in box, debian 1'
	assert_contains "$output" 'box stops once it has been idle for 30m'
	as_alice scancel --name=box
	eventually assert_prints '' as_alice squeue --noheader --name=box
	run -255 follow "$connect" </dev/null
	assert_contains "$output" 'run devssh shell box'
}

# The login node wants a key, and then the code 246810, which serves once.
demand_second_factor() {
	after_test cluster-service restart login sshd
	preserve /etc/ssh/sshd_config
	preserve /etc/pam.d/sshd
	echo 246810 >/srv/code
	install /dev/stdin /srv/check-code <<-'END'
		#!/bin/sh
		/bin/grep -qxzFf /srv/code && /bin/rm /srv/code
	END
	sed -i '/^auth/c auth requisite pam_exec.so expose_authtok /srv/check-code\nauth required pam_permit.so' /etc/pam.d/sshd
	sed -i '/^KbdInteractive/c KbdInteractiveAuthentication yes\nAuthenticationMethods publickey,keyboard-interactive' \
		/etc/ssh/sshd_config
	cluster-service restart login sshd
}

@test "two-factor login is asked once for two jobs" {
	read_recipe 'Two-factor login' first second
	start_job -J eval
	demand_second_factor
	run -255 ssh_job -oProxyCommand='ssh -oBatchMode=yes login true' eval true
	assert_contains "$output" 'Permission denied (keyboard-interactive)'

	follow_in_terminal "$first"
	eventually has_printed terminal 'Password:'
	type_keys '246810\n'
	finish terminal
	assert_status 0
	[[ ! -e /srv/code ]]
	assert_prints "$(job_node "$job")" follow "$second"
}

@test "Jupyter serves the container through a socket, to whoever has its token" {
	read_recipe 'Jupyter' jupyter
	before=$(listeners)
	follow_in_terminal "$jupyter"
	PATIENCE=90 eventually has_printed terminal 'Control-C'
	token=$(grep -oPm1 'token=\K\w+' "$BATS_TEST_TMPDIR/terminal.out")

	eventually fetch "localhost:8888/lab?token=$token"
	assert_contains "$(fetch "localhost:8888/api/contents?token=$token")" '"train.py"'
	not fetch localhost:8888/api/contents
	assert_prints 600 stat -c %a /home/alice/jupyter.sock
	assert_prints "$before" listeners
}

@test "TensorBoard serves a run through a socket, while its usual port is taken" {
	local losses='localhost:6006/data/plugin/scalars/scalars?run=first&tag=loss'

	read_recipe 'TensorBoard' mend board
	follow "$mend"
	as_alice "$CONDA_ENVIRONMENT/bin/python" - <<-'END'
		from tensorboard.summary import Writer

		writer = Writer("runs/first")
		writer.add_scalar("loss", 0.25, step=1)
		writer.close()
	END
	background neighbour on "$NODE" bob socat TCP-LISTEN:6006,bind=127.0.0.1,fork SYSTEM:true
	eventually port_is_open "$NODE" 6006
	before=$(listeners)
	follow_in_terminal "$board"
	PATIENCE=90 eventually has_printed terminal 'CTRL+C'

	eventually assert_prints '["first"]' fetch localhost:6006/data/runs
	eventually fetch "$losses"
	assert_contains "$(fetch "$losses")" ', 1, 0.25]'
	assert_prints 700 stat -c %a /home/alice/board.sock
	assert_prints "$before" listeners
}

@test "tmux keeps its shell over a lost connection" {
	read_recipe 'tmux' attach
	follow_in_terminal "$attach"
	terminal=$!
	eventually has_printed terminal '[work]'
	type_keys 'kept=$SLURM_JOB_NAME; echo "set in $kept"\n'
	eventually has_printed terminal 'set in train'
	end_tree "$terminal"

	follow_in_terminal "$attach"
	eventually has_printed terminal '[work]'
	type_keys 'echo "still in $kept"\n'
	eventually has_printed terminal 'still in train'
}

@test "debugpy stops at a breakpoint, gives back a variable, and opens no port" {
	read_recipe 'A debugger' debug
	background editor laptop "$CONDA_ENVIRONMENT/bin/python" "$PROGRAMS/debug_client.py" 5678 /home/alice/eval.py 5 where
	PATIENCE=90 eventually has_printed editor listening
	follow_in_terminal "$debug"

	PATIENCE=90 eventually has_printed editor "line 5: where = 'train in debian'"
	ports=$(on "$NODE" root ss --listening --tcp --numeric --processes)
	assert_contains "$(grep -F 127.0.0.1:5678 <<<"$ports")" '"sshd'
	assert_lacks "$ports" python
	laptop touch go-on
	finish editor
	assert_status 0
	finish terminal
	assert_status 3
}

@test "a crashed job is entered, and has what its program left" {
	read_recipe 'A crash' start connect
	submit_by "$(with_image "$start")"
	eventually is_held "$job" 3
	shell_answers "$connect" "cat /tmp/scores; $WHERE" 'half of the scoresalice in eval, debian'
}

@test "a colleague gets into that job alone, and checks its host key" {
	local his_home=${LAPTOP_HOME%alice}bob

	read_recipe 'Letting a colleague in' start save_key locate connect
	as_alice tee bob.pub <"$his_home/.ssh/id_ed25519.pub"
	submit_by "$start"
	follow "$save_key"
	endpoint=$(follow "$locate")
	eventually job_has_printed "$job" begun

	run -255 follow "${connect/gpu07:52431/$endpoint}"
	assert_contains "$output" 'Host key verification failed'
	cp /home/alice/alice.known_hosts "$his_home"
	shell_answers "${connect/gpu07:52431/$endpoint}" "$WHERE" 'alice in pair, debian'
	assert_denied follow "${connect/gpu07:52431/$(as_alice devssh-resolve train)}"
}
