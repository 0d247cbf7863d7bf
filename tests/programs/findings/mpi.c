/* Flaws in the use of MPI. Cases of more than two ranks sleep, so that two cores are enough. */
#include "flaw.h"

#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define NO_STATUS MPI_STATUS_IGNORE
#define SWAP MPI_Sendrecv_replace

enum { MIB = 1 << 20 };

static int rank, ranks, token, sum;
static char buffer[32 * MIB];

/* The twin has the same work, shared out. */
static void work_late_on(int late_rank)
{
    usual_work(5);
    if (!flawed || rank == late_rank)
        extra_work(flawed ? 10 : 5);
}

static void sleep_late_on(int late_rank)
{
    sleep_ms(flawed && rank == late_rank ? 20 : 10);
}

static void sleep_unevenly(int late_rank)
{
    sleep_ms(flawed && rank == late_rank ? 8 + 3 * ranks : 8);
}

static void late_send(void)
{
    EACH_STEP
    {
        work_late_on(1);
        if (rank == 1)
            MPI_Send(&token, 1, MPI_INT, 0, 0, WORLD);
        else
            MPI_Recv(&token, 1, MPI_INT, 1, 0, WORLD, NO_STATUS); /* @late_send */
    }
}

__attribute__((noinline)) static void watch_clock(double seconds)
{
    for (double end_s = MPI_Wtime() + seconds; MPI_Wtime() < end_s;)
        ;
}

static void late_clock(void)
{
    EACH_STEP
    {
        usual_work(5);
        if (!flawed || rank == 0)
            watch_clock(flawed ? 0.01 : 0.005);
        SWAP(&token, 1, MPI_INT, 1 - rank, 0, 1 - rank, 0, WORLD, NO_STATUS); /* @late_clock */
    }
}

static void late_halo(void)
{
    int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks, in[2];
    EACH_STEP
    {
        MPI_Request requests[4];
        MPI_Status statuses[4];
        MPI_Irecv(&in[0], 1, MPI_INT, left, 0, WORLD, &requests[0]);
        MPI_Irecv(&in[1], 1, MPI_INT, right, 0, WORLD, &requests[1]);
        sleep_late_on(2);
        MPI_Isend(&token, 1, MPI_INT, left, 0, WORLD, &requests[2]);
        MPI_Isend(&token, 1, MPI_INT, right, 0, WORLD, &requests[3]);
        MPI_Waitall(4, requests, statuses); /* @late_halo */
    }
}

static void late_poll(void)
{
    EACH_STEP
    {
        work_late_on(0);
        MPI_Request request;
        if (rank == 0) {
            MPI_Send(&token, 1, MPI_INT, 1, 0, WORLD);
            continue;
        }
        MPI_Irecv(&token, 1, MPI_INT, 0, 0, WORLD, &request);
        for (int done = 0; !done;)
            MPI_Test(&request, &done, NO_STATUS); /* @late_poll */
    }
}

static void late_any_source(void)
{
    EACH_STEP
    {
        sleep_late_on(2);
        if (rank > 0)
            MPI_Send(&token, 1, MPI_INT, 0, step, WORLD);
        for (int count = 1; rank == 0 && count < ranks; count++) {
            MPI_Status status;
            MPI_Probe(MPI_ANY_SOURCE, step, WORLD, &status); /* @late_any_source */
            MPI_Recv(&token, 1, MPI_INT, status.MPI_SOURCE, step, WORLD, &status);
        }
    }
}

static void late_chain(void)
{
    int from = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL, to = rank ? rank - 1 : MPI_PROC_NULL;
    EACH_STEP
    {
        sleep_late_on(ranks - 1);
        MPI_Recv(&token, 1, MPI_INT, from, 0, WORLD, NO_STATUS); /* @late_chain */
        MPI_Send(&token, 1, MPI_INT, to, 0, WORLD);
    }
}

static void late_receive(void)
{
    EACH_STEP
    {
        work_late_on(1);
        if (rank == 0)
            MPI_Ssend(&token, 1, MPI_INT, 1, 0, WORLD); /* @late_receive */
        else
            MPI_Recv(&token, 1, MPI_INT, 0, 0, WORLD, NO_STATUS);
    }
}

static void late_large_receive(void)
{
    EACH_STEP
    {
        work_late_on(0);
        if (rank == 0) {
            MPI_Recv(buffer, MIB, MPI_CHAR, 1, 0, WORLD, NO_STATUS);
            continue;
        }
        MPI_Request request;
        MPI_Isend(buffer, MIB, MPI_CHAR, 0, 0, WORLD, &request);
        MPI_Wait(&request, NO_STATUS); /* @late_large_receive */
    }
}

static void uneven_barrier(void)
{
    EACH_STEP
    {
        sleep_unevenly(1);
        MPI_Barrier(WORLD); /* @uneven_barrier */
    }
}

static void uneven_reduction(void)
{
    EACH_STEP
    {
        usual_work(5);
        extra_work(flawed ? 10 * rank : 5);
        MPI_Allreduce(&token, &sum, 1, MPI_INT, MPI_SUM, WORLD); /* @uneven_reduction */
    }
}

static void uneven_nonblocking(void)
{
    MPI_Comm reversed;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    EACH_STEP
    {
        MPI_Request request;
        sleep_unevenly(3);
        MPI_Iallreduce(&token, &sum, 1, MPI_INT, MPI_SUM, reversed, &request);
        MPI_Wait(&request, NO_STATUS); /* @uneven_nonblocking */
    }
    MPI_Comm_free(&reversed);
}

static void uneven_root(void)
{
    EACH_STEP
    {
        sleep_unevenly(0);
        MPI_Bcast(&token, 1, MPI_INT, 0, WORLD); /* @uneven_root */
    }
}

static void tiny_messages(void)
{
    enum { BYTES = 20000 };
    int size = flawed ? 1 : BYTES, peer = 1 - rank;
    EACH_STEP
    {
        usual_work(5);
        for (char *at = buffer; at < buffer + BYTES; at += size)
            SWAP(at, size, MPI_CHAR, peer, 0, peer, 0, WORLD, NO_STATUS); /* @tiny_messages */
    }
}

static void needless_polls(void)
{
    EACH_STEP
    {
        for (int part = 0, found; part < 200; part++) {
            for (long end_ns = now_ns() + 50000; now_ns() < end_ns;)
                multiply(100);
            for (int tag = 0; tag < (flawed ? 300 : 1); tag++)
                MPI_Iprobe(1 - rank, tag, WORLD, &found, NO_STATUS); /* @needless_polls */
        }
    }
}

static MPI_File open_own_file(void)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_SELF, rank ? "second.dat" : "first.dat",
                  MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    return file;
}

static void tiny_writes(void)
{
    enum { BYTES = 4000 };
    MPI_File file = open_own_file();
    int size = flawed ? 1 : BYTES;
    EACH_STEP
    {
        usual_work(10);
        for (int at = 0; at < BYTES; at += size)
            MPI_File_write_at(file, at, buffer, size, MPI_CHAR, NO_STATUS); /* @tiny_writes */
    }
    MPI_File_close(&file);
}

static void heavy_writes(void)
{
    MPI_File file = open_own_file();
    int size = flawed ? 32 * MIB : 1024;
    EACH_STEP
    {
        usual_work(10);
        MPI_File_write_at(file, 0, buffer, size, MPI_CHAR, NO_STATUS); /* @heavy_writes */
    }
    MPI_File_close(&file);
}

static void serial_output(void)
{
    enum { BYTES = 10000 };
    int file = rank ? -1 : open("output.dat", O_WRONLY | O_CREAT, 0600), size = flawed ? 1 : BYTES;
    EACH_STEP
    {
        usual_work(5);
        for (int at = 0; rank == 0 && at < BYTES; at += size)
            if (pwrite(file, buffer, size, at) != size) /* @serial_output */
                abort();
        MPI_Barrier(WORLD);
    }
}

static void needless_naps(void)
{
    EACH_STEP
    {
        usual_work(5);
        if (flawed)
            usleep(10000); /* @needless_naps */
        MPI_Barrier(WORLD);
    }
}

/* No flaw: its time in MPI is all transfer. */
static void large_transfers(void)
{
    EACH_STEP
    {
        if (rank == 0)
            MPI_Send(buffer, sizeof buffer, MPI_CHAR, 1, 0, WORLD);
        else
            MPI_Recv(buffer, sizeof buffer, MPI_CHAR, 0, 0, WORLD, NO_STATUS);
    }
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    CASE(late_send);
    CASE(late_clock);
    CASE(late_halo);
    CASE(late_poll);
    CASE(late_any_source);
    CASE(late_chain);
    CASE(late_receive);
    CASE(late_large_receive);
    CASE(uneven_barrier);
    CASE(uneven_reduction);
    CASE(uneven_nonblocking);
    CASE(uneven_root);
    CASE(tiny_messages);
    CASE(needless_polls);
    CASE(tiny_writes);
    CASE(heavy_writes);
    CASE(serial_output);
    CASE(needless_naps);
    CASE(large_transfers);
    return MPI_Finalize();
}
