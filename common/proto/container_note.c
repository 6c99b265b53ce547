#include "container_note.h"

#include <sys/socket.h>
#include <unistd.h>

#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/memory.h"

int container_note_listen(uint32_t job)
{
	AUTO_FREE char *id = memory_format("%u", job);
	AUTO_FREE char *name = memory_format(CONTAINER_NOTE_NAME, getuid(), id);

	return local_listen(name, SOCK_STREAM);
}

bool container_note_take(int listener)
{
	AUTO_CLOSE int note = local_accept(listener, NULL);

	return note >= 0;
}
