/* devssh: the command for people, on the login node. */
#include "run.h"

int main(int argc, char **argv)
{
	return run_program(false, argc, argv);
}
