/* Seeded random messages, through random calls and communicators. Each rank keeps its own tally,
 * from what it meant to send, and writes it to tally.RANK:
 *     pair FROM TO BYTES     for each message
 *     call NAME SENT RECEIVED     for each call
 */
#include "check.h"

enum { STEPS = 300, ROOM = 1 << 17, COMMS = 3 };

static char out[ROOM], in[ROOM];
static int rank, size;
static FILE *tally;
static unsigned long long seed;

/* All ranks draw the same numbers in the same order. */
static int draw(int below)
{
    seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (int)((seed >> 33) % (unsigned)below);
}

static void note(const char *name, int sent, int received)
{
    fprintf(tally, "call %s %d %d\n", name, sent, received);
}

static void finish(MPI_Request request, int way)
{
    int flag = 0, index;
    MPI_Status status;
    if (way == 0)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    else if (way == 1)
        MPI_Waitany(1, &request, &index, &status);
    else if (way == 2)
        MPI_Waitsome(1, &request, &flag, &index, &status);
    else
        while (!flag)
            MPI_Testall(1, &request, &flag, &status);
    if (request != MPI_REQUEST_NULL)
        MPI_Request_free(&request);
}

static void send_one(int way, int end, int count, MPI_Datatype type, int bytes, int to,
                     MPI_Comm comm)
{
    static const char *const names[] = {"Send", "Ssend", "Isend", "Start"};
    MPI_Request request = MPI_REQUEST_NULL;
    if (way == 0)
        MPI_Send(out, count, type, to, 0, comm);
    else if (way == 1)
        MPI_Ssend(out, count, type, to, 0, comm);
    else if (way == 2)
        MPI_Isend(out, count, type, to, 0, comm, &request);
    else if (MPI_Send_init(out, count, type, to, 0, comm, &request) == MPI_SUCCESS)
        MPI_Start(&request);
    finish(request, end);
    note(names[way], bytes, 0);
}

static void receive_one(int way, int end, int bytes, int from, MPI_Comm comm)
{
    static const char *const names[] = {"Recv", "Mrecv", "Irecv", "Start"};
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Message message;
    if (way == 0)
        MPI_Recv(in, ROOM, MPI_BYTE, from, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
    else if (way == 1 && MPI_Mprobe(from, 0, comm, &message, MPI_STATUS_IGNORE) == MPI_SUCCESS)
        MPI_Mrecv(in, ROOM, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    else if (way == 2)
        MPI_Irecv(in, ROOM, MPI_BYTE, from, 0, comm, &request);
    else if (MPI_Recv_init(in, ROOM, MPI_BYTE, from, 0, comm, &request) == MPI_SUCCESS)
        MPI_Start(&request);
    finish(request, end);
    note(names[way], 0, bytes);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    seed = strtoull(argv[1], NULL, 10);
    char name[32];
    snprintf(name, sizeof name, "tally.%d", rank);
    CHECK((tally = fopen(name, "w")) != NULL);

    /* In communicator c, world rank r has the rank (r + c) % size. */
    MPI_Comm comms[COMMS] = {WORLD};
    for (int c = 1; c < COMMS; c++)
        MPI_Comm_split(WORLD, 0, (rank + c) % size, &comms[c]);

    for (int step = 0; step < STEPS; step++) {
        int from = draw(size), to = (from + 1 + draw(size - 1)) % size, c = draw(COMMS);
        int element_bytes = 1 + draw(16), count = draw(1 << draw(14));
        int send_way = draw(4), receive_way = draw(4), end = draw(4), bytes = count * element_bytes;
        MPI_Datatype type;
        MPI_Type_contiguous(element_bytes, MPI_BYTE, &type);
        MPI_Type_commit(&type);
        if (rank == from) {
            send_one(send_way, end, count, type, bytes, (to + c) % size, comms[c]);
            fprintf(tally, "pair %d %d %d\n", from, to, bytes);
        }
        if (rank == to)
            receive_one(receive_way, end, bytes, (from + c) % size, comms[c]);
        MPI_Type_free(&type);
    }
    fclose(tally);
    return MPI_Finalize();
}
