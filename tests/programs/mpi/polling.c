/* A hot loop of polls, on one rank: first for a small message, then for a large one. */
#include "check.h"

static void poll_for(int bytes, int polls, void (*poll)(MPI_Request *))
{
    static char in[1 << 20], out[1 << 20];
    MPI_Request request;
    MPI_Irecv(in, bytes, MPI_BYTE, 0, 0, WORLD, &request);
    for (int n = 0; n < polls; n++)
        poll(&request);
    MPI_Send(out, bytes, MPI_BYTE, 0, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void test(MPI_Request *request)
{
    int done;
    MPI_Test(request, &done, MPI_STATUS_IGNORE);
}

static void test_any(MPI_Request *request)
{
    int index, done;
    MPI_Testany(1, request, &index, &done, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    poll_for(1 << 20, 100 * 1000, test_any);
    poll_for(8, 2000 * 1000, test);
    return MPI_Finalize();
}
