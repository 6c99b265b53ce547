#include "site.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/slurm/cluster.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "plugstack.h"

#define DENY_FILE "devssh.deny"

/* A site with no plugins needs no plugstack.conf. */
static int read_plugstack(struct plugstack *stack, struct error *err)
{
	AUTO_FREE char *path = cluster_plugstack();

	return access(path, F_OK) < 0 && errno == ENOENT ? 0 : plugstack_read(stack, path, err);
}

bool site_has_plugin(void)
{
	AUTO_PLUGSTACK struct plugstack stack = { 0 };

	return read_plugstack(&stack, &(struct error){ 0 }) < 0 || stack.count > 0;
}

bool site_lists_container_first(void)
{
	AUTO_PLUGSTACK struct plugstack stack = { 0 };

	return read_plugstack(&stack, &(struct error){ 0 }) == 0 && stack.container;
}

int site_add_settings(struct list *words, struct error *err)
{
	AUTO_PLUGSTACK struct plugstack stack = { 0 };

	if (read_plugstack(&stack, err) < 0)
		return error_add_remedy(err, "ask the admin to mend that");
	list_add_all(words, stack.settings.items);
	return 0;
}

int site_check_denial(struct error *err)
{
	AUTO_FREE char *path = cluster_conf_path(DENY_FILE);
	char text[400] = "";
	struct stat st;

	if (lstat(path, &st) < 0 || st.st_uid != 0 || site_has_plugin())
		return 0;

	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	ssize_t length = read(fd, text, sizeof(text) - 1);

	for (ssize_t i = 0; i < length; i++)
		if (isspace((unsigned char)text[i]))
			text[i] = ' ';
	while (length > 0 && text[length - 1] == ' ')
		text[--length] = '\0';
	error_set(err, "this site does not allow devssh (%s)", path);
	return error_add_remedy(err, "%s", *text ? text : "ask the admin");
}

static int check_record(const struct settings *settings, const struct job *job, struct error *err)
{
	if (settings_serve_partition(settings, job->booking.partition))
		return 0;
	error_set(err, "job %s is in the partition %s, and this site sets partitions=%.300s",
		  job_label(job).text, job->booking.partition, settings->partitions);
	return error_add_remedy(err, "submit it there to use devssh");
}

/* Never by SLURM_JOB_PARTITION, which the user may set. */
int site_check_partition(const struct settings *settings, uint32_t job, struct error *err)
{
	AUTO_JOBS struct jobs jobs = { 0 };

	if (!settings->partitions)
		return 0;
	if (cluster_load_job(&jobs, job, err) < 0) {
		error_set_code(err, ERROR_NO_CONTROLLER,
			       "cannot ask the controller for the job's partition (%s)", err->text);
		return error_add_remedy(err, "see scontrol ping");
	}
	if (jobs.count == 0)
		return error_set(err, "the controller does not list job %u", job);
	return check_record(settings, jobs.items, err);
}

int site_check_job(const struct job *job, struct error *err)
{
	AUTO_LIST struct list words = { 0 };
	struct settings settings;
	struct error unused;

	if (cluster_elsewhere() || site_add_settings(&words, &unused) < 0 ||
	    settings_parse(&settings, (int)words.count, words.items, &unused) < 0)
		return 0;
	return check_record(&settings, job, err);
}
