/* Calls libgomp as code from GCC before 4.9 does. */
#include <stdbool.h>
#include <stdio.h>

void GOMP_parallel_loop_dynamic_start(void (*body)(void *), void *argument, unsigned threads,
                                      long start, long end, long step, long chunk);
bool GOMP_loop_dynamic_next(long *start, long *end);
void GOMP_loop_end_nowait(void);
void GOMP_parallel_end(void);

static void add_indexes(void *sum)
{
    for (long start, end; GOMP_loop_dynamic_next(&start, &end);)
        for (; start < end; start++)
            __atomic_add_fetch((long *)sum, start, __ATOMIC_RELAXED);
    GOMP_loop_end_nowait();
}

int main(void)
{
    long sum = 0;
    GOMP_parallel_loop_dynamic_start(add_indexes, &sum, 2, 0, 100, 1, 7);
    add_indexes(&sum);
    GOMP_parallel_end();
    printf("sum %ld\n", sum);
    return 0;
}
