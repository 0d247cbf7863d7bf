/* Another Kokkos tool, which has only some of the hooks, and prints what it is told. */
#include <stdint.h>
#include <stdio.h>

void kokkosp_begin_parallel_reduce(const char *name, uint32_t device, uint64_t *kernel)
{
    (void)device;
    *kernel = 77;
    printf("other begin %s\n", name);
}

void kokkosp_end_parallel_reduce(uint64_t kernel)
{
    printf("other end %d\n", (int)kernel);
}

void kokkosp_finalize_library(void)
{
    puts("other finalize");
}
