/* Rank 1 waits for a message that nobody sends, and the others wait for it at a barrier. */
#include <mpi/mpi.h>
#include <stdio.h>

static void receive_halo(void)
{
	int halo;

	MPI_Recv(&halo, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
	int rank;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	puts("begun");
	fflush(stdout);
	if (rank == 1)
		receive_halo();
	MPI_Barrier(MPI_COMM_WORLD);
	MPI_Finalize();
	return 0;
}
