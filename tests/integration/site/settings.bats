#!/usr/bin/env bats
# The site's settings in plugstack.conf, good and bad.

load ../helpers

setup_file() {
	set_up_laptop
}

# stops_devssh_jobs TEXT: with a message that holds TEXT, and other jobs run as ever.
stops_devssh_jobs() {
	run ! as_alice srun --devssh --container-image="$BUSYBOX" echo the task ran
	assert_matches "$output" "devssh: [^"$'\n'"]*$1"
	assert_lacks "$output" 'the task ran'

	run -0 as_alice srun --container-image="$BUSYBOX" cat /etc/devssh-image
	assert_output busybox
}

@test "ports= is kept to" {
	set_settings ports=40123-40123
	start_job
	assert_prints 40123 job_port "$job"
	ssh_job "$job" true
}

@test "with no settings, any free port serves" {
	set_settings
	start_job
	ssh_job "$job" true
}

@test "a port that is taken is passed over, and a full range is named" {
	set_settings ports=40123-40124
	background squatter on node1 bob socat TCP-LISTEN:40123,reuseaddr,fork /dev/null
	eventually port_is_open node1 40123
	start_job --nodelist=node1
	assert_prints 40124 job_port "$job"

	goes_on_without_server 40123-40124 --nodelist=node1
}

@test "keyless=no asks for a key even after a good hello" {
	set_settings keyless=no
	start_job
	assert_denied ssh_job "$NO_KEY" "$job" true
	ssh_job "$job" true
}

@test "require_munge=yes ends the nc route, and leaves --connect" {
	set_settings require_munge=yes
	start_job
	background plain ssh_plain -v "$job" true
	finish plain
	assert_status 255
	assert_lacks "$stderr" 'remote software version'
	ssh_job "$NO_KEY" "$job" true
}

@test "require_munge=yes gives a silent client no sshd" {
	set_settings require_munge=yes
	start_job
	run -0 as_bob socat -u "TCP:$(job_endpoint "$job")" -
	assert_lacks "$output" SSH-2.0
}

@test "sshd= names the server that runs" {
	install /usr/sbin/sshd /srv/site-sshd
	set_settings sshd=/srv/site-sshd
	start_job --nodelist=node1
	background client as_alice socat -u "TCP:$(job_endpoint "$job")" -
	eventually has_printed client SSH-2.0
	ssh_job "$job" true

	rm /srv/site-sshd
	goes_on_without_server /srv/site-sshd
}

@test "sshd_config= adds the site's settings" {
	printf '%s\n' 'Ciphers aes256-ctr' 'Banner /srv/banner' >/srv/site.conf
	echo 'Welcome to the lab' >/srv/banner
	set_settings sshd_config=/srv/site.conf
	start_job
	run -0 ssh_plain -caes256-ctr "$job" true
	assert_contains "$output" 'Welcome to the lab'
	run -255 ssh_job -caes128-ctr "$job" true
	assert_contains "$output" 'no matching cipher'
}

@test "sshd_config= cannot open a way in without a key" {
	printf '%s\n' 'UsePAM no' 'PasswordAuthentication yes' 'PermitEmptyPasswords yes' \
		'KbdInteractiveAuthentication yes' 'AuthenticationMethods none' >/srv/site.conf
	set_settings sshd_config=/srv/site.conf
	start_job --container-image="$BUSYBOX"
	assert_denied ssh_plain "$NO_KEY" "$job" true
	assert_prints busybox ssh_plain "$job" cat /etc/devssh-image
}

@test "sshd_config= may spell out AuthenticationMethods any, or is named" {
	echo 'AuthenticationMethods any' >/srv/site.conf
	set_settings sshd_config=/srv/site.conf
	job=$(submit --devssh)
	eventually job_has_printed "$job" devssh:
	# Some releases of OpenSSH refuse it after our own value.
	job_has_printed "$job" /srv/site.conf || ssh_plain "$job" true
}

@test "an sshd_config that is missing, or that sshd refuses, is named" {
	set_settings sshd_config=/srv/missing.conf
	goes_on_without_server /srv/missing.conf
	echo 'NoSuchKeyword yes' >/srv/site.conf
	set_settings sshd_config=/srv/site.conf
	goes_on_without_server /srv/site.conf
}

@test "a bad setting stops --devssh jobs alone, and is named" {
	for setting in ports=9-1 keyless=maybe sshd=relative colour=blue; do
		set_settings "$setting"
		stops_devssh_jobs "$setting"
	done
}

@test "a bad setting fails a batch job, and its output says why" {
	set_settings ports=9-1
	if job=$(submit --devssh 2>&1); then
		eventually job_is "$job" FAILED
		assert_matches "$(job_output "$job")" 'devssh: .*ports=9-1'
	else
		assert_matches "$job" 'devssh: .*ports=9-1'
	fi
}

@test "with the container plugin first, a job runs, is told of it, and can be reached" {
	set_plugstack "required $CONTAINER_PLUGIN" "required $DEVSSH_PLUGIN"
	run -0 as_alice srun --devssh --container-image="$BUSYBOX" cat /etc/devssh-image
	assert_matches "$output" 'devssh: .*before Pyxis in plugstack.conf'
	assert_contains "$output" busybox
	job=$(submit --devssh --container-image="$BUSYBOX")
	eventually task_pid "$job"
	assert_prints busybox ssh_from_login "$job" cat /etc/devssh-image
	start_job
	assert_prints "$job" ssh_from_login "$job" printenv SLURM_JOB_ID
}

@test "an sshd_config that could override devssh's own options is named" {
	set_settings sshd_config=/srv/site.conf
	printf '%s\n' 'Match User alice' '  PermitUserRC yes' >/srv/site.conf
	goes_on_without_server 'PermitUserRC in a Match block'
	echo 'Include /srv/more.conf' >/srv/site.conf
	goes_on_without_server 'has an Include'

	printf '%s\n' 'Match User alice' '  PermitTTY no' >/srv/site.conf
	start_job
	run ! ssh_job -tt "$job" tty
	assert_contains "$output" 'PTY allocation request failed'
}
