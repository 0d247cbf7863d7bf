/* A library for a program to load privately. Its sum is right only if the runtime that starts its
 * region is the one that tells it the thread numbers. */
#include <omp.h>

int sum_of_thread_numbers(void)
{
    int sum = 0;
#pragma omp parallel num_threads(3) // @extension_region
    {
#pragma omp critical // @extension_critical
        sum += omp_get_thread_num();
#pragma omp barrier
    }
    return sum;
}

/* Runs while dlopen holds the loader's lock. */
__attribute__((constructor)) static void warm_up(void)
{
    sum_of_thread_numbers();
}
