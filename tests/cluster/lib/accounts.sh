# shellcheck shell=bash
# Users, their keys, and what else it takes to log in: MUNGE's key and the set-up of sshd.

make_key() {
	ssh-keygen -q -t ed25519 -N '' -C "$2" -f "$1"
}

accounts_add_user() {
	local name=$1 id=$2
	local home=/home/$name laptop_home=$STATE/laptop/home/$name

	sed -i -E "/^$name:|^[^:]*:[^:]*:$id:/d" /etc/passwd /etc/group
	echo "$name:x:$id:$id:$name:$home:/bin/bash" >>/etc/passwd
	echo "$name:x:$id:" >>/etc/group

	install -d -m 700 "$home"{,/.ssh} "$laptop_home"{,/.ssh}
	make_key "$laptop_home/.ssh/id_ed25519" "$name@laptop"
	install -m 600 "$laptop_home/.ssh/id_ed25519.pub" "$home/.ssh/authorized_keys"
	chown -R "$id:$id" "$home" "$laptop_home"
}

accounts_create() {
	local path=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

	accounts_add_user alice 2001
	accounts_add_user bob 2002
	sed 's/:.*/:*:::::::/' /etc/passwd | install -m 600 /dev/stdin /etc/shadow

	[[ ${DEVSSH_PREFIX-} == /usr ]] || path=${DEVSSH_PREFIX:-/srv/devssh}/bin:$path
	echo "$path" >"$STATE/path"
	echo "PATH=$path" | tee /etc/environment >/etc/profile.d/cluster.sh

	install -d -m 700 -o munge /etc/munge
	head -c 128 /dev/urandom | install -m 600 -o munge /dev/stdin /etc/munge/munge.key

	cp "$TEMPLATES/pam-sshd" /etc/pam.d/sshd
	sed "s|@PATH@|$path|" "$TEMPLATES/sshd_config" >/etc/ssh/sshd_config
	# The default, post-quantum exchange would take a quarter of the suite's time.
	echo 'KexAlgorithms curve25519-sha256,ecdh-sha2-nistp256' >/etc/ssh/ssh_config
	make_key /etc/ssh/ssh_host_ed25519_key cluster
	echo "login,node1,node2 $(</etc/ssh/ssh_host_ed25519_key.pub)" >/etc/ssh/ssh_known_hosts
}
