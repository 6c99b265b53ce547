#include "spank/ipc/container_note.h"

#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/slurm/signs.h"
#include "common/util/fd.h"
#include "common/util/local.h"
#include "common/util/text.h"

#define NOTES_MAX 16

static struct local_name name_of(uint32_t job)
{
	struct local_name name;

	snprintf(name.text, sizeof(name.text), "devssh-containers-%u-%u", getuid(), job);
	return name;
}

void container_note_send(void)
{
	const char *job_text = getenv("SLURM_JOB_ID");
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	uint32_t job;

	if (!job_text || !text_to_number(job_text, &job) ||
	    !(*signs_in_command(getpid()).text || *signs_in_environment(environ).text))
		return;

	/* Not local_connect(), which waits while the queue is full. */
	AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	const int length = snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, "%s",
				    name_of(job).text);

	(void)!connect(fd, (struct sockaddr *)&address,
		       (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length));
}

int container_note_listen(uint32_t job)
{
	const int listener = local_listen(name_of(job).text, SOCK_STREAM);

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
