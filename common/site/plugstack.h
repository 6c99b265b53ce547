/* What plugstack.conf, with the files that it includes, says of devssh. */
#pragma once

#include <stddef.h>

#include "common/util/error.h"
#include "common/util/list.h"

#define AUTO_PLUGSTACK __attribute__((cleanup(plugstack_free)))

/* Starts out as { 0 }. All but the counts are of the first line that names devssh. */
struct plugstack {
	size_t count; /* of such lines */
	size_t files_read;
	char *file, *plugin;  /* where it stands, and the path that it gives */
	struct list settings; /* the words after that */
	char *container;      /* a container plugin that comes before it, or NULL */
};

/* Returns -1, with `err` and errno set, if any of the files cannot be read. */
int plugstack_read(struct plugstack *stack, const char *path, struct error *err);
void plugstack_free(struct plugstack *stack);
