/*
 * A SPANK plugin that keeps a task waiting until the FIFO in $GATE has had a writer. Listed before
 * the container's plugin, it stands for the time that Pyxis takes to fetch an image.
 */
#include <fcntl.h>
#include <limits.h>
#include <slurm/spank.h>
#include <unistd.h>

SPANK_PLUGIN(gate, 1)

int slurm_spank_task_init(spank_t spank, int argc, char **argv)
{
	char path[PATH_MAX];

	(void)argc;
	(void)argv;
	if (spank_getenv(spank, "GATE", path, sizeof(path)) != ESPANK_SUCCESS)
		return 0;

	const int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? -1 : close(fd);
}
