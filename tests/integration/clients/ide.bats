#!/usr/bin/env bats
# A real VS Code server in the container, used from the laptop as docs/recipes.md says.
# shellcheck disable=SC2154 # read_recipe sets the lines

load ../helpers
load ../lib/clients
load ../work/recipes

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
	# Under a login shell, as Cursor starts it.
	install /dev/stdin /home/alice/venv/openvscode-server <<-END
		#!/bin/bash --login
		exec $CONDA_ENVIRONMENT/bin/node $CONDA_ENVIRONMENT/share/openvscode-server/out/server-main.js \\
			--server-data-dir /tmp/code --telemetry-level off --disable-workspace-trust "\$@"
	END
	read_recipe 'An editor' check serve
	run -0 follow "$check"
	assert_contains "$output" glibc
	follow_in_terminal "$serve"
	PATIENCE=90 eventually has_printed terminal 'Web UI available'
	address=$(grep -oP 'Web UI available at \K\S+' "$BATS_TEST_TMPDIR/terminal.out")

	# The browser resolves no names.
	run laptop /usr/bin/python3 "$PROGRAMS/vscode_browser.py" "${address/localhost/127.0.0.1}" \
		/opt/project/train.py vscode.png 'which python; python train.py'
	[[ ! -d /srv/results ]] || cp "$LAPTOP_HOME/vscode.png" /srv/results
	assert_status 0
	assert_contains "$output" $'\n'"$HERE"$'\n'
	assert_contains "$output" $'\n'"$JOB_BIN/python"$'\n'
}
