/* pmi2_rank [FILE]: the same as mpi_rank, by the calls that MPICH makes to Slurm's PMI-2. */
#include <slurm/pmi2.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int spawned;
	int rank;
	int size;
	int application;

	if (PMI2_Init(&spawned, &size, &rank, &application) != PMI2_SUCCESS)
		return 1;
	printf("rank %d of %d\n", rank, size);
	fflush(stdout);
	while (argc > 1 && access(argv[1], F_OK) < 0)
		usleep(50000);
	return (size > 1 && PMI2_KVS_Fence() != PMI2_SUCCESS) || PMI2_Finalize() != PMI2_SUCCESS;
}
