/* mpi_rank [FILE [crash]]: says which rank it is, waits for FILE, and meets the others. Rank 0 may
 * crash. */
#include <mpi/mpi.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int rank;
	int size;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	printf("rank %d of %d\n", rank, size);
	fflush(stdout);
	while (argc > 1 && access(argv[1], F_OK) < 0)
		usleep(50000);
	MPI_Barrier(MPI_COMM_WORLD);
	if (argc > 2 && rank == 0)
		raise(SIGSEGV);
	MPI_Barrier(MPI_COMM_WORLD);
	MPI_Finalize();
	return 0;
}
