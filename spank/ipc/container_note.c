#include "spank/ipc/container_note.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/memory.h"

#define NOTES_MAX 16

int container_note_listen(uint32_t job)
{
	AUTO_FREE char *id = memory_format("%u", job);
	AUTO_FREE char *name = memory_format(CONTAINER_NOTE_NAME, getuid(), id);
	const int listener = local_listen(name, SOCK_STREAM);

	/* One note is enough, and a script may run thousands of steps. */
	listen(listener, NOTES_MAX);
	return listener;
}

bool container_note_take(int listener)
{
	bool has_note = false;

	for (int i = 0; i <= NOTES_MAX; i++) {
		AUTO_CLOSE int note = local_accept(listener, NULL);

		if (note < 0 && errno != EPERM)
			break;
		has_note |= note >= 0;
	}
	return has_note;
}
