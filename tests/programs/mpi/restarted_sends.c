/* Buffered sends that are started again while their last messages are still under way, for which
 * Open MPI hands back new handles. Prints how often it did. On 2 ranks. */
#include "check.h"

enum { BYTES = 100000, ROUNDS = 3, SENDS = 40, MESSAGES = 3 * ROUNDS + 1 + ROUNDS * SENDS };

static char data[BYTES], buffer[MESSAGES * (BYTES + MPI_BSEND_OVERHEAD)];

static int send_all(void)
{
    int new_handles = 0;
    MPI_Request requests[SENDS];
    MPI_Buffer_attach(buffer, sizeof buffer);
    for (int n = 0; n < SENDS; n++)
        MPI_Bsend_init(data, BYTES - n, MPI_BYTE, 1, 0, WORLD, &requests[n]);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        MPI_Request before = requests[0];
        /* expect 6 600000 0 */
        MPI_Start(&requests[0]);
        new_handles += requests[0] != before;
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    }
    MPI_Pcontrol(0);
    for (int round = 0; round < ROUNDS + 1; round++) {
        MPI_Start(&requests[0]);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    }
    MPI_Pcontrol(1);
    for (int round = 0; round < ROUNDS; round++) {
        /* expect 3 11997660 0 */
        MPI_Startall(SENDS, requests);
        MPI_Waitall(SENDS, requests, MPI_STATUSES_IGNORE);
    }
    return new_handles;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (world_rank() == 0)
        printf("%d\n", send_all());
    MPI_Barrier(WORLD);
    for (int n = 0; world_rank() == 1 && n < MESSAGES; n++)
        MPI_Recv(data, BYTES, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    return MPI_Finalize();
}
