/* Flaws that take both MPI and OpenMP, or lie in where the job runs. */
#include "flaw.h"

#include <mpi.h>
#include <omp.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

static int rank;

/* The flaw is in the launch, which binds both threads to one core. */
static void shared_core(void)
{
    EACH_STEP
    {
#pragma omp parallel
        spin_ms(10);
    }
}

/* The flaw is another process on the program's one CPU. */
static void busy_neighbour(void)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(sched_getcpu(), &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
    pid_t parent = getpid(), neighbour = flawed ? fork() : -1;
    while (neighbour == 0 && getppid() == parent)
        multiply(20000);
    if (neighbour == 0)
        _exit(0);
    EACH_STEP
    {
        usual_work(10);
    }
    if (neighbour > 0)
        kill(neighbour, SIGKILL);
}

static void late_team(void)
{
    EACH_STEP
    {
#pragma omp parallel
        sleep_ms(flawed ? 5 + 10 * rank : 5);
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
    CASE(busy_neighbour);
    CASE(late_team);
    CASE(idle_team);
    return MPI_Finalize();
}
