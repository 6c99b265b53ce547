#include "complaint.h"

#include <string.h>
#include <unistd.h>

#include "common/util/text.h"

/*
 * A line from our own task wins. Otherwise Slurm's first line does, since its later ones follow
 * from that. The exception is a hint at tuning munged, which comes first even when munged is down.
 */
struct error complaint_read(int fd)
{
	char said[8192] = "";
	char *rest = pread(fd, said, sizeof(said) - 1, 0) > 0 ? said : NULL;
	const char *first = "";
	struct error slurms;

	while (rest) {
		const char *line = strsep(&rest, "\r\n");

		if (strstr(line, "--num-threads"))
			continue;
		if (text_after(line, "devssh: "))
			return error_from_line(line);
		if (!*first)
			first = line;
	}
	error_set(&slurms, "%s", first);
	return slurms;
}
