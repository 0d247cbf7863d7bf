/* Every way in which a receive can end, on one rank that sends to itself. Each buffer is larger
 * than its message. */
#include "check.h"

enum { ROOM = 100, MANY = 100 };

static char out[ROOM], in[MANY][ROOM];
static MPI_Request r[MANY];
static MPI_Status *volatile no_statuses = MPI_STATUSES_IGNORE;
static int flag, which, done, indices[MANY];

static void send_bytes(int bytes, int tag)
{
    MPI_Bsend(out, bytes, MPI_BYTE, 0, tag, WORLD);
}

static void blocking(void)
{
    MPI_Status status;
    send_bytes(1, 1);
    /* expect 1 0 1 */
    MPI_Recv(in, ROOM, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    send_bytes(2, 2);
    /* expect 1 0 2 */
    MPI_Recv(in, ROOM, MPI_BYTE, 0, MPI_ANY_TAG, WORLD, &status);
    CHECK(status.MPI_TAG == 2);
    /* expect 1 12 12 */
    MPI_Sendrecv(out, 3, MPI_INT, 0, 0, in, ROOM, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    /* expect 1 5 5 */
    MPI_Sendrecv_replace(in, 5, MPI_BYTE, 0, 0, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void waited(void)
{
    /* expect 1 0 3 */
    MPI_Irecv(in[0], ROOM, MPI_BYTE, 0, 0, WORLD, &r[0]);
    send_bytes(3, 0);
    /* expect 1 0 0 */
    MPI_Wait(&r[0], MPI_STATUS_IGNORE);

    /* expect 1 0 4 */
    MPI_Irecv(in[1], ROOM, MPI_BYTE, 0, 1, WORLD, &r[1]);
    /* expect 1 0 5 */
    MPI_Irecv(in[2], ROOM, MPI_BYTE, 0, 2, WORLD, &r[2]);
    send_bytes(5, 2);
    MPI_Waitany(3, r, &which, MPI_STATUS_IGNORE);
    CHECK(which == 2);
    send_bytes(4, 1);
    MPI_Waitsome(3, r, &done, indices, no_statuses);
    CHECK(done == 1 && indices[0] == 1);
    MPI_Waitany(3, r, &which, MPI_STATUS_IGNORE);
    MPI_Waitsome(3, r, &done, indices, no_statuses);
    CHECK(which == MPI_UNDEFINED && done == MPI_UNDEFINED);

    for (int n = 0; n < MANY; n++) {
        /* expect 100 0 4950 */
        MPI_Irecv(in[n], ROOM, MPI_BYTE, 0, n, WORLD, &r[n]);
        send_bytes(n, n);
    }
    MPI_Waitall(MANY, r, no_statuses);
}

static void tested(void)
{
    for (int n = 0; n < 5; n++)
        /* expect 5 0 31 */
        MPI_Irecv(in[n], ROOM, MPI_BYTE, 0, n, WORLD, &r[n]);
    MPI_Testall(5, r, &flag, no_statuses);
    CHECK(!flag);
    send_bytes(1, 0);
    while (MPI_Test(&r[0], &flag, MPI_STATUS_IGNORE), !flag) {
    }
    send_bytes(2, 3);
    while (MPI_Testany(5, r, &which, &flag, MPI_STATUS_IGNORE), !flag) {
    }
    send_bytes(4, 2);
    while (MPI_Testsome(5, r, &done, indices, no_statuses), !done) {
    }
    send_bytes(8, 1);
    while (MPI_Request_get_status(r[1], &flag, MPI_STATUS_IGNORE), !flag) {
    }
    send_bytes(16, 4);
    while (MPI_Testall(5, r, &flag, no_statuses), !flag) {
    }
}

static void cancelled_and_freed(void)
{
    MPI_Status status;
    /* expect 1 0 0 */
    MPI_Irecv(in[0], ROOM, MPI_BYTE, 0, 77, WORLD, &r[0]);
    MPI_Cancel(&r[0]);
    MPI_Wait(&r[0], &status);
    MPI_Test_cancelled(&status, &flag);
    CHECK(flag);

    for (int n = 0; n < 10; n++) {
        /* expect 10 0 70 */
        MPI_Irecv(in[n], ROOM, MPI_BYTE, 0, 0, WORLD, &r[0]);
        MPI_Request_free(&r[0]);
        CHECK(r[0] == MPI_REQUEST_NULL);
        /* expect 10 70 0 */
        MPI_Ssend(out, 7, MPI_BYTE, 0, 0, WORLD);
    }
    /* expect 1 6 0 */
    MPI_Isend(out, 6, MPI_BYTE, 0, 0, WORLD, &r[0]);
    MPI_Request_free(&r[0]);
    MPI_Recv(in[20], ROOM, MPI_BYTE, 0, 0, WORLD, &status);
}

static void matched(void)
{
    MPI_Message message;
    send_bytes(9, 0);
    /* expect 1 0 0 */
    MPI_Mprobe(0, 0, WORLD, &message, MPI_STATUS_IGNORE);
    /* expect 1 0 9 */
    MPI_Mrecv(in, ROOM, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    send_bytes(11, 0);
    while (MPI_Improbe(0, 0, WORLD, &flag, &message, MPI_STATUS_IGNORE), !flag) {
    }
    /* expect 1 0 11 */
    MPI_Imrecv(in, ROOM, MPI_BYTE, &message, &r[0]);
    MPI_Wait(&r[0], MPI_STATUS_IGNORE);
}

static void persistent(void)
{
    /* expect 1 0 0 */
    MPI_Recv_init(in, ROOM, MPI_BYTE, 0, 0, WORLD, &r[0]);
    /* expect 1 0 0 */
    MPI_Send_init(out, 5, MPI_INT, 0, 0, WORLD, &r[1]);
    for (int round = 0; round < 3; round++) {
        /* expect 3 60 60 */
        MPI_Startall(2, r);
        MPI_Waitall(2, r, no_statuses);
        MPI_Waitall(2, r, no_statuses);
    }
    /* expect 1 0 13 */
    MPI_Start(&r[0]);
    send_bytes(13, 0);
    MPI_Wait(&r[0], MPI_STATUS_IGNORE);
    MPI_Request_free(&r[0]);
    MPI_Request_free(&r[1]);
}

int main(int argc, char **argv)
{
    static char attached[1 << 16];
    MPI_Init(&argc, &argv);
    MPI_Buffer_attach(attached, sizeof attached);
    blocking();
    waited();
    tested();
    cancelled_and_freed();
    matched();
    persistent();
    return MPI_Finalize();
}
