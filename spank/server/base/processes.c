#include "spank/server/base/processes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"

#define PROC_FILE_MAX ((size_t)16 << 20)
#define SHARED_MAX 65536
#define SHARED_WAIT_S 2 /* whoever is scanning may have been stopped */

/* The latest scan by any process of this server. */
static struct shared {
	pthread_mutex_t lock;
	atomic_ulong scans_begun;
	unsigned long scan; /* which of them `items` holds; 0 for none */
	size_t count;
	struct process items[SHARED_MAX];
} * shared;

/* Fields of /proc/PID/stat, counted from the one after the name. */
enum { STAT_STATE, STAT_PARENT, STAT_SESSION = 3, STAT_THREADS = 17, STAT_START = 19, STAT_COUNT };

int process_open(pid_t pid, const char *name, int flags)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return open(path, flags | O_CLOEXEC);
}

char *process_read(pid_t pid, const char *name)
{
	AUTO_CLOSE int fd = process_open(pid, name, O_RDONLY);

	return fd < 0 ? NULL : fd_read_all(fd, PROC_FILE_MAX, NULL);
}

static bool describe(struct process *process, pid_t pid)
{
	AUTO_CLOSE int fd = process_open(pid, "stat", O_RDONLY);
	char text[1024] = "";

	if (fd < 0 || read(fd, text, sizeof(text) - 1) <= 0)
		return false;

	/* The name may hold anything, brackets too. */
	const char *name = strchr(text, '(');
	char *rest = strrchr(text, ')');
	const char *fields[STAT_COUNT];

	if (!name || !rest || rest[1] != ' ')
		return false;
	*rest = '\0';
	rest += 2;
	for (int i = 0; i < STAT_COUNT; i++)
		if (!rest || !(fields[i] = strsep(&rest, " ")))
			return false;
	*process = (struct process){
		.pid = pid,
		.parent = (pid_t)strtol(fields[STAT_PARENT], NULL, 10),
		.session = (pid_t)strtol(fields[STAT_SESSION], NULL, 10),
		.start = strtoull(fields[STAT_START], NULL, 10),
	};
	text_copy(process->name, sizeof(process->name), name + 1);
	/* A process whose first thread has ended looks dead, though the others run on. */
	return fields[STAT_STATE][0] != 'Z' || strcmp(fields[STAT_THREADS], "1") != 0;
}

static int by_pid(const void *one, const void *other)
{
	return ((const struct process *)one)->pid - ((const struct process *)other)->pid;
}

static struct processes scan(void)
{
	const uid_t uid = getuid();
	size_t room = 256;
	struct processes all = { memory_resize(NULL, room, sizeof(struct process)), 0 };
	DIR *proc = opendir("/proc");

	if (!proc)
		return all;
	for (const struct dirent *entry; (entry = readdir(proc));) {
		struct stat st;
		uint32_t pid;

		if (all.count == room) {
			room *= 2;
			all.items = memory_resize(all.items, room, sizeof(*all.items));
		}
		if (text_to_number(entry->d_name, &pid) &&
		    fstatat(dirfd(proc), entry->d_name, &st, 0) == 0 && st.st_uid == uid &&
		    describe(&all.items[all.count], (pid_t)pid))
			all.count++;
	}
	closedir(proc);
	qsort(all.items, all.count, sizeof(*all.items), by_pid);
	return all;
}

void processes_share(void)
{
	struct shared *fresh = mmap(NULL, sizeof(*fresh), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	pthread_mutexattr_t kind;

	if (fresh == MAP_FAILED)
		return;
	pthread_mutexattr_init(&kind);
	pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
	if (pthread_mutex_init(&fresh->lock, &kind) == 0)
		shared = fresh;
	pthread_mutexattr_destroy(&kind);
}

static bool lock_shared(void)
{
	const struct timespec deadline = { .tv_sec = time(NULL) + SHARED_WAIT_S };
	const int failure = pthread_mutex_timedlock(&shared->lock, &deadline);

	if (failure != EOWNERDEAD)
		return !failure;
	shared->scan = 0;
	pthread_mutex_consistent(&shared->lock);
	return true;
}

struct processes processes_list(void)
{
	const unsigned long too_old = shared ? shared->scans_begun : 0;
	struct processes all;

	if (!shared || !lock_shared())
		return scan();
	if (shared->scan > too_old) {
		all = (struct processes){ memory_resize(NULL, shared->count, sizeof(*all.items)),
					  shared->count };
		memcpy(all.items, shared->items, all.count * sizeof(*all.items));
	} else {
		const unsigned long ours = ++shared->scans_begun;

		all = scan();
		if (all.count <= SHARED_MAX) {
			memcpy(shared->items, all.items, all.count * sizeof(*all.items));
			shared->count = all.count;
			shared->scan = ours;
		}
	}
	pthread_mutex_unlock(&shared->lock);
	return all;
}

void processes_free(struct processes *processes)
{
	free(processes->items);
	*processes = (struct processes){ 0 };
}

const struct process *processes_find(const struct processes *processes, pid_t pid)
{
	const struct process wanted = { .pid = pid };

	return bsearch(&wanted, processes->items, processes->count, sizeof(wanted), by_pid);
}

bool processes_descends(const struct processes *processes, const struct process *process,
			pid_t ancestor)
{
	/* The list is not taken at one instant, so reused pids could form a loop. */
	for (size_t hops = 0; process && hops < processes->count; hops++) {
		if (process->parent == ancestor)
			return true;
		process = processes_find(processes, process->parent);
	}
	return false;
}
