/* Needs nothing of the runtime but the start of a region, so a linker may drop the runtime. */
#include <stdio.h>

int main(void)
{
    int threads = 0;
#pragma omp parallel num_threads(2) // @region
    __atomic_add_fetch(&threads, 1, __ATOMIC_RELAXED);
    printf("threads %d\n", threads);
    return 0;
}
