/* Offloads in every way, and prints how long that took by its own clock. */
#include "tests/programs/openmp/planted.h"

#include <mpiprof.h>
#include <omp.h>
#include <signal.h>
#include <unistd.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { ITEMS = 1000 };

static int items[ITEMS], results[ITEMS];

/* The first use of a device loads its code, which no event shows. */
static void warm_up(void)
{
#pragma omp target // @warm_up
    {
    }
}

static void constructs(void)
{
    warm_up();
    long start_ns = now_ns();
    for (int round = 0; round < 3; round++) {
#pragma omp target map(to : items [0:100]) map(from : results [0:10]) // @kernel
        sleep_ms(40);
    }
    print_ns("kernel", now_ns() - start_ns);

#pragma omp target data map(tofrom : items) map(alloc : results) // @data
    {
#pragma omp target update to(items [0:7]) from(results [0:3]) // @update
    }
#pragma omp target enter data map(to : items [0:50])  // @enter
#pragma omp target exit data map(from : items [0:50]) // @exit

    int host = omp_get_initial_device();
    void *memory = omp_target_alloc(sizeof items, 0);                    // @alloc
    omp_target_memcpy(memory, items, 444, 0, 0, 0, host);                // @copy_to
    omp_target_memcpy(items, memory, 44, 0, 0, host, 0);                 // @copy_from
    omp_target_memcpy_async(memory, items, 888, 0, 0, 0, host, 0, NULL); // @copy_async
#pragma omp taskwait
    omp_target_free(memory, 0); // @free
}

/* Four of the host's threads run the kernel. One of them then joins the program's own team. */
static void teams(void)
{
    warm_up();
    long start_ns = now_ns();
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(2) // @teams
    for (int item = 0; item < 4; item++)
        sleep_ms(120);
#pragma omp target teams num_teams(2) thread_limit(2) // @bare_teams
    sleep_ms(30);
    print_ns("teams", now_ns() - start_ns);

    long inside_ns = 0, late_ns = 0;
#pragma omp parallel num_threads(2) // @host_region
    for (int round = 0; round < 1 + omp_get_thread_num(); round++) {
        long round_start_ns = now_ns();
#pragma omp target parallel num_threads(2) // @in_region
        sleep_ms(100);
        add_ns(&inside_ns, now_ns() - round_start_ns);
        add_ns(&late_ns, (omp_get_thread_num() ? 1 : -1) * (now_ns() - round_start_ns));
    }
    print_ns("inside", inside_ns);
    print_ns("late", late_ns);
}

static void deferred(void)
{
    long kernel_ns = 0, start_ns;
#pragma omp target nowait
    {
    }
#pragma omp taskwait

    mpiprof_region_begin("overlap");
#pragma omp target nowait map(from : kernel_ns) // @overlapped
    kernel_ns = sleep_ms(400);
    sleep_ms(150);
    start_ns = now_ns();
#pragma omp taskwait // @later_taskwait
    print_ns("taskwait", now_ns() - start_ns);
    mpiprof_region_end("overlap");
    print_ns("overlapped", kernel_ns);

#pragma omp target enter data nowait map(to : items) depend(out : items)    // @enter_nowait
#pragma omp target exit data nowait map(from : items) depend(inout : items) // @exit_nowait
#pragma omp taskwait

#pragma omp parallel num_threads(2) // @closing
    if (omp_get_thread_num() == 1) {
#pragma omp target nowait map(from : kernel_ns) // @at_closing
        kernel_ns = sleep_ms(250);
    }
    print_ns("at_closing", kernel_ns);
}

/* The wait is for the host's own task, although a short kernel ends within it. */
static void host_task(void)
{
    int has_begun = 0;
    warm_up();
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task shared(has_begun)
        {
            raise_flag(&has_begun);
            sleep_ms(300);
        }
        wait_for(&has_begun);
        long kernel_ns = 0;
#pragma omp target nowait map(from : kernel_ns) // @short_kernel
        kernel_ns = sleep_ms(30);
        long start_ns = now_ns();
#pragma omp taskwait // @mixed_taskwait
        print_ns("mixed", now_ns() - start_ns);
        print_ns("short_kernel", kernel_ns);
    }
}

static long copy_and_sleep(long ms)
{
    long start_ns = now_ns();
#pragma omp target map(to : items) // @selected
    sleep_ms(ms);
    return now_ns() - start_ns;
}

static void selective(void)
{
    copy_and_sleep(60);
    mpiprof_reset();
    long kept_ns = copy_and_sleep(60);
    mpiprof_stop();
    copy_and_sleep(60);
    mpiprof_start();
    print_ns("kept", kept_ns + copy_and_sleep(60));
}

static void killed(void)
{
    warm_up();
#pragma omp target map(to : items) // @killed
    {
        print_ns("killed", sleep_ms(300));
        fflush(stdout);
        /* The time of death is that of the last sign of life, such as a sample. */
        for (long start_ns = now_ns(); now_ns() - start_ns < 20000000;)
            continue;
        kill(getpid(), SIGKILL);
    }
}

#ifdef WITH_MPI
static void ranks(void)
{
    int rank;
    copy_and_sleep(50);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    print_ns("in_run", copy_and_sleep(100 + 100 * rank));
    MPI_Finalize();
}
#endif

int main(int argc, char **argv)
{
    CASE(constructs);
    CASE(teams);
    CASE(deferred);
    CASE(host_task);
    CASE(selective);
    CASE(killed);
#ifdef WITH_MPI
    CASE(ranks);
#endif
    return 0;
}
