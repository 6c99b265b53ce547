#include "seccomp.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/util/error.h"

/* All of these are little-endian, so an argument's low half comes first. */
#if defined(__x86_64__)
#define NATIVE_ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define NATIVE_ARCH AUDIT_ARCH_AARCH64
#elif defined(__powerpc64__) && defined(__LITTLE_ENDIAN__)
#define NATIVE_ARCH AUDIT_ARCH_PPC64LE
#else
#error "devssh knows x86-64, AArch64 and little-endian POWER"
#endif

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define SUCCEED BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO)
#define SKIP_UNLESS(value, count) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, count)
#define SKIP_IF(value, count) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, count, 0)
#define PRETEND(call) SKIP_UNLESS(call, 1), SUCCEED

static struct sock_filter instructions[] = {
	LOAD(arch),
	SKIP_IF(NATIVE_ARCH, 1),
	ALLOW,
	LOAD(nr),
#ifdef SYS_chown
	PRETEND(SYS_chown),
	PRETEND(SYS_lchown),
#endif
	PRETEND(SYS_fchown),
	PRETEND(SYS_fchownat),
	PRETEND(SYS_setuid),
	PRETEND(SYS_setgid),
	PRETEND(SYS_setreuid),
	PRETEND(SYS_setregid),
	PRETEND(SYS_setresuid),
	PRETEND(SYS_setresgid),
	PRETEND(SYS_setgroups),
	/* With -1, the last two only ask for the current id. */
	SKIP_IF(SYS_setfsuid, 1),
	SKIP_UNLESS(SYS_setfsgid, 3),
	LOAD(args[0]),
	SKIP_IF(UINT32_MAX, 1),
	SUCCEED,
	ALLOW,
};

int seccomp_pretend_ownership(void)
{
	const struct sock_fprog program = { COUNT_OF(instructions), instructions };

	/* This filter guards nothing, so it should not turn on the slow speculation defences. */
	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
			    &program);
}
