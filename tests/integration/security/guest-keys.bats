#!/usr/bin/env bats
# --devssh-keys: whom it lets in, and which files it refuses.

load ../helpers

GUEST=/home/bob/guest
FILE=/home/alice/team/keys

setup_file() {
	printf '#!/bin/sh\n' | install /dev/stdin /srv/script
	as_bob ssh-keygen -q -t ed25519 -N '' -f "$GUEST"
}

setup() {
	after_test rm -rf /home/alice/team
	as_alice mkdir team
	save <"$GUEST.pub"
}

save() {
	as_alice tee "$FILE" >/dev/null
}

# as_guest JOB COMMAND...: bob, with that key alone, by the nc route.
as_guest() {
	as_bob ssh -oBatchMode=yes -oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null \
		-oLogLevel=ERROR -oIdentitiesOnly=yes -i "${KEY:-$GUEST}" \
		-oProxyCommand="nc $(job_endpoint "$1" | tr : ' ')" alice@job "${@:2}"
}

lets_guest_in() {
	eventually job_is_ready "$1"
	assert_prints "alice $1" as_guest "$1" 'echo "$(id -un) $SLURM_JOB_ID"'
}

# is_refused CAUSE [COMMAND]
is_refused() {
	run ! as_alice "${2:-sbatch}" --devssh-keys="$FILE" /srv/script
	assert_contains "$output" "devssh: --devssh-keys: $FILE: $1"
	assert_prints '' as_alice squeue --noheader
}

@test "the option implies --devssh, and lets the key into that job alone, beside the owner's" {
	shared=$(submit --devssh-keys="$FILE" --container-image="$BUSYBOX")
	start_job
	lets_guest_in "$shared"
	assert_prints busybox as_guest "$shared" cat /etc/devssh-image
	assert_denied as_guest "$job" true

	set_up_laptop
	assert_prints "$shared" ssh_plain "$shared" 'echo "$SLURM_JOB_ID"'
}

@test "a relative path is the submitter's, under --chdir and --export=NONE too" {
	for export in ALL NONE; do
		lets_guest_in "$(submit --devssh-keys=team/keys --chdir=/tmp --export="$export")"
		background "$export" as_alice srun -J "$export" --devssh-keys=team/keys --chdir=/tmp \
			--export="$export" /bin/sleep 3600
		eventually has_printed "$export" 'is ready'
		lets_guest_in "$(as_alice squeue --noheader --name="$export" --format=%i)"
	done
}

@test "#SBATCH takes it, with a ~ that no shell has expanded" {
	lets_guest_in "$(printf '%s\n' '#!/bin/sh' '#SBATCH --devssh-keys=~/team/keys' 'sleep 3600' |
		as_alice sbatch --parsable)"
}

@test "salloc hands it to its step" {
	background salloc as_alice salloc --devssh-keys=team/keys srun --chdir=/tmp sleep 3600
	eventually has_printed salloc 'is ready'
	lets_guest_in "$(as_alice squeue --noheader --format=%i)"
}

@test "each kind of key works as PowerShell and PuTTY save it" {
	for type in rsa ecdsa; do
		as_bob ssh-keygen -q -t "$type" -N '' -f "$GUEST-$type"
	done
	{
		ssh-keygen -e -f "$GUEST-rsa.pub"
		printf '\n# the others\n%s\n%s' "$(<"$GUEST-ecdsa.pub")" "$(<"$GUEST.pub")"
	} | sed 's/$/\r/' | iconv -t UTF-16 | save
	start_job --devssh-keys="$FILE"
	for KEY in "$GUEST"{,-rsa,-ecdsa}; do
		lets_guest_in "$job"
	done
}

@test "a key's options hold, and so does a change, from the next connection" {
	start_job --devssh-keys="$FILE"
	sed 's/^/restrict,command="echo forced" /' "$GUEST.pub" | save
	assert_prints forced as_guest "$job" echo free
	sed 's/^/from="192.0.2.1" /' "$GUEST.pub" | save
	assert_denied as_guest "$job" true
	save <"$GUEST.pub"
	lets_guest_in "$job"
	chmod g+w "$FILE"
	assert_denied as_guest "$job" true
}

@test "a cert-authority line lets in those whom it has signed for" {
	as_bob ssh-keygen -q -t ed25519 -N '' -f signed
	as_bob ssh-keygen -q -s "$GUEST" -I bob -n alice signed.pub
	sed 's/^/cert-authority /' "$GUEST.pub" | save
	start_job --devssh-keys="$FILE"
	KEY=/home/bob/signed lets_guest_in "$job"
	assert_denied as_guest "$job" true
}

@test "a private key is refused by each command, and not shown" {
	save <"$GUEST"
	for command in srun sbatch salloc; do
		is_refused 'line 1: this is a private key' "$command"
		assert_lacks "$output" "$(sed -n 2p "$GUEST" | cut -c-20)"
	done
}

@test "a file that is spoilt, unsafe or no file is refused at submission" {
	(echo '# bob' && fold -w 60 "$GUEST.pub") | save
	is_refused 'line 2: the key is cut short, damaged or broken over lines'
	save </dev/null
	is_refused 'it holds no key'
	truncate --size=1025K "$FILE"
	is_refused 'it is larger than 1 MiB'
	chmod o+w "$FILE"
	is_refused 'others can write'
	rm "$FILE"
	is_refused 'cannot open it'
	for make in mkfifo mkdir; do
		as_alice "$make" "$FILE"
		is_refused 'it is not a plain file'
		rm -r "$FILE"
	done
}

@test "a file that is gone when the job starts is named, and the owner still gets in" {
	job=$(submit --hold --devssh-keys="$FILE")
	rm "$FILE"
	as_alice scontrol release "$job"
	eventually job_has_printed "$job" "devssh: ignoring the keys in $FILE: cannot open it"
	assert_prints alice ssh_from_login "$job" id -un
}

@test "the owner's authorized_keys is decoded too, and a bad line locks nobody out" {
	own=/home/alice/.ssh/authorized_keys
	preserve "$own"
	start_job
	for encoding in UTF-8 UTF-16; do
		printf 'junk\r%s\r' "$(<"$GUEST.pub")" | iconv -t "$encoding" >"$own"
		lets_guest_in "$job"
	done
	# What ssh-copy-id makes of a file from PowerShell.
	(echo junk | iconv -t UTF-16 && echo && cat "$GUEST.pub") >"$own"
	lets_guest_in "$job"
}
