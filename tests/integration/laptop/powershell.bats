#!/usr/bin/env bats
# devssh setup --powershell, in PowerShell on Linux.
# shellcheck disable=SC2016,SC2154 # PowerShell expands these, and the helpers set `job`

load ../helpers
load ../lib/conda
load laptop

setup_file() {
	as_alice devssh setup --powershell login >/srv/setup.ps1
}

setup() {
	needs_conda
	fresh_laptop
}

# With the line ends that Out-String gives it on Windows.
install_script() {
	powershell '(Get-Content /srv/setup.ps1) -join "`r`n" | Invoke-Expression'
}

@test "a line with no filter leads to a job, with no sharing, though .bashrc printed a quote" {
	preserve /home/alice/.bashrc
	echo "printf \"Don't run jobs here\"" >/home/alice/.bashrc
	run powershell 'ssh login devssh setup --powershell login | Out-String | Invoke-Expression'
	assert_contains "$output" 'connect with: ssh JOB.lab'
	rm /home/alice/.bashrc
	start_job -J train
	assert_prints "$job" ssh_job train printenv SLURM_JOB_ID
	assert_prints $'lab.conf\nlab.known_hosts' ls "$SSH/devssh"
	not grep -E 'Control|Match|first-hop' "$SSH/devssh/lab.conf"
}

@test "with no ~/.ssh" {
	rm -r "$SSH"
	install_script
	assert_prints devssh-lab setting train.lab hostkeyalias
	assert_prints "$(as_alice devssh-resolve --known-hosts)" cat "$SSH/devssh/lab.known_hosts"
}

@test "a configuration gains one line, however it was saved, and a second run changes nothing" {
	keeps_each_config install_script
}

@test "editors are shown a host for each saved script" {
	lists_saved_scripts set_up_in_powershell
}

@test "a configuration that is a link stays one" {
	follows_link install_script
}

@test "an Include that has slid down goes back to the top, and an earlier copy is kept" {
	moves_include_up install_script
}

@test "a configuration that ssh cannot read, or that is read-only, is left with a reason" {
	refuses_bad_config install_script
}

@test "a read-only configuration that has the Include further down is accepted" {
	accepts_read_only_config install_script
}

@test "a login node with a + in its name, RemoteCommand and RequestTTY" {
	accepts_unusual_config set_up_in_powershell
}

@test "nothing that the login node prints is run" {
	ignores_what_login_prints set_up_in_powershell
}

@test "a script that is cut short changes nothing" {
	run -0 powershell '$script = (Get-Content -Raw /srv/setup.ps1).Trim()
		for ($n = $script.Length - 1; $n -gt 0; $n -= 137) {
			try { Invoke-Expression $script.Substring(0, $n) } catch { "refused" }
		}; exit 0'
	assert_contains "$output" refused
	[[ ! -e $SSH/devssh && ! -e $SSH/config ]]
}
