/* waits PATTERN FORM: ranks wait for one that computes more. FORM is "flawed", or "even" to share
 * the extra work among all ranks, or "none" to leave it out. */
#include <mpi.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "own_clock.h"

enum { STEPS = 60, STEP_WORK = 3000000, EXTRA_WORK = 4 * STEP_WORK, MESH_WORK = 300 * STEP_WORK };

static volatile double sink;
static const char *pattern, *form;
static int rank, ranks;

#define WORK(name)                                                                                 \
    __attribute__((noinline)) static void name(long count)                                         \
    {                                                                                              \
        double sum = 0;                                                                            \
        for (long index = 0; index < count; index++)                                               \
            sum += 1.0 / ((double)index + 1.0);                                                    \
        sink = sum;                                                                                \
    }
WORK(compute)
WORK(slow_physics)
WORK(read_mesh)

static bool is(const char *name)
{
    return strcmp(pattern, name) == 0;
}

static long share_of(long work, int owner)
{
    if (strcmp(form, "flawed") == 0)
        return rank == owner ? work : 0;
    return strcmp(form, "even") == 0 ? work / ranks : 0;
}

__attribute__((noinline)) static void poll_for_rank_0(void)
{
    double value = 1;
    int done = 0;
    if (rank == 0) {
        MPI_Send(&value, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    } else if (is("iprobe")) {
        while (!done)
            MPI_Iprobe(0, 0, MPI_COMM_WORLD, &done, MPI_STATUS_IGNORE);
        MPI_Recv(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
        bool naps = is("sleeppoll");
        MPI_Request request;
        MPI_Irecv(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
        while (!done) {
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
            if (!done && naps)
                usleep(100);
        }
    }
}

__attribute__((noinline)) static void pass_along(void)
{
    double value = 1;
    if (rank > 0)
        MPI_Recv(&value, 1, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank < ranks - 1)
        MPI_Send(&value, 1, MPI_DOUBLE, rank + 1, 0, MPI_COMM_WORLD);
}

static void take_step(int step)
{
    TIMED(compute(STEP_WORK));
    if (is("test") || is("iprobe") || is("sleeppoll") || is("chain")) {
        TIMED(slow_physics(share_of(EXTRA_WORK, 0)));
        if (is("chain"))
            pass_along();
        else
            poll_for_rank_0();
        return;
    }
    if (step >= STEPS * 4 / 5 && (is("late") || is("lateall")))
        TIMED(compute(share_of(15L * STEP_WORK, is("late") ? 1 : rank)));
    if (is("forever"))
        TIMED(slow_physics(share_of(EXTRA_WORK, 1)));
    double value = 1;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    pattern = argv[1];
    form = argv[2];
    bool flawed = strcmp(form, "flawed") == 0;
    if (is("preinit") && flawed)
        read_mesh(MESH_WORK);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (is("startup")) {
        double value = 1;
        TIMED(read_mesh(share_of(MESH_WORK, 0)));
        MPI_Bcast(&value, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    }
    for (int step = 0; step < STEPS || (is("forever") && flawed); step++)
        take_step(step);
    print_own_clock();
    MPI_Finalize();
}
