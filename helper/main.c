/* devssh-resolve: finds the SSH server of a job, from the login node. */
#include "helper/base/status.h"
#include "run.h"

int main(int argc, char **argv)
{
	const struct program program = { PROGRAM, options_help, options_parse };

	return run_program(&program, argc, argv);
}
