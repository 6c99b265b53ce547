#!/usr/bin/env bats
# What VS Code, Cursor, JetBrains, Zed and Windows' OpenSSH ask of a host, asked with OpenSSH.

load ../helpers
load ../lib/clients

setup_file() {
	start_train
}

# Like an IDE's installer: it reports on the host, and its stdin stays open while the tunnel is used.
# bootstrap PORT [COMMAND...]
bootstrap() {
	mkfifo "$BATS_TEST_TMPDIR/script"
	exec {script}<>"$BATS_TEST_TMPDIR/script"
	background ide ssh_job -T "-D$1" train "${@:2}" <&"$script"
	printf '%s\n' "$WHERE" 'command -v python' 'echo end' >&"$script"
	eventually has_printed ide end
	serve_where "$(($1 + 1))"
	fetches_here --socks5 "127.0.0.1:$1" "http://127.0.0.1:$(($1 + 1))"

	echo exit >&"$script"
	finish ide
	assert_status 0
	assert_output "$HERE"$'\n'"$JOB_BIN/python"$'\n'end
}

@test "VS Code: a script on stdin, with a SOCKS tunnel" {
	bootstrap 7010
}

@test "VS Code on Windows: the same, given to bash" {
	bootstrap 7020 bash
}

@test "Cursor: a login shell keeps the job's PATH" {
	bootstrap 7030 bash --login -c bash
}

@test "VS Code offline: a second connection copies the server to where the first unpacks it" {
	laptop tar -czf server.tar.gz noise
	background ide ssh_job -T train <<-'END'
		mkdir -p ~/.vscode-server && cd ~/.vscode-server && echo waiting
		until [ -e server.done ]; do sleep 0.05; done
		tar -xzf server.tar.gz && md5sum <noise
	END
	eventually has_printed ide waiting
	laptop touch server.done
	laptop scp server.tar.gz server.done train.lab:.vscode-server
	finish ide
	assert_status 0
	assert_contains "$output" "$(md5sum <"$LAPTOP_HOME/noise")"
}

@test "VS Code in socket mode: a local port leads to a socket in the container" {
	serve_where /tmp/vscode.sock
	background tunnel ssh_job -N -L127.0.0.1:7040:/tmp/vscode.sock train
	fetches_here http://127.0.0.1:7040
}

@test "JetBrains: what ssh -G prints is enough for sftp, a command on a terminal, and a forward on port 0" {
	alone=(-F/dev/null -oStrictHostKeyChecking=yes "-oProxyCommand=$(proxy_command)")
	for name in user hostkeyalias; do
		alone+=("-o$name=$(stanza_setting "$name")")
	done
	laptop sftp "${alone[@]}" -b - train.lab <<<'put noise /tmp/helpers'
	is_noise "$TRAIN_ROOT/tmp/helpers"

	run -7 --separate-stderr ssh_job -tt "${alone[@]}" train "test -t 0 && $WHERE; exit 7" </dev/null
	assert_output "$HERE"$'\r'

	background debugger laptop socat TCP-LISTEN:7050,reuseaddr,bind=127.0.0.1,fork SYSTEM:hostname
	eventually port_is_open laptop 7050
	background forward ssh_job -N "${alone[@]}" -R0:127.0.0.1:7050 train
	eventually has_printed forward 'for remote forward'
	port=$(grep -oP 'Allocated port \K\d+' "$BATS_TEST_TMPDIR/forward.err")
	assert_prints laptop ssh_job train "cat </dev/tcp/127.0.0.1/$port"
}

@test "Zed: sessions of a -N master name a real shell, and pass every byte unchanged" {
	hold_master /tmp/zed train.lab
	shared=(-T -S/tmp/zed -oProxyCommand=false)
	shell=$(ssh_job "${shared[@]}" train 'sh -c "echo \$SHELL"')
	assert_equal "${shell##*/}" bash
	assert_prints /bin/bash ssh_job "${shared[@]}" train "$shell -c 'echo \$BASH'"
	assert_prints "$JOB_BIN/python" ssh_job "${shared[@]}" train '$SHELL -l -c "command -v python"'
	ssh_job "${shared[@]}" train cat <"$LAPTOP_HOME/noise" >"$BATS_TEST_TMPDIR/echoed"
	is_noise "$BATS_TEST_TMPDIR/echoed"
}

@test "Windows: the ProxyCommand works when it is split at spaces, with no shell" {
	# ssh runs `$SHELL -c "exec COMMAND"`.
	install /dev/stdin "$LAPTOP_HOME/no-shell" <<-'END'
		#!/usr/bin/python3
		import os, sys
		words = sys.argv[2].split()[1:]
		print("no shell", file=sys.stderr, flush=True)
		os.execvp(words[0], words)
	END
	run -0 --separate-stderr laptop env SHELL=/home/alice/no-shell ssh train.lab "$WHERE"
	assert_output "$HERE"
	assert_equal "$stderr" 'no shell'
}

@test "Windows: the old scp protocol works, though the image has no scp" {
	test ! -e "$TRAIN_ROOT/usr/bin/scp"
	laptop scp -O noise train.lab:/tmp/by-old-scp
	is_noise "$TRAIN_ROOT/tmp/by-old-scp"
	laptop scp -O train.lab:/tmp/by-old-scp from-old-scp
	is_noise "$LAPTOP_HOME/from-old-scp"
}
