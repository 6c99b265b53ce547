#include "spank/server/container/running_program.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "spank/server/container/facts.h"
#include "spank/server/container/place.h"
#include "spank/server/container/snapshot.h"

#define LOOKS_MAX 64 /* a script may have thousands of children */
#define FIRST_PAUSE_MS 50
#define LONGEST_PAUSE_MS 3200

struct seen {
	struct process process; /* pid 0 for none */
	struct list environment;
};

/* By its first argument, since a script's process bears the script's name. */
bool running_program_is_script(pid_t pid)
{
	static const char *const names[] = { "sh",   "bash", "dash", "ash",	"zsh", "ksh", "csh",
					     "tcsh", "fish", "time", "timeout", "uv",  "pixi" };
	AUTO_FREE char *first = process_read(pid, "cmdline");
	const char *name = first ? basename(first) : "";

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcmp(name + (*name == '-'), names[i]) == 0)
			return true;
	return false;
}

static bool see(struct seen *seen, const struct process *process)
{
	struct list environment = { 0 };

	if (!snapshot_environment(&environment, process->pid))
		return false;
	list_free(&seen->environment);
	*seen = (struct seen){ *process, environment };
	return true;
}

/* The newest children first. Returns true for a program; else `seen` is a shell, or nothing. */
static bool search(struct seen *seen, const struct target_facts *facts)
{
	pid_t pending[LOOKS_MAX] = { facts->pid };
	size_t count = 1;

	for (int looks = 0; count > 0 && looks < LOOKS_MAX; looks++) {
		struct process process;

		if (!process_describe(&process, pending[--count]) ||
		    (looks == 0 && process.start != facts->start) ||
		    (!facts->in_container && facts_root(process.pid) != LOOK_HOSTS))
			continue;

		const bool is_shell = running_program_is_script(process.pid);

		/* A program that has written over its environment may have a child that has not. */
		if (see(seen, &process) && !is_shell)
			return true;
		count += processes_newest_children(
			process.pid, pending + count,
			LOOKS_MAX / 4 < LOOKS_MAX - count ? LOOKS_MAX / 4 : LOOKS_MAX - count);
	}
	return false;
}

/* The server's one record: whose script it is of, the program's name, and then its environment. */
static char *record_key(const struct target_facts *facts)
{
	return memory_format("%d %" PRIu64, facts->pid, facts->start);
}

static void remember(int record, const struct target_facts *facts, const struct seen *seen)
{
	AUTO_FREE char *key = record_key(facts);

	if (lockf(record, F_LOCK, 0) < 0)
		return;
	if (ftruncate(record, 0) == 0) {
		fd_write_all(record, key, strlen(key) + 1);
		fd_write_all(record, seen->process.name, strlen(seen->process.name) + 1);
		for (size_t i = 0; i < seen->environment.count; i++)
			fd_write_all(record, seen->environment.items[i],
				     strlen(seen->environment.items[i]) + 1);
	}
}

static bool recall(struct seen *seen, int record, const struct target_facts *facts)
{
	AUTO_FREE char *key = record_key(facts);
	AUTO_LIST struct list items = { 0 };

	if (lockf(record, F_LOCK, 0) < 0 || list_read(&items, record) < 0 || items.count < 3 ||
	    strcmp(items.items[0], key) != 0)
		return false;
	text_copy(seen->process.name, sizeof(seen->process.name), items.items[1]);
	list_free(&seen->environment);
	list_add_all(&seen->environment, items.items + 2);
	return true;
}

/* Opened afresh, for an offset of our own. Closing it drops the lock. */
static int open_record(const struct server *server)
{
	return open(fd_path(server->last_program).text, O_RDWR | O_CLOEXEC);
}

/* As it was at the snapshot, before it could change anything. */
static bool is_first_program(const struct seen *seen, const struct target_facts *facts)
{
	return seen->process.pid == facts->pid && strcmp(seen->process.name, facts->program) == 0;
}

void running_program_follow(struct target *target, const struct server *server)
{
	struct target_facts *facts = &target->facts;
	AUTO_CLOSE int record = open_record(server);
	struct seen seen = { 0 };

	if (facts->start == 0)
		return;

	const bool runs = search(&seen, facts);
	const bool is_first = is_first_program(&seen, facts);

	if (runs && !is_first)
		remember(record, facts, &seen);
	facts->program_has_ended = !runs && recall(&seen, record, facts);
	if (facts->program_has_ended || (seen.process.pid && !is_first)) {
		fd_close(&target->fds[TARGET_ENVIRONMENT]);
		target->fds[TARGET_ENVIRONMENT] = list_write(seen.environment.items);
		text_copy(facts->program, sizeof(facts->program), seen.process.name);
	}
	list_free(&seen.environment);
}

void running_program_watch(const struct server *server)
{
	const struct target_facts *facts = &server->task.target.facts;
	pid_t before = 0;

	for (int64_t pause = FIRST_PAUSE_MS; pause <= LONGEST_PAUSE_MS || server->hold;
	     pause += pause <= LONGEST_PAUSE_MS ? pause : 0) {
		struct seen seen = { 0 };
		const bool runs = search(&seen, facts);

		if (runs && !is_first_program(&seen, facts)) {
			AUTO_CLOSE int record = open_record(server);

			remember(record, facts, &seen);
		}
		list_free(&seen.environment);
		/* The task is no script, or has ended, or has come to a program that lasts. */
		if (!seen.process.pid || (runs && (seen.process.pid == facts->pid ||
						   (seen.process.pid == before && !server->hold))))
			return;
		before = seen.process.pid;
		clock_sleep(clock_earlier(pause, LONGEST_PAUSE_MS));
	}
}
