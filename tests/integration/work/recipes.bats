#!/usr/bin/env bats
# docs/recipes.md, with the real programs. clients/ide.bats has the editor, and places/torch.bats the hung rank.
# shellcheck disable=SC2016,SC2154 # the session expands these, and read_recipe sets the lines

load ../helpers
load ../laptop/laptop
load ../lib/conda
load ../lib/hold
load ../lib/ranks
load recipes

WHERE='echo "$(id -un) in $SLURM_JOB_NAME, $(cat /etc/devssh-image)"'

# with_image LINE: for the page's image, Debian's with conda-forge's programs in its PATH.
with_image() {
	echo "${1//pytorch.sqsh/$DEBIAN $MOUNT_CONDA,/srv/image-bin:/opt/image/bin}"
}

setup_file() {
	[[ -n $CONDA_ENVIRONMENT ]] || return 0
	mkdir /srv/image-bin
	ln -s "$CONDA_ENVIRONMENT"/bin/{python,torchrun,jupyter,jupyter-lab} /srv/image-bin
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

@test "code is synced less what git ignores, and its results come back" {
	read_recipe 'Syncing code' send score fetch_results
	laptop sh -c 'mkdir -p project/.git && cd project && touch .git/HEAD big.ckpt && echo "*.ckpt" >.gitignore'
	laptop tee project/score.py <<-'END'
		import os
		import shutil

		os.mkdir("results")
		shutil.copy("/etc/devssh-image", "results/where")
	END
	follow "$send"
	assert_prints $'.gitignore\nscore.py' ls -A /home/alice/project
	follow "$score"
	follow "$fetch_results"
	assert_prints debian laptop cat project/results/where
}

# put_in_image PROGRAM: the host's, with its libraries, in the PATH of the page's image.
put_in_image() {
	local own=/opt/image/bin/of-$1

	mkdir "/srv/image-bin/of-$1"
	ldd "/usr/bin/$1" | grep -oP '=> \K\S+' | xargs cp --target-directory="/srv/image-bin/of-$1" "/usr/bin/$1"
	printf '%s\n' '#!/bin/sh' "LD_LIBRARY_PATH=$own exec $own/$1 \"\$@\"" | install /dev/stdin "/srv/image-bin/$1"
}

@test "git clones and pushes in the container, with a key that only the laptop's agent has" {
	local commit='git -c user.name=a -c user.email=a@example.org commit --quiet --allow-empty --message'

	read_recipe 'Git with your SSH agent' add clone push
	put_in_image git
	put_in_image ssh
	preserve /home/bob/.ssh/authorized_keys
	cat "$SSH/id_ed25519.pub" >>/home/bob/.ssh/authorized_keys
	on login bob sh -c "git init --quiet first && cd first && $commit first && git clone --quiet --bare . ../model.git"
	background agent laptop ssh-agent -D -a /tmp/agent
	eventually follow "${add/ssh-add/SSH_AUTH_SOCK=/tmp/agent ssh-add}"

	clone=${clone/git@git.example.org/bob@login}
	follow_in_terminal "${clone/ssh /SSH_AUTH_SOCK=/tmp/agent ssh }"
	eventually has_printed terminal 'continue connecting'
	type_keys 'yes\n'
	finish terminal
	assert_status 0
	laptop ssh train.lab "cd model && $commit second"

	run -128 follow "$push"
	assert_contains "$output" 'bob@login: Permission denied'
	follow "${push/ssh /SSH_AUTH_SOCK=/tmp/agent ssh }"
	assert_prints $'second\nfirst' on login bob git -C model.git log --format=%s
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

@test "a model server answers the laptop through a socket, and not the node's other users" {
	local -a by_socket=(curl --silent --unix-socket /home/alice/sockets/model localhost/v1/models)

	read_recipe 'A model server' make_directory start forward ask
	as_alice tee serve.py <<-'END'
		import os
		import sys
		from pathlib import Path
		from werkzeug.serving import make_server

		def models(request, begin):
		    begin("200 OK", [])
		    return [request["PATH_INFO"].encode(), b" in ", Path("/etc/devssh-image").read_bytes()]

		server = make_server("unix://" + sys.argv[2], 0, models)
		os.chmod(sys.argv[2], 0o666)  # as uvicorn does
		print("begun", flush=True)
		server.serve_forever()
	END
	after_test chmod 700 /home/alice
	chmod 755 /home/alice
	follow "$make_directory"
	submit_by "$(with_image "$start")"
	eventually job_has_printed "$job" begun
	follow_in_terminal "$forward"

	eventually assert_prints '/v1/models in debian' follow "$ask"
	assert_prints '/v1/models in debian' on "$(job_node "$job")" alice "${by_socket[@]}"
	run -7 on "$(job_node "$job")" bob "${by_socket[@]}"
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

@test "torchrun trains on two nodes, and each of its workers is a rank" {
	read_recipe 'Multi-node torchrun' first_line second_line start on_all connect
	as_alice tee ddp.py <<-'END'
		import os
		import signal
		import torch
		import torch.distributed as dist

		dist.init_process_group("gloo")
		total = torch.ones(1)
		dist.all_reduce(total)
		assert total == 4
		os.write(1, b"begun\n")
		signal.pause()
	END
	follow "$first_line"
	follow "$(with_image "$second_line")"
	submit_by "$start"
	PATIENCE=120 eventually have_begun "$job" 4

	assert_equal "$(follow "$on_all" | sort)" $'0: 0\n1: 1\n2: 0\n3: 1'
	assert_contains "$(on "$(job_field "$job" %B)" root ss --listening --tcp --numeric)" ':29500 '
	shell_answers "$connect" 'echo "rank $RANK of $WORLD_SIZE"; '"$WHERE" 'rank 3 of 4'
	assert_contains "$output" 'alice in ddp, debian'
}

@test "a crashed job is entered, and has what its program left" {
	read_recipe 'A crash' start connect
	submit_by "$(with_image "$start")"
	eventually is_held "$job" 3
	shell_answers "$connect" "cat /tmp/scores; $WHERE" 'half of the scoresalice in eval, debian'
}

@test "an agent's commands run in the job with their status, and the container is no sandbox" {
	local prefix

	read_recipe 'A coding agent' start instruct run_tests
	as_alice mkdir app
	as_alice tee app/test_place.py <<-'END'
		import unittest
		from pathlib import Path

		class Place(unittest.TestCase):
		    def test_image(self):
		        self.assertEqual(Path("/etc/devssh-image").read_text(), "debian\n")
	END
	submit_by "$(with_image "$start")"
	follow "$instruct"
	run -0 follow "$run_tests"
	assert_contains "$output" 'Ran 1 test'

	prefix="login\$ $(grep -oP 'as: \K.*(?=COMMAND)' /home/alice/app/AGENTS.md)"
	run -3 follow "$prefix sh -c 'exit 3'"
	assert_prints "$(</home/alice/.ssh/authorized_keys)" follow "$prefix cat ../.ssh/authorized_keys"
	job=$(follow "$prefix sbatch --parsable --chdir=/home/alice --wrap 'test -e /etc/devssh-image || echo outside'")
	eventually job_has_printed "$job" outside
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
