# shellcheck shell=bash disable=SC2034 # the tests use our variables
# One container job, train.lab, that the tests of a file share, and what its clients need.

load ../lib/conda

# First in the job's PATH, and dropped by the image's /etc/profile. The job mounts its `python` there.
JOB_BIN=/opt/image/bin
# The programs beside this file, as every host sees them.

# start_train [SOURCE:TARGET...], from `setup_file`. The container gets these mounts too.
start_train() {
	local project=/home/alice/project mounts

	set_up_laptop
	laptop sh -c 'head -c 1M /dev/urandom >noise'
	as_alice mkdir -p "$project" /home/alice/venv
	cp "$PROGRAMS/where.pl" /home/alice/venv
	printf '#!/bin/sh\nexec %s/bin/python "$@"\n' "$CONDA_ENVIRONMENT" | install /dev/stdin /home/alice/venv/python
	mounts=("$project:/opt/project" "/home/alice/venv:$JOB_BIN" ${CONDA_ENVIRONMENT:+"${MOUNT_CONDA#*=}"} "$@")
	start_job --job-name=train --container-image="$DEBIAN" \
		--container-mounts="$(IFS=, && echo "${mounts[*]}")"
	keep_job "$job"
	eventually task_pid "$job"
	# WHERE is a command, and HERE is what it prints in this job's container and nowhere else.
	export TRAIN_JOB=$job HERE="job $job in debian"
	# shellcheck disable=SC2016 # the session expands these
	export WHERE='echo "job $SLURM_JOB_ID in $(cat /etc/devssh-image)"'
	TRAIN_ROOT=/proc/$(task_pid "$job")/root
	export TRAIN_ROOT
}

# stanza_setting NAME: its value for train.lab, as `ssh -G` gives it to other clients.
stanza_setting() {
	laptop ssh -G train.lab | sed -n "s/^$1 //p"
}

proxy_command() {
	stanza_setting proxycommand | sed 's/%h/train.lab/'
}

# The line of --known-hosts, less its alias.
host_key() {
	cut -d' ' -f2- "$LAPTOP_HOME/.ssh/known_hosts"
}

# A key that the job does not have. Were it of another type, clients would call the job unknown.
wrong_host_key() {
	local key=$BATS_FILE_TMPDIR/wrong_key

	[[ -e $key ]] || ssh-keygen -q -t ecdsa -N '' -f "$key"
	cut -d' ' -f1,2 "$key.pub"
}

# is_noise FILE: whether it is a true copy of ~/noise on the laptop.
is_noise() {
	cmp "$LAPTOP_HOME/noise" "$1"
}

# hold_master SOCKET HOST [SSH_OPTION...]: keeps a shared connection up until the test ends.
hold_master() {
	background "master-$2" laptop ssh -N -oControlMaster=yes -S "$1" "${@:3}" "$2"
	eventually laptop ssh -S "$1" -O check "$2"
}

# serve_where ADDRESS: until the test ends, a web server in the container answers with HERE.
# ADDRESS is a port on its loopback or the path of a socket. Perl is in every Debian image.
serve_where() {
	background "server-${1##*/}" ssh_job -tt train perl "$JOB_BIN/where.pl" "$1"
	eventually has_printed "server-${1##*/}" listening
}

# fetches_here CURL_ARGUMENT..., on the laptop.
fetches_here() {
	eventually assert_prints "$HERE" laptop curl --silent --show-error --max-time 20 "$@"
}
