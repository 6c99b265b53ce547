#!/usr/bin/env bats
# How the installed binaries are built, and Red Hat's crypto policy.

load ../helpers

POLICY=/etc/crypto-policies/back-ends/opensshserver.config

setup_file() {
	set_up_laptop
}

setup() {
	resolver=$(as_alice sh -c 'command -v devssh-resolve')
	enter=$DEVSSH_LIBEXEC/libdevssh-enter.so
	lend=$DEVSSH_LIBEXEC/lend/devssh-lend
	installed=("$resolver" "$DEVSSH_PLUGIN" "$DEVSSH_LIBEXEC")
	mapfile -t binaries < <(find "${installed[@]}" -type f -exec env LC_ALL=C grep -lP '^\x7fELF' {} +)
	((${#binaries[@]} >= 6)) || fail "too few binaries: ${binaries[*]}"
}

# symbols NM_OPTION FILE: the names of its dynamic symbols, in order.
symbols() {
	nm --dynamic "$1" --format=posix "$2" | sed 's/[@ ].*//' | LC_ALL=C sort
}

libraries() {
	readelf --dynamic "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'
}

@test "every binary is position-independent, with full RELRO and no memory both writable and executable" {
	for binary in "${binaries[@]}"; do
		echo "$binary"
		headers=$(readelf --wide --file-header --segments --dynamic "$binary")
		assert_matches "$headers" 'Type: +DYN'
		assert_contains "$headers" GNU_RELRO
		assert_contains "$headers" BIND_NOW
		assert_matches "$(grep GNU_STACK <<<"$headers")" ' RW  '
		assert_lacks "$headers" ' RWE '
		assert_lacks "$headers" TEXTREL
	done
}

@test "every binary has the stack protector and fortified calls" {
	for binary in "${binaries[@]}"; do
		echo "$binary"
		# These are static, so they import nothing, and their C library has both anyway.
		[[ $binary != "$DEVSSH_LIBEXEC"/lend/* ]] || continue
		imports=$(symbols --undefined-only "$binary")
		assert_contains "$imports" __stack_chk_fail
		assert_matches "$imports" '__[a-z]+printf_chk'
	done
}

@test "the static program's own code has them too" {
	[[ -n $(nm "$lend" 2>/dev/null) ]] || skip "it is stripped"
	assert_contains "$(objdump --disassemble=local_send "$lend")" __stack_chk_fail
	assert_contains "$(objdump --disassemble=text_print "$lend")" __vsnprintf_chk
}

@test "the plugin exports only SPANK's symbols, and links neither libslurm nor libmunge" {
	run -0 symbols --defined-only "$DEVSSH_PLUGIN"
	assert_contains "$output" slurm_spank_task_init
	not grep -vxE 'plugin_(name|type|version)|spank_plugin_version|slurm_spank_[a-z_]+' <<<"$output"
	assert_prints libc.so.6 libraries "$DEVSSH_PLUGIN"
}

@test "the library in sshd exports only its stand-ins" {
	stand_ins=$(sed -n 's/^STAND_IN [^(]*[ *]\([a-z_0-9]*\)(.*/\1/p' spank/session/library/*.[ch] | LC_ALL=C sort -u)
	assert_contains "$stand_ins" pam_authenticate
	assert_prints "$stand_ins" symbols --defined-only "$enter"
}

@test "nothing is setuid or setgid, or writable by others" {
	assert_prints '' find "${installed[@]}" ! -type l -perm /6022
}

# Policies that leave out aes128-ctr and hmac-sha1, both of which sshd takes by default.
CIPHERS=aes256-gcm@openssh.com,aes256-ctr
MACS=hmac-sha2-256-etm@openssh.com,hmac-sha2-512
KEX=ecdh-sha2-nistp256,ecdh-sha2-nistp384
KEYS=ecdsa-sha2-nistp256,ssh-ed25519,rsa-sha2-512

# set_policy LINE...: as on Red Hat, the file is a link.
set_policy() {
	preserve /etc/crypto-policies
	mkdir -p "${POLICY%/*}"
	printf '%s\n' "$@" >/etc/crypto-policies/opensshserver.txt
	ln -sf ../opensshserver.txt "$POLICY"
}

# refuses OPTION WHAT
refuses() {
	run -255 ssh_job -caes256-ctr "$1" "$job" true
	assert_contains "$output" "no matching $2"
}

policy_holds_but_for_the_site_file() {
	start_job
	ssh_job -caes256-ctr "$job" true
	run -255 ssh_job -caes128-ctr "$job" true
	assert_contains "$output" 'no matching cipher'
	refuses -mhmac-sha1 MAC
	refuses -oKexAlgorithms=curve25519-sha256 'key exchange'

	echo '  ciphers aes128-ctr' >/srv/site.conf
	set_settings sshd_config=/srv/site.conf
	start_job
	ssh_job -caes128-ctr "$job" true
	run -255 ssh_job -caes128-ctr -mhmac-sha1 "$job" true
	assert_contains "$output" 'no matching MAC'
}

@test "the crypto policy of Red Hat 8 holds, except where sshd_config= says otherwise" {
	set_policy "CRYPTO_POLICY='-oCiphers=$CIPHERS -oMACs=$MACS -oGSSAPIKexAlgorithms=gss-gex-sha1- \
-oKexAlgorithms=$KEX -oHostKeyAlgorithms=$KEYS -oPubkeyAcceptedKeyTypes=$KEYS'"
	policy_holds_but_for_the_site_file
}

@test "so does that of Red Hat 9" {
	set_policy '# A note' "Ciphers $CIPHERS" "MACs $MACS" '' 'GSSAPIKexAlgorithms gss-nistp256-sha256-' \
		"KexAlgorithms $KEX" "HostKeyAlgorithms $KEYS" "PubkeyAcceptedAlgorithms $KEYS" \
		"CASignatureAlgorithms $KEYS"
	policy_holds_but_for_the_site_file
}

@test "a policy of Red Hat 8 may be broken over lines" {
	set_policy "CRYPTO_POLICY='-oCiphers=$CIPHERS \\" "  -oMACs=$MACS'"
	start_job
	refuses -mhmac-sha1 MAC
}

@test "a policy that cannot be read is named, and no server starts without it" {
	set_policy "Ciphers $CIPHERS"
	chmod 600 "$POLICY"
	goes_on_without_server "$POLICY"
}
