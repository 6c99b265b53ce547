#include "mounts.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util/memory.h"
#include "common/util/text.h"
#include "processes.h"

enum { FIELD_ID, FIELD_DEVICE = 2, FIELD_ROOT, FIELD_POINT, FIELD_COUNT };

/* The kernel writes blanks and backslashes as \ooo. */
static const char *unescape(char *text)
{
	char *out = text;

	for (const char *in = text; *in; in++) {
		if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
			*out++ = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
			in += 3;
		} else {
			*out++ = *in;
		}
	}
	*out = '\0';
	return text;
}

struct mounts mounts_parse(char *text)
{
	struct mounts mounts = { .text = text };

	while (text) {
		char *line = strsep(&text, "\n");
		char *fields[FIELD_COUNT];
		uint32_t id;

		for (size_t i = 0; i < FIELD_COUNT; i++)
			fields[i] = strsep(&line, " ");
		if (fields[FIELD_POINT] && text_to_number(fields[FIELD_ID], &id))
			*ARRAY_ADD(mounts.items, mounts.count) =
				(struct mount){ id, fields[FIELD_DEVICE],
						unescape(fields[FIELD_ROOT]),
						unescape(fields[FIELD_POINT]) };
	}
	return mounts;
}

struct mounts mounts_of(pid_t pid)
{
	return mounts_parse(process_read(pid, "mountinfo"));
}

void mounts_free(struct mounts *mounts)
{
	free(mounts->text);
	free(mounts->items);
}

uint32_t mounts_id_of(int fd)
{
	AUTO_FREE char *name = memory_format("fdinfo/%d", fd);
	AUTO_FREE char *info = process_read(getpid(), name);

	return (uint32_t)strtoul(process_field(info, "mnt_id"), NULL, 10);
}
