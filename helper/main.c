/* devssh-resolve: the same commands as flags, for ssh's ProxyCommand and for scripts. */
#include "run.h"

int main(int argc, char **argv)
{
	return run_program(true, argc, argv);
}
