#include "helper/base/site.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/slurm/cluster.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "helper/base/plugstack.h"

#define DENY_FILE "devssh.deny"

static bool read_plugstack(struct plugstack *stack)
{
	AUTO_FREE char *path = cluster_plugstack();
	struct error unused;

	return plugstack_read(stack, path, &unused) == 0 ||
	       (access(path, F_OK) < 0 && errno == ENOENT);
}

bool site_has_plugin(const char *elsewhere)
{
	AUTO_PLUGSTACK struct plugstack stack = { 0 };

	return elsewhere || !read_plugstack(&stack) || stack.count > 0;
}

void site_add_settings(struct list *words)
{
	AUTO_PLUGSTACK struct plugstack stack = { 0 };

	read_plugstack(&stack);
	list_add_all(words, stack.settings.items);
}

int site_check_denial(const char *elsewhere, struct error *err)
{
	AUTO_FREE char *path = cluster_conf_path(DENY_FILE);
	char text[400] = "";
	struct stat st;

	if (lstat(path, &st) < 0 || st.st_uid != 0 || site_has_plugin(elsewhere))
		return 0;

	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	ssize_t length = read(fd, text, sizeof(text) - 1);

	for (ssize_t i = 0; i < length; i++)
		if (isspace((unsigned char)text[i]))
			text[i] = ' ';
	while (length > 0 && text[length - 1] == ' ')
		text[--length] = '\0';
	return error_set(err, "this site does not allow devssh (%s); %s", path,
			 *text ? text : "ask the admin");
}
