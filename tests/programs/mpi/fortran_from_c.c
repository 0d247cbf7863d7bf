/* Calls Fortran bindings as a Fortran compiler would, for a machine that has none: one with
 * arguments on the stack, and one that returns a real. For one rank of MPICH. */
#include <mpi.h>

void mpi_init_(int *error);
double mpi_wtime_(void);
void mpi_sendrecv_(void *sent, int *count, int *type, int *dest, int *tag, void *received,
                   int *room, int *received_type, int *source, int *received_tag, int *comm,
                   int *status, int *error);

int main(void)
{
    int error, sent = 42, received = 0, one = 1, zero = 0, status[8];
    int type = MPI_Type_c2f(MPI_INT), comm = MPI_Comm_c2f(MPI_COMM_WORLD);
    mpi_init_(&error);
    double before = MPI_Wtime();
    for (int round = 0; round < 3; round++)
        mpi_sendrecv_( // @exchange
            &sent, &one, &type, &zero, &one, &received, &one, &type, &zero, &one, &comm, status,
            &error);
    double now = mpi_wtime_(), after = MPI_Wtime();
    MPI_Finalize();
    return error || received != sent || now <= before || now > after;
}
