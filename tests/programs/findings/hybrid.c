/* Flaws that take both MPI and OpenMP. */
#include "flaw.h"

#include <mpi.h>
#include <omp.h>

static int rank;

static long cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

/* The flaw is in the launch, which binds both threads to one core. */
static void shared_core(void)
{
    EACH_STEP
    {
#pragma omp parallel
        for (long end_ns = cpu_ns() + 10000000; cpu_ns() < end_ns;)
            multiply(20000);
    }
}

static void late_team(void)
{
    EACH_STEP
    {
#pragma omp parallel
        sleep_ms(flawed ? 5 + 10 * rank : 10);
        MPI_Barrier(MPI_COMM_WORLD); /* @late_team */
    }
}

static void exchange(void)
{
    enum { SIZE = 64 << 20 };
    static char out[SIZE], in[SIZE];
    MPI_Alltoall(out, SIZE, MPI_CHAR, in, SIZE, MPI_CHAR, MPI_COMM_WORLD); /* @idle_team */
    __asm__ volatile(""); /* so that the call is no jump */
}

static void idle_team(void)
{
    EACH_STEP
    {
        if (flawed)
            exchange();
#pragma omp parallel
        {
            if (!flawed && omp_get_thread_num() == 0)
                exchange();
#pragma omp for schedule(dynamic) nowait
            for (int item = 0; item < 200; item++)
                for (long end_ns = now_ns() + 100000; now_ns() < end_ns;)
                    multiply(100);
        }
    }
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    CASE(shared_core);
    CASE(late_team);
    CASE(idle_team);
    return MPI_Finalize();
}
