#include "helper/connect/attach_daemon.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "helper/base/site.h"
#include "helper/connect/srun.h"
#include "spank/ipc/attach.h"
#include "spank/ipc/node.h"

/* Its last word tells a step that ran its course from one that was ended, perhaps with the job. */
#define TASK "while read -r _; do :; done; echo"
#define TASK_WITHOUT_PLUGIN SRUN_RUN_ARGUMENTS "; echo"

/* Until srun ends. Returns true if the task had its last word. */
static bool serve(const struct srun *srun, const struct daemon_answer *answer, int listener)
{
	struct pollfd watched[] = { { srun->stream, POLLIN, 0 }, { listener, POLLIN, 0 } };
	char unwanted[512];
	bool spoke = false;

	while (poll(watched, COUNT_OF(watched), -1) >= 0 || errno == EINTR) {
		if (watched[0].revents) {
			if (read(srun->stream, unwanted, sizeof(unwanted)) <= 0)
				break;
			spoke = true;
		}
		if (watched[1].revents)
			daemon_answer(daemon_accept(listener), answer, -1);
	}
	return spoke;
}

static void run(const struct attachment *attachment, int starter, int listener)
{
	AUTO_FREE char *job = memory_format("%u", attachment->destination->job);
	char *const by_itself[] = { NODE_PROGRAM, "serve", job, NODE_NUMBERED_STEPS, "--", NULL };
	const bool has_plugin = site_has_plugin(attachment->elsewhere);
	const struct srun_task task = { ATTACH_PORT, has_plugin ? TASK : TASK_WITHOUT_PLUGIN,
					has_plugin ? NULL : by_itself, NULL };
	struct daemon_answer answer = { { "" }, { "" } };
	struct srun srun;

	if (srun_start(&srun, attachment->elsewhere, attachment->destination, &task,
		       &answer.failure) < 0 ||
	    srun_await(&srun, "devssh=", &answer.line, &answer.failure) < 0) {
		answer.line = (struct srun_line){ "" };
		daemon_answer(starter, &answer, -1);
		return;
	}
	daemon_answer(starter, &answer, -1);

	/* A step with a server of its own lasts longer than this. */
	const int64_t kept_until = clock_now() + DAEMON_LINGERS_MS;
	const bool keeps = serve(&srun, &answer, listener) && listener >= 0;

	if (!keeps)
		fd_close(&listener);
	child_wait(srun.pid);
	while (keeps && clock_now() < kept_until && fd_wait(listener, POLLIN, kept_until) == 0)
		daemon_answer(daemon_accept(listener), &answer, -1);
}

static const struct daemon_kind kind = { "devssh-keeper", run };

static int take(struct comment_tag *server, const struct daemon_reply *reply, struct error *err)
{
	const char *tag = reply->line.text;

	if (!comment_tag_parse(server, tag, strlen(tag)))
		return error_set(
			err,
			"it answered \"%.100s\"; ask the admin whether the node has the same devssh",
			tag);
	return 0;
}

int attach_daemon_start(struct comment_tag *server, const struct attachment *attachment,
			struct error *err)
{
	struct daemon_reply reply;

	return daemon_start(&reply, &kind, attachment, err) < 0 ? -1 : take(server, &reply, err);
}

int attach_daemon_share(struct comment_tag *server, bool *reused,
			const struct attachment *attachment, struct error *err)
{
	struct daemon_reply reply;

	if (daemon_share(&reply, &kind, attachment, err) < 0)
		return -1;
	*reused = reply.reused;
	return take(server, &reply, err);
}
