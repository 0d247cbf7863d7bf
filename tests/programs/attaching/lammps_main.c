/* A main program for LAMMPS's library, so that it can be relinked. It takes lmp's options. */
#include <mpi.h>

void *lammps_open(int argc, char **argv, MPI_Comm comm, void **unused);
void lammps_file(void *lammps, const char *path);
void lammps_close(void *lammps);

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    void *lammps = lammps_open(argc, argv, MPI_COMM_WORLD, NULL);
    lammps_file(lammps, argv[2]);
    lammps_close(lammps);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
