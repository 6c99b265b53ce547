#!/usr/bin/env bats
# -M: two clusters share a slurmdbd. "lab" keeps node1; "annex" has node2, which runs its controller.
# shellcheck disable=SC2016 # the session expands these

load ../helpers
load ../lib/shapes

start_database() {
	install -m 600 -o slurm /srv/source/tests/cluster/etc/slurmdbd.conf /etc/slurm
	cluster-service start login mariadbd
	cluster-service start login slurmdbd
	printf '%s\n' AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=login >>/etc/slurm/slurm.conf
}

split_off_annex() {
	cp -a /etc/slurm /srv/annex
	sed -i 's/node\[1-2\]/node1/' /etc/slurm/slurm.conf
	sed -i 's/node\[1-2\]/node2/; s/=lab$/=annex/; s/^SlurmctldHost=.*/SlurmctldHost=node2/' /srv/annex/slurm.conf
	on node2 root mount --bind /srv/annex /etc/slurm
	on node2 root install -d -o slurm /var/spool/slurmctld
	cluster-service stop node2 slurmd
	cluster-service start node2 slurmctld
	cluster-service reset
}

# Both clusters get a job number 1, named train.
setup_file() {
	set_up_laptop
	start_database
	split_off_annex
	keep_slurm_files
	start_job -J train "$IN_BUSYBOX"
	keep_job "$job"
	eventually as_alice sinfo --clusters=annex
	assert_prints "$job;annex" submit --clusters=annex --devssh -J train -o annex.out "$IN_DEBIAN"
	eventually grep 'is ready' /home/alice/annex.out
	export job
	resolve -M annex --ssh-config=login >>"$LAPTOP_HOME/.ssh/config"
	resolve -M annex --known-hosts >>"$LAPTOP_HOME/.ssh/known_hosts"
}

@test "one name and one number lead to each cluster's own job" {
	assert_contains "$(</home/alice/annex.out)" "ssh $job.annex"
	for name in train "$job"; do
		lands_in "$name" busybox node1
		assert_prints debian laptop ssh "$name.annex" cat /etc/devssh-image
		assert_matches "$(resolve -M annex "$name")" '^node2:[0-9]+$'
		assert_prints "$(job_endpoint "$job")" resolve --clusters=lab "$name"
	done
}

@test "a session's Slurm commands ask its own cluster" {
	assert_prints node2 laptop ssh train.annex squeue --noheader --name=train --format=%N
}

@test "--list and --check ask that cluster" {
	run -0 resolve -M annex --list
	assert_contains "$output" "$(resolve -M annex train)"
	assert_lacks "$output" node1
	run resolve -M annex --check train
	assert_contains "$output" node2
	assert_lacks "$output" node1
}

@test "a step of devssh's has that cluster's settings, whatever SLURM_CONF says here" {
	cp -a /etc/slurm /srv/lab
	preserve /srv/annex/plugstack.conf
	assert_prints '0: node2' as_alice env SLURM_CONF=/srv/lab/slurm.conf devssh exec -M annex --all train -- hostname
	echo "required $DEVSSH_PLUGIN attach=no" >/srv/annex/plugstack.conf
	run -1 as_alice env SLURM_CONF=/srv/lab/slurm.conf devssh ps -M annex train
	assert_contains "$output" 'this site sets attach=no'
}

@test "--submit starts the job there" {
	after_test as_alice scancel --clusters=annex --name=fresh
	printf '#!/bin/sh\nexec sleep 3600\n' | install /dev/stdin /srv/script
	assert_matches "$(resolve -M annex --submit=/srv/script fresh)" '^node2:[0-9]+$'
	assert_prints annex laptop ssh fresh.annex 'echo "$SLURM_CLUSTER_NAME"'
	resolve_fails 3 'you have no job' fresh
}

# submits_once CLUSTER DIRECTIVE COMMAND...: twice, it reaches a job named "once" on that cluster.
submits_once() {
	local endpoint before

	printf '#!/bin/sh\n%s\nexec sleep 3600\n' "$2" | install /dev/stdin /srv/script
	before=$(submissions)
	endpoint=$(as_alice "${@:3}" --submit=/srv/script --wait=20s once)
	assert_prints "$endpoint" as_alice "${@:3}" --submit=/srv/script --wait=20s once
	assert_prints "$endpoint" resolve -M "$1" once
	assert_prints $((before + 1)) submissions
	as_alice scancel --clusters="$1" --name=once
	eventually assert_prints '' jobs_named once
}

submissions() {
	as_alice squeue --clusters=all --states=all --format=%j | grep -cx once || true
}

jobs_named() {
	as_alice squeue --clusters=all --noheader --name="$1" --format=%j | grep -x "$1" || true
}

@test "--submit follows a script that names a cluster" {
	after_test as_alice scancel --clusters=annex --name=once
	submits_once annex '#SBATCH --clusters=annex' devssh-resolve
	submits_once annex '#SBATCH -t 5 -M annex' devssh-resolve --suffix=.lab
}

@test "--submit follows sbatch's variables" {
	after_test as_alice scancel --clusters=annex --name=once
	submits_once annex '' env SLURM_CLUSTERS=annex devssh-resolve
	submits_once annex '#SBATCH -M lab' env SBATCH_CLUSTERS=annex devssh-resolve
}

@test "-M beats the script, and a suffix that names this cluster beats the variables" {
	after_test as_alice scancel --clusters=annex --name=once
	submits_once lab '#SBATCH -M annex' devssh-resolve -M lab
	submits_once lab '' env SLURM_CLUSTERS=annex devssh-resolve --suffix=.lab
}

@test "a job that the site sends to another cluster is reached, and stays the only one" {
	after_test as_alice scancel --clusters=annex --name=sent
	printf '#!/bin/sh\nexec sleep 3600\n' | install /dev/stdin /srv/script
	printf '#!/bin/sh\nexec %s -M annex "$@"\n' "$(command -v sbatch)" | install -D /dev/stdin /srv/site/sbatch
	local endpoint submit=(as_alice sh -c 'PATH=/srv/site:$PATH devssh-resolve --submit=/srv/script --wait=20s sent')
	endpoint=$("${submit[@]}")
	run -0 "${submit[@]}"
	assert_contains "$output" "$endpoint"
	assert_contains "$output" 'add -M annex'
	eventually assert_prints sent jobs_named sent
}

@test "a saved script's job that the site sends there is reached again, and stays ended once it ends" {
	local connect=(as_alice sh -c 'PATH=/srv/site:$PATH devssh-resolve --connect --wait=20s box </dev/null')

	after_test as_alice scancel --clusters=annex --name=box
	after_test rm -r /home/alice/.config/devssh/jobs
	as_alice mkdir -p /home/alice/.config/devssh/jobs
	printf '#!/bin/sh\nexec sleep 3600\n' >/home/alice/.config/devssh/jobs/box.sbatch
	printf '#!/bin/sh\nexec %s -M annex "$@"\n' "$(command -v sbatch)" | install -D /dev/stdin /srv/site/sbatch
	run -0 "${connect[@]}"
	assert_contains "$output" 'submitted job'
	run -0 "${connect[@]}"
	assert_lacks "$output" 'submitted job'
	as_alice scancel --clusters=annex --name=box
	eventually assert_prints '' jobs_named box
	run -3 "${connect[@]}"
	assert_contains "$output" 'has ended (CANCELLED)'
	assert_prints '' jobs_named box
}

@test "lookups and --list follow SLURM_CLUSTERS, as squeue does" {
	local there=(as_alice env SLURM_CLUSTERS=annex devssh-resolve)
	assert_prints "$(resolve -M annex train)" "${there[@]}" train
	assert_prints "$(resolve -M annex --list)" "${there[@]}" --list
	assert_prints "$(job_endpoint "$job")" "${there[@]}" --suffix=.lab train.lab
	assert_prints "$(job_endpoint "$job")" "${there[@]}" -M lab train
	assert_prints "$(resolve --ssh-config=login)" "${there[@]}" --ssh-config=login
	run -0 as_alice env SLURM_CLUSTERS=annex,lab devssh-resolve --list
	assert_contains "$output" "$(job_endpoint "$job")"
	assert_contains "$output" 'only lab is listed'
}

@test "a job there that has no server is entered all the same" {
	after_test as_alice scancel --clusters=annex --name=plain
	submit --clusters=annex -J plain "$IN_BUSYBOX"
	eventually assert_prints busybox laptop ssh plain.annex cat /etc/devssh-image
}

@test "a cluster that is unknown, or a slurmdbd that is down" {
	run -1 resolve -M nowhere train
	assert_contains "$output" 'knows no running cluster "nowhere"'
	after_test cluster-service start login slurmdbd
	cluster-service stop login slurmdbd
	run -1 resolve -M annex train
	assert_contains "$output" 'cannot reach slurmdbd'
	assert_prints "$(job_endpoint "$job")" resolve -M lab train
}

@test "devssh setup -M writes the other cluster's stanza" {
	run -0 as_alice devssh setup -M annex login
	assert_contains "$output" ' --connect --clusters=annex --suffix=.annex '
	assert_contains "$output" $'\ndevssh-annex ecdsa-'
}
