/* One rank starts two more of itself, and sends each of them 8 bytes. */
#include "check.h"

int main(int argc, char **argv)
{
    MPI_Comm other;
    int values[2] = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL) {
        int errors[2];
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, WORLD, &other, errors);
        for (int child = 0; child < 2; child++)
            MPI_Send(values, 2, MPI_INT, child, 0, other);
    } else {
        MPI_Recv(values, 2, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE);
    }
    MPI_Comm_disconnect(&other);
    return MPI_Finalize();
}
