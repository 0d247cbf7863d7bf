/* Loops with a chunk of one iteration. The program finds what handing those out costs from the CPU
 * time of the same iterations in one chunk. */
#include "../findings/flaw.h"

#include <omp.h>

/* libomp takes many times as long for a chunk as libgomp. */
#ifdef __clang__
enum { ITERATIONS = 600000 };
#else
enum { ITERATIONS = 3000000 };
#endif

static inline void finish_instructions(void)
{
#if defined(__x86_64__)
    __builtin_ia32_lfence();
#else
    __asm__ volatile("isb");
#endif
}

/* It overlaps neither with its neighbours nor with the runtime. */
static inline void iterate(void)
{
    finish_instructions();
    multiply(30);
    finish_instructions();
}

static void compare(int executions)
{
    long whole_ns = 0, chunked_ns = 0;
#pragma omp parallel num_threads(2) // @region
    {
        long start_ns = cpu_ns();
#pragma omp for schedule(dynamic, ITERATIONS / 2) nowait // @whole
        for (int index = 0; index < ITERATIONS; index++)
            iterate();
        add_ns(&whole_ns, cpu_ns() - start_ns);
#pragma omp barrier
        for (int execution = 0; execution < executions; execution++) {
            start_ns = cpu_ns();
#pragma omp for schedule(monotonic : dynamic, 1) nowait // @chunked
            for (int index = 0; index < ITERATIONS / executions; index++)
                iterate();
            add_ns(&chunked_ns, cpu_ns() - start_ns);
#pragma omp barrier
        }
    }
    print_ns("whole", whole_ns);
    print_ns("scheduling", chunked_ns - whole_ns);
}

static void one_long(void)
{
    compare(1);
}

/* Each is shorter than the time that a sample stands for. */
static void many_short(void)
{
    compare(1000);
}

static void watching_the_clock(void)
{
#pragma omp parallel for schedule(dynamic, 1) num_threads(2) // @watching
    for (int index = 0; index < 20; index++)
        for (double start = omp_get_wtime(); omp_get_wtime() - start < 0.01;)
            ;
}

int main(int argc, char **argv)
{
    CASE(one_long);
    CASE(many_short);
    CASE(watching_the_clock);
    return 0;
}
