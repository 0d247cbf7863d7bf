/* Prints the nanoseconds of one malloc and free, for a sampled size and for an exact one. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static void measure(const char *name, size_t bytes, int rounds)
{
    double start_s = omp_get_wtime();
    for (int round = 0; round < rounds; round++) {
        void *volatile block = malloc(bytes);
        free(block);
    }
    printf("%s %.1f\n", name, (omp_get_wtime() - start_s) * 1e9 / rounds);
}

int main(void)
{
#pragma omp parallel num_threads(1)
    {
        measure("64-bytes", 64, 10000000);
        measure("64-KiB", 65536, 100000);
    }
    return 0;
}
