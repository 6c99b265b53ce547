/* Waits for ever, and says if it gets SIGCONT. With an argument, rank 1 waits in state D. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void say(const char *line)
{
	if (write(STDOUT_FILENO, line, strlen(line)) < 0)
		_exit(EXIT_FAILURE);
}

static void note_signal(int number)
{
	(void)number;
	say("continued\n");
}

static void wait_for_ever(void)
{
	for (;;)
		pause();
}

int main(int argc, char **argv)
{
	const char *rank = getenv("SLURM_PROCID");

	(void)argv;
	signal(SIGCONT, note_signal);
	say("begun\n");
	/* The parent of a vfork() sleeps in the kernel until its child has ended. */
	if (argc > 1 && rank && strcmp(rank, "1") == 0 && vfork() > 0) /* NOLINT */
		say("woken\n");
	wait_for_ever(); /* NOLINT(clang-analyzer-unix.Vfork) */
}
