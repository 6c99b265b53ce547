/* A batch script as people save it. sbatch refuses CRLF, a BOM and UTF-16, so those are undone. */
#pragma once

#include <stdbool.h>

struct script_file {
	char *path;
	char *text;	 /* NULL if it cannot be read, which is left for sbatch to complain of */
	bool was_mended; /* `text` differs from the file */
};

/* `path` may begin with ~/, as no shell expands that after an option's =. */
struct script_file script_file_read(const char *path);
void script_file_free(struct script_file *script);
