/* Teams that wait for work which is neither a plain body nor a plain task. */
#include "tests/programs/openmp/planted.h"

#include <fcntl.h>
#include <omp.h>
#include <unistd.h>

static long write_for_a_while(void)
{
    static char block[1 << 20];
    int file = open("written", O_WRONLY | O_CREAT, 0600);
    long write_ns = 0;
    while (write_ns < 150000000) {
        long start_ns = now_ns();
        if (pwrite(file, block, sizeof block, 0) < 0)
            abort();
        write_ns += now_ns() - start_ns;
    }
    close(file);
    return write_ns;
}

static void writer(void)
{
    long write_ns = 0, other_ns = 0;
#pragma omp parallel num_threads(2) // @writing_region
    if (omp_get_thread_num() == 1) {
        other_ns = sleep_ms(50);
#pragma omp critical // @writing_critical
        write_ns = write_for_a_while();
    }
    print_ns("write", write_ns);
    print_ns("other", other_ns);
}

/* With no device. */
static void on_host(void)
{
    long body_ns = 0;
#pragma omp parallel num_threads(2) // @fallback_region
    if (omp_get_thread_num() == 0) {
#pragma omp target nowait map(from : body_ns) // @fallback
        {
            long start_ns = now_ns();
            while ((body_ns = now_ns() - start_ns) < 200000000)
                continue;
        }
    }
    print_ns("body", body_ns);
}

/* The second iteration has no ordered section, and must still wait for the first. */
static void ordered_turn(void)
{
    int has_begun = 0;
    long left_ns = 0, ended_ns = 0;
#pragma omp parallel num_threads(2)
#pragma omp for ordered schedule(static, 1)
    for (int index = 0; index < 2; index++) {
        if (index == 1) {
            left_ns = now_ns();
            __atomic_store_n(&has_begun, 1, __ATOMIC_RELEASE);
            continue;
        }
#pragma omp ordered
        {
            wait_for(&has_begun);
            sleep_ms(150);
            ended_ns = now_ns();
        }
    }
    print_ns("turn", ended_ns - left_ns);
}

int main(int argc, char **argv)
{
    CASE(writer);
    CASE(on_host);
    CASE(ordered_turn);
    return 0;
}
