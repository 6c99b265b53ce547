#!/usr/bin/env bats
# A real VS Code server and a real debugger in the container, used from the laptop through ssh.

load ../helpers
load ../lib/clients

# A browser and an editor start slowly on a busy machine.
export BATS_TEST_TIMEOUT=300

# Prints mounts that replace the files which name the extension gallery with ones that name loopback.
gallery_mounts() {
	local server=$CONDA_ENVIRONMENT/share/openvscode-server gallery file copy

	gallery=$(jq -r .extensionsGallery.serviceUrl "$server/product.json" | cut -d/ -f1-3)
	while read -r file; do
		copy=$(as_alice mktemp -p /home/alice)
		sed "s|$gallery|http://127.0.0.1:9|g" "$file" >"$copy"
		echo "$copy:$file"
	done < <(grep -rlF "$gallery" "$server"/{product.json,out})
}

setup_file() {
	local mounts

	[[ -n $CONDA_ENVIRONMENT ]] || return 0
	mapfile -t mounts < <(gallery_mounts)
	start_train "${mounts[@]}"
	cat >/home/alice/project/train.py <<-'END'
		import os
		from pathlib import Path

		job = os.environ["SLURM_JOB_ID"]
		image = Path("/etc/devssh-image").read_text().strip()
		where = f"job {job} in {image}"
		print(where)
	END
}

setup() {
	needs_conda
}

@test "VS Code opens through the tunnel, and its terminal has the container and the job's PATH" {
	ssh_job train 'mkdir -p /tmp/code/data/Machine && cat >/tmp/code/data/Machine/settings.json' <<-'END'
		{
			"terminal.integrated.gpuAcceleration": "off",
			"terminal.integrated.localEchoEnabled": "off",
			"terminal.integrated.stickyScroll.enabled": false,
			"editor.cursorBlinking": "solid",
			"workbench.colorTheme": "Default Dark Modern",
			"workbench.startupEditor": "none"
		}
	END
	server=$CONDA_ENVIRONMENT/share/openvscode-server/out/server-main.js
	# Under a login shell, as Cursor starts it.
	background server ssh_job -tt -L3000:127.0.0.1:3000 train bash --login -c "'exec \
		$CONDA_ENVIRONMENT/bin/node $server --host 127.0.0.1 --port 3000 --connection-token test \
		--server-data-dir /tmp/code --telemetry-level off --disable-workspace-trust'"
	PATIENCE=90 eventually has_printed server 'Web UI available'

	run laptop /usr/bin/python3 "$PROGRAMS/vscode_browser.py" 'http://127.0.0.1:3000/?tkn=test' \
		/opt/project/train.py vscode.png 'which python; python train.py'
	[[ ! -d /srv/results ]] || cp "$LAPTOP_HOME/vscode.png" /srv/results
	assert_status 0
	assert_contains "$output" $'\n'"$HERE"$'\n'
	assert_contains "$output" $'\n'"$JOB_BIN/python"$'\n'
}

@test "debugpy stops at a breakpoint, and gives back a variable through a forward" {
	background program ssh_job -L5678:127.0.0.1:5678 train \
		python -Xfrozen_modules=off -m debugpy --listen 5678 --wait-for-client /opt/project/train.py
	PATIENCE=90 eventually port_is_open "$(job_node "$TRAIN_JOB")" 5678

	assert_prints "line 7: where = '$HERE'" \
		laptop /usr/bin/python3 "$PROGRAMS/debug_client.py" 5678 /opt/project/train.py 7 where
	finish program
	assert_status 0
	assert_output "$HERE"
}
