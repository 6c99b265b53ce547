#include "log.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>

#include "common/util/clock.h"
#include "common/util/memory.h"
#include "common/util/text.h"
#include "journal.h"
#include "log_queue.h"

#define FLOOD_ENDS_MS 2000

/* A burst of lines, then one a second. */
struct allowance {
	const char *kind;
	int priority;
	int64_t burst;
	int64_t spent_until;
	unsigned int left_out;
	int64_t quiet_at;
};

static struct allowance logins = { .kind = "login", .priority = LOG_INFO, .burst = 300 };
static struct allowance refusals = { .kind = "refused", .priority = LOG_NOTICE, .burst = 20 };

static pid_t server_pid;

static void write_to_job(int fd, const char *line)
{
	text_print(fd, "devssh: %s", line);
}

/* The line's first character is its priority. */
static void write_to_syslog(int fd, const char *line)
{
	AUTO_FREE char *name = memory_format("devsshd[%d]", server_pid);

	(void)fd;
	openlog(name, 0, LOG_AUTHPRIV);
	syslog(line[0] - '0', "%s", line + 1);
	closelog();
}

static struct log_queue job_outlet = { .deliver = write_to_job };
static struct log_queue syslog_outlet = { .deliver = write_to_syslog, .fd = -1 };

int log_open(int job_stderr, struct error *err)
{
	server_pid = getpid();
	job_outlet.fd = job_stderr;
	if (log_queue_open(&job_outlet) < 0 || log_queue_open(&syslog_outlet) < 0)
		return error_set(err, "cannot make a socket: %s", strerror(errno));
	return 0;
}

int log_descriptor(void)
{
	return job_outlet.queue[1];
}

int log_deliver(void)
{
	log_queue_attend(&syslog_outlet);
	return log_queue_attend(&job_outlet);
}

void log_to_job(const char *format, ...)
{
	char text[1536];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	log_queue_add(&job_outlet, text);
	journal_inform(text);
}

static bool allows(struct allowance *allowance)
{
	const int64_t now = clock_now();

	if (allowance->spent_until < now)
		allowance->spent_until = now;
	if (allowance->spent_until - now >= allowance->burst * 1000)
		return false;
	allowance->spent_until += 1000;
	return true;
}

/* A space would let a name pass for further fields. */
static char *as_field(const char *name)
{
	char *field = memory_format("%s", name);

	for (const char *space; (space = strchr(field, ' '));) {
		AUTO_FREE char *old = field;

		field = memory_format("%.*s\\x20%s", (int)(space - old), old, space + 1);
	}
	return field;
}

static void write_line(struct allowance *allowance, const char *text)
{
	char line[2048];
	AUTO_FREE char *counted =
		allowance->left_out > 0 ?
			memory_format("%s (%u earlier lines left out)", text, allowance->left_out) :
			memory_format("%s", text);

	allowance->left_out = 0;
	journal_audit(counted);
	line[0] = (char)('0' + allowance->priority);
	text_escape(line + 1, sizeof(line) - 1, counted);
	log_queue_add(&syslog_outlet, line);
}

static void audit(struct allowance *allowance, const char *text)
{
	if (allows(allowance)) {
		write_line(allowance, text);
	} else {
		allowance->left_out++;
		allowance->quiet_at = clock_now() + FLOOD_ENDS_MS;
	}
}

static int64_t count_left_out(struct allowance *allowance, const struct server *server,
			      bool last_call)
{
	if (allowance->left_out == 0)
		return NEVER;
	if (!last_call && clock_now() < allowance->quiet_at)
		return allowance->quiet_at;

	AUTO_FREE char *user = as_field(server->job.owner.name);
	AUTO_FREE char *text = memory_format("flood user=%s job=%u kind=%s", user, server->job.id,
					     allowance->kind);

	write_line(allowance, text);
	return NEVER;
}

int64_t log_attend(const struct server *server, bool last_call)
{
	return clock_earlier(count_left_out(&logins, server, last_call),
			     count_left_out(&refusals, server, last_call));
}

void log_login(const struct server *server, const char *peer, const char *method)
{
	AUTO_FREE char *user = as_field(server->job.owner.name);
	AUTO_FREE char *text = memory_format("login user=%s job=%u peer=%s method=%s", user,
					     server->job.id, peer, method);

	audit(&logins, text);
}

void log_refusal(const struct server *server, const char *peer, const char *reason)
{
	AUTO_FREE char *user = as_field(server->job.owner.name);
	AUTO_FREE char *text = memory_format("refused user=%s job=%u peer=%s method=munge: %s",
					     user, server->job.id, peer, reason);

	audit(&refusals, text);
}
