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
