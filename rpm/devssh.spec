# Slurm refuses a plugin of another release, and drains the node for it.
%global slurm_number %(printf '#include <slurm/slurm_version.h>\\nSLURM_VERSION_NUMBER\\n' | cc -E -P - 2>/dev/null || echo 0)
%global slurm_this %(printf '%%d.%%02d' $((%{slurm_number} >> 16)) $((%{slurm_number} >> 8 & 255)))
%global slurm_next %(printf '%%d.%%02d' $((%{slurm_number} >> 16)) $(((%{slurm_number} >> 8 & 255) + 1)))

Name:           devssh
Version:        2.0.0
Release:        1.slurm%{slurm_this}%{?dist}
Summary:        SSH into the container of a Slurm job
License:        GPL-3.0-or-later
Group:          System Environment/Daemons
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64 ppc64le

BuildRequires:  check-devel
BuildRequires:  gcc
BuildRequires:  glibc-static
BuildRequires:  make
BuildRequires:  munge-devel
BuildRequires:  slurm-devel
Requires:       openssh-clients
Requires:       openssh-server
Requires:       slurm >= %{slurm_this}
Requires:       slurm < %{slurm_next}
Recommends:     rsync

%description
A SPANK plugin that starts an SSH server for a job, inside its cgroup and as
its owner, and commands that reach it from the login node. Shells, sftp and
forwards land in the job's container, whose image needs no sshd.

The plugin is inactive until /usr/share/devssh/devssh.conf is included from
plugstack.conf, before Pyxis.

%prep
%setup -q

%build
%configure SSHD=/usr/sbin/sshd SSH=/usr/bin/ssh SSH_KEYGEN=/usr/bin/ssh-keygen
%make_build

%install
%make_install

%check
%make_build check

%files
%license COPYING
%doc README.md CHANGELOG.md SECURITY.md docs/*
%{_bindir}/devssh
%{_bindir}/devssh-resolve
%dir %{_libdir}/slurm
%{_libdir}/slurm/spank_devssh.so
%{_libexecdir}/devssh
%{_datadir}/devssh
%{_datadir}/bash-completion/completions/devssh
%{_datadir}/bash-completion/completions/devssh-resolve
%{_mandir}/man1/devssh.1*
%{_mandir}/man1/devssh-resolve.1*
%{_mandir}/man8/spank_devssh.8*

%changelog
* Tue Dec 29 2026 devssh maintainers <maintainers@users.noreply.devssh.example> - 2.0.0-1
- New release; CHANGELOG.md has the upgrade steps.

* Fri Dec 25 2026 devssh maintainers <maintainers@users.noreply.devssh.example> - 1.0.0-1
- First release.
