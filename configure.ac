AC_PREREQ([2.69])
AC_INIT([devssh], [2.0.0])
AC_CONFIG_SRCDIR([common/auth/hello.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_RANLIB
AC_PROG_LN_S
AC_PROG_SED
AC_SUBST([ARFLAGS], [cr])
AM_PROG_AR
PKG_PROG_PKG_CONFIG

AC_ARG_WITH([slurm], [AS_HELP_STRING([--with-slurm=PREFIX], [where Slurm is installed])],
	[CPPFLAGS="$CPPFLAGS -isystem $withval/include"
	 for dir in "$withval/lib64" "$withval/lib"; do
		test -d "$dir" && LDFLAGS="$LDFLAGS -L$dir" && slurm_rpath="$slurm_rpath -Wl,-rpath,$dir"
	 done])
AC_CHECK_HEADER([slurm/spank.h], [],
	[AC_MSG_ERROR([slurm/spank.h is missing; install libslurm-dev or slurm-devel, or use --with-slurm])],
	[AC_INCLUDES_DEFAULT])
AC_CHECK_LIB([slurm], [slurm_init], [AC_SUBST([SLURM_LIBS], ["$slurm_rpath -lslurm"])],
	[AC_MSG_ERROR([libslurm is missing; install libslurm-dev or slurm-devel, or use --with-slurm])])
AC_CHECK_LIB([slurm], [slurm_job_state_reason_string],
	[AC_DEFINE([HAVE_SLURM_JOB_STATE_REASON_STRING], [1], [The newer name of slurm_job_reason_string])])
AC_CHECK_LIB([munge], [munge_encode], [AC_SUBST([MUNGE_LIBS], [-lmunge])],
	[AC_MSG_ERROR([libmunge is missing; install libmunge-dev or munge-devel])])
AC_SEARCH_LIBS([dlsym], [dl])
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes],
	[have_check=no; AC_MSG_WARN([libcheck is missing, so make check cannot run])])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_PATH_PROG([SSHD], [sshd], [/usr/sbin/sshd], [/usr/sbin:/sbin:$PATH])
AC_ARG_VAR([SSHD], [the default of the sshd= setting])
AC_DEFINE_UNQUOTED([SSHD_PATH], ["$SSHD"], [The OpenSSH server])
# Each node is searched, since distributions differ and the host that builds may have no sftp-server.
: "${SFTP_DIRS=/usr/lib/openssh:/usr/libexec/openssh:/usr/libexec/ssh:/usr/lib/ssh:/usr/libexec}"
AC_ARG_VAR([SFTP_DIRS], [where a node may keep OpenSSH's sftp-server, in the form of a PATH])
AC_DEFINE_UNQUOTED([SFTP_DIRS], ["$SFTP_DIRS"], [Where a node may keep sftp-server])
AC_PATH_PROG([SSH], [ssh], [/usr/bin/ssh], [/usr/bin:/bin:$PATH])
AC_ARG_VAR([SSH], [the client with which --check tries a login])
AC_DEFINE_UNQUOTED([SSH_PATH], ["$SSH"], [The OpenSSH client])
AC_PATH_PROG([SSH_KEYGEN], [ssh-keygen], [/usr/bin/ssh-keygen], [/usr/bin:/bin:$PATH])
AC_ARG_VAR([SSH_KEYGEN], [the program that makes host keys])
AC_DEFINE_UNQUOTED([SSH_KEYGEN_PATH], ["$SSH_KEYGEN"], [The program that makes host keys])

AC_PATH_PROG([SRUN], [srun], [/usr/bin/srun], [${with_slurm:+$with_slurm/bin:}$PATH])
AC_ARG_VAR([SRUN], [Slurm's srun, beside which its other commands are])
AC_DEFINE_UNQUOTED([SLURM_BINDIR], ["${SRUN%/*}"], [Where Slurm's commands are])

dnl DEVSSH_TRY(VARIABLE, FLAGS, [TEST]): adds them if this compiler, on this machine, takes them.
AC_DEFUN([DEVSSH_TRY], [
	AC_MSG_CHECKING([for $2])
	saved_CFLAGS=$CFLAGS
	CFLAGS="$CFLAGS -Werror $2"
	taken=no
	AC_LINK_IFELSE([AC_LANG_SOURCE([[#include <stdio.h>
			int main(void) { return puts("") < 0; }]])],
		[{ m4_default([$3], [:]); } >&AS_MESSAGE_LOG_FD 2>&1 && taken=yes $1="$$1 $2"])
	AC_MSG_RESULT([$taken])
	CFLAGS=$saved_CFLAGS])
DEVSSH_TRY([HARDEN], [-fstack-protector-strong])
DEVSSH_TRY([HARDEN], [-fstack-clash-protection])
DEVSSH_TRY([HARDEN], [-fcf-protection])
DEVSSH_TRY([HARDEN], [-mbranch-protection=standard])
dnl A level that the distribution has set already makes this one fail, and so stands.
DEVSSH_TRY([HARDEN], [-D_FORTIFY_SOURCE=2])
AC_SUBST([HARDEN])

dnl devssh-lend runs in any image. Red Hat 8 has no -static-pie for AArch64 or POWER; and
dnl where the toolchain adds an rpath, such a program links but crashes.
DEVSSH_TRY([STATIC], [-fPIC -static-pie], [test "$cross_compiling" = yes || ./conftest])
AS_IF([test -z "$STATIC"], [DEVSSH_TRY([STATIC], [-static])])
AS_IF([test -z "$STATIC"],
	[AC_MSG_WARN([there is no static C library, so sessions will not borrow the host's rsync, scp and Slurm commands; install glibc-static to have them])])
AC_SUBST([STATIC])
AM_CONDITIONAL([LENDING], [test -n "$STATIC"])

AC_ARG_ENABLE([sanitizers],
	[AS_HELP_STRING([--enable-sanitizers@<:@=fuzzer@:>@],
		[for testing: build devsshd, devssh-resolve and the unit tests with ASan and UBSan, and
		 for libFuzzer too if asked])],
	[], [enable_sanitizers=no])
AS_IF([test "$enable_sanitizers" != no],
	[dnl ASan does not see into the fortified functions.
	 SANITIZE="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -U_FORTIFY_SOURCE"
	 dnl Beside GCC's shared ASan, its shared UBSan ignores log_path.
	 DEVSSH_TRY([SANITIZE], [-static-libasan -static-libubsan])])
AS_IF([test "$enable_sanitizers" = fuzzer], [SANITIZE="$SANITIZE -fsanitize=fuzzer-no-link"])
AC_SUBST([SANITIZE])
AM_CONDITIONAL([SANITIZERS], [test "$enable_sanitizers" = yes])
AM_CONDITIONAL([FUZZERS], [test "$enable_sanitizers" = fuzzer])

dnl Last, since clang accepts a flag of another architecture when it is given a library to link.
AC_CHECK_LIB([resolv], [__b64_pton], [],
	[AC_MSG_ERROR([the libresolv of glibc is missing; install its development files])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
