/* Four planted flaws, for three threads. flaws.f90 is its twin, and it compiles as C++ too. */
#include "tests/programs/openmp/planted.h"

#include <omp.h>

enum { THREADS = 3 };

static void uneven_loop(void)
{
    long work_ns = 0, done_ns[THREADS], wait_ns = 0;
#pragma omp parallel for num_threads(THREADS) schedule(static) // @uneven_loop
    for (int index = 0; index < THREADS; index++) {
        add_ns(&work_ns, sleep_ms(40 + 100L * index));
        done_ns[index] = now_ns();
    }
    for (int index = 0; index < THREADS; index++)
        wait_ns += now_ns() - done_ns[index];
    print_ns("work", work_ns);
    print_ns("wait", wait_ns);
}

static void serial_part(void)
{
    long inside_ns = 0, serial_ns = 0;
    for (int step = 0; step < 2; step++) {
        long start_ns = now_ns();
#pragma omp parallel num_threads(THREADS) // @short_region
        sleep_ms(40);
        inside_ns += now_ns() - start_ns;
        serial_ns += sleep_ms(200);
    }
    print_ns("inside", inside_ns);
    print_ns("serial", serial_ns);
}

static void serial_start(void)
{
    print_ns("serial", sleep_ms(300));
#pragma omp parallel num_threads(THREADS)
    sleep_ms(40);
}

static void contended_critical(void)
{
    long wait_ns = 0, held_ns = 0;
#pragma omp parallel num_threads(THREADS) // @contended_region
    for (int step = 0; step < 2; step++) {
        long start_ns = now_ns();
#pragma omp critical // @contended_critical
        {
            wait_ns += now_ns() - start_ns;
            held_ns += sleep_ms(40);
        }
    }
    print_ns("wait", wait_ns);
    print_ns("held", held_ns);
}

static void fine_tasks(void)
{
    long run_ns = 0;
#pragma omp parallel num_threads(THREADS)
#pragma omp single
    for (int index = 0; index < 10000; index++) {
#pragma omp task // @fine_task
        {
            long start_ns = now_ns(), end_ns = start_ns;
            while (end_ns < start_ns + 20000)
                end_ns = now_ns();
            add_ns(&run_ns, end_ns - start_ns);
        }
    }
    print_ns("run", run_ns);
}

int main(int argc, char **argv)
{
    CASE(uneven_loop);
    CASE(serial_part);
    CASE(serial_start);
    CASE(contended_critical);
    CASE(fine_tasks);
    return 0;
}
