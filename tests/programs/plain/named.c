/* Gives its first argument as the name of a communicator, a region and a file. */
#include <mpi.h>
#include <mpiprof.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_name(comm, argv[1]);
    mpiprof_region_begin(argv[1]);
    MPI_Barrier(comm);
    mpiprof_region_end(argv[1]);

    MPI_File file;
    MPI_File_open(comm, argv[1], MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write(file, &argc, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    MPI_Finalize();
    return 0;
}
