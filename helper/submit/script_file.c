#include "script_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "common/auth/owner.h"
#include "common/util/encoding.h"
#include "common/util/fd.h"
#include "common/util/memory.h"
#include "common/util/text.h"

#define SCRIPT_MAX (64U << 20) /* Slurm's own default is 4 MiB */

/* Where lines end with LF or CRLF, any other CR may be the script's own data, and stays. */
static void mend(char *text)
{
	const char *from = text_after(text, ENCODING_BOM);
	const bool lines_end_with_cr = !strchr(text, '\n');

	for (from = from ? from : text; *from; from++)
		if (*from == '\r' && lines_end_with_cr)
			*text++ = '\n';
		else if (*from != '\r' || (from[1] != '\n' && from[1] != '\0'))
			*text++ = *from;
	*text = '\0';
}

struct script_file script_file_read(const char *path)
{
	const char *in_home = text_after(path, "~/");
	struct script_file script = { 0 };
	struct owner owner;
	struct error unused;
	size_t length = 0;

	script.path = in_home && owner_look_up(&owner, &unused) == 0 ?
			      memory_format("%s/%s", owner.home, in_home) :
			      memory_format("%s", path);

	AUTO_FREE char *bytes = fd_read_path(AT_FDCWD, script.path, SCRIPT_MAX, &length);
	AUTO_FREE char *text = bytes ? encoding_to_utf8(bytes, &length, &unused) : NULL;

	/* A NUL would cut the script short. */
	if (!text || strlen(text) != length)
		return script;
	mend(text);
	script.text = memory_format("%s", text);
	script.was_mended = strcmp(text, bytes) != 0;
	return script;
}

void script_file_free(struct script_file *script)
{
	free(script->path);
	free(script->text);
}
