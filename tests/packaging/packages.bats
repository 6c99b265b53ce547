#!/usr/bin/env bats
# The tarball, both packages, and installs in clean roots. The tests build on each other.

bats_require_minimum_version 1.5.0
load ../integration/helpers/assert

setup_file() {
	TOP=$(realpath "$BATS_TEST_DIRNAME/../..")
	SLURM=$("$TOP/conf/slurm-release")
	RELEASE=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
	EXCHANGE=$BATS_FILE_TMPDIR
	MAKEFLAGS=-j$(nproc)
	export TOP SLURM RELEASE EXCHANGE MAKEFLAGS

	git -c safe.directory='*' clone --quiet "file://$TOP" "$EXCHANGE/clone"
	mkdir "$EXCHANGE/tests"
	cc -D_GNU_SOURCE -I"$TOP" -shared -fPIC "$TOP"/tests/container-plugin/*.c \
		-o "$EXCHANGE/tests/spank_container.so"
}

setup() {
	cd "$EXCHANGE" || return
}

# main_job_after PREFIX INSTALL_COMMAND LIST...: in a clean root that has only the tests' files.
main_job_after() {
	DEVSSH_PREFIX=$1 "$TOP/tests/releases/root" "$RELEASE" "${@:3}" -- bash -ec "
		find /src -mindepth 1 -maxdepth 1 ! -name tests -exec rm -r {} +
		($2)
		DEVSSH_BUILD=/exchange tests/cluster/run bats tests/integration/site/installed.bats"
}

@test "make distcheck passes" {
	cp -a clone dist
	cd dist
	autoreconf --install
	./configure --quiet
	make --silent distcheck
	cp devssh-*.tar.gz ..
}

@test "the tarball holds every file of the repository but its dotfiles" {
	missing=$(git -C clone ls-files | grep -v '^\.' |
		grep -vxFf <(tar -tf devssh-*.tar.gz | cut -d/ -f2-) || true)
	assert_equal "$missing" ''
}

@test "the deb builds, and lintian accepts it" {
	mkdir deb
	tar -C deb -xf devssh-*.tar.gz
	(cd deb/devssh-* && DEB_BUILD_OPTIONS=nocheck dpkg-buildpackage --no-sign)
	lintian --allow-root --fail-on error,warning deb/*.changes
}

@test "the deb is tied to its Slurm, and turns nothing on" {
	assert_matches "$(dpkg-deb --field deb/devssh_*.deb Version)" "\+slurm$SLURM$"
	depends=$(dpkg-deb --field deb/devssh_*.deb Depends)
	assert_contains "$depends" "slurm-wlm-basic-plugins (>= $SLURM)"
	assert_contains "$depends" "slurm-wlm-basic-plugins (<< $("$TOP/conf/slurm-release" --next))"
	assert_lacks "$(dpkg-deb --contents deb/devssh_*.deb)" ./etc
}

@test "the main job runs from the deb, in a root with no compiler" {
	ROOT_NETWORK=yes main_job_after /usr \
		'! command -v cc && apt-get install -qq --no-install-recommends /exchange/deb/devssh_*.deb' \
		cluster tests
}

@test "the main job runs from a clone that was built with the README's line" {
	line=$(sed -n 's/ sudo / /; /^autoreconf -i/p' clone/README.md)
	assert_contains "$line" 'make install'
	main_job_after /usr/local \
		"cp -r /exchange/clone /tmp && cd /tmp/clone && $line && rm -r /tmp/clone" build cluster tests
}

@test "rpmbuild -tb works on the tarball, and rpmlint accepts the result" {
	# Debian's rpm knows of no installed package, and splits off no debugging symbols by itself.
	rpmbuild -tb --nodeps --nocheck --define "_topdir $PWD/rpm" \
		--define 'make_install make install-strip DESTDIR=%{buildroot}' devssh-*.tar.gz
	rpmlint --rpmlintrc "$TOP/rpm/devssh.rpmlintrc" --strict rpm/RPMS/*/devssh-[0-9]*.rpm
}

@test "the rpm is tied to its Slurm, and turns nothing on" {
	requires=$(rpm --query --package --requires rpm/RPMS/*/devssh-[0-9]*.rpm)
	assert_contains "$requires" "slurm >= $SLURM"
	assert_contains "$requires" "slurm < $("$TOP/conf/slurm-release" --next)"
	assert_lacks "$(rpm --query --package --list rpm/RPMS/*/devssh-[0-9]*.rpm)" /etc/
}

@test "the man pages name every option and setting" {
	tar -xf devssh-*.tar.gz --strip-components=1 --wildcards '*/man'
	dpkg-deb --extract deb/devssh_*.deb unpacked
	pages=$(sed 's/\\-/-/g' man/*)
	words=$(cat <(unpacked/usr/bin/devssh --help) <(unpacked/usr/bin/devssh-resolve --help) | grep -oE -- '--[a-z-]+'
		grep -oE '^# +[a-z_]+=' unpacked/usr/share/devssh/devssh.conf | tr -d '# ')
	assert_contains "$words" require_munge=
	for word in $words; do
		assert_contains "$pages" "$word"
	done
}
