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
	const char *event;
	int priority;
	int64_t burst;
	int64_t spent_until;
	unsigned int left_out;
	int64_t quiet_at;
};

static struct allowance allowances[] = {
	[AUDIT_LOGIN] = { .event = "login", .priority = LOG_INFO, .burst = 300 },
	[AUDIT_LOGOUT] = { .event = "logout", .priority = LOG_INFO, .burst = 300 },
	[AUDIT_REFUSED] = { .event = "refused", .priority = LOG_NOTICE, .burst = 20 },
};

static pid_t server_pid;

static void write_to_job(int fd, const char *line)
{
	text_print(fd, "devssh: %s", line);
}

/* The line's first character is its priority. */
static void write_to_syslog(int fd, const char *line)
{
	(void)fd;
	syslog(line[0] - '0', "%s", line + 1);
}

static struct log_queue job_queue = { .deliver = write_to_job };
static struct log_queue syslog_queue = { .deliver = write_to_syslog, .fd = -1 };

int log_open(int job_stderr, struct error *err)
{
	server_pid = getpid();
	/* The name must last. Only a writer connects, when it has a line. */
	openlog(memory_format("devsshd[%d]", server_pid), 0, LOG_AUTHPRIV);
	job_queue.fd = job_stderr;
	if (log_queue_open(&job_queue) < 0 || log_queue_open(&syslog_queue) < 0)
		return error_set(err, "cannot make a socket: %s", strerror(errno));
	return 0;
}

int log_descriptor(void)
{
	return job_queue.queue[1];
}

int log_deliver(void)
{
	log_queue_attend(&syslog_queue);
	return log_queue_attend(&job_queue);
}

void log_to_job(const char *format, ...)
{
	char text[1536];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	log_queue_add(&job_queue, text);
	/* The main process would wait for itself if the journal's pipe were full. */
	if (getpid() == server_pid)
		journal_add("info", text);
	else
		text_print(STDERR_FILENO, "%s", text);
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

/* Writes "EVENT user=NAME job=ID DETAILS". */
static void write_line(struct allowance *allowance, const struct server *server, const char *event,
		       const char *details)
{
	AUTO_FREE char *text = memory_format("%s user=", event);
	char line[2048] = { (char)('0' + allowance->priority) };

	/* A space would let a name pass for further fields. */
	for (const char *name = server->job.owner.name; *name; name++)
		memory_append(&text, *name == ' ' ? "\\x%02x" : "%c", *name);
	memory_append(&text, " job=%u %s", server->job.id, details);
	if (allowance->left_out > 0)
		memory_append(&text, " (%u earlier lines left out)", allowance->left_out);
	allowance->left_out = 0;
	journal_add("audit", text);
	text_escape(line + 1, sizeof(line) - 1, text);
	log_queue_add(&syslog_queue, line);
}

void log_audit(const struct server *server, enum audit_event event, const char *format, ...)
{
	struct allowance *allowance = &allowances[event];
	char details[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(details, sizeof(details), format, arguments);
	va_end(arguments);
	if (allows(allowance)) {
		write_line(allowance, server, allowance->event, details);
	} else {
		allowance->left_out++;
		allowance->quiet_at = clock_now() + FLOOD_ENDS_MS;
	}
}

int64_t log_attend(const struct server *server, bool last_call)
{
	int64_t due = NEVER;

	/* A writer that is just ending would miss the last lines, so these get one of their own. */
	if (last_call)
		syslog_queue.writer.pid = 0;
	for (size_t i = 0; i < COUNT_OF(allowances); i++) {
		struct allowance *allowance = &allowances[i];

		if (allowance->left_out == 0)
			continue;
		if (last_call || clock_now() >= allowance->quiet_at) {
			AUTO_FREE char *details = memory_format("kind=%s", allowance->event);

			write_line(allowance, server, "flood", details);
		} else {
			due = clock_earlier(due, allowance->quiet_at);
		}
	}
	return due;
}
