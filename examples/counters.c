/* Counters in named regions: the first sweep over fresh memory takes a page fault for each page.
 *
 *     cc -O2 -g -fopenmp examples/counters.c -o counters $(pkg-config --cflags --libs mpiprof)
 *     mpiprof run --counters page-faults,cycles,instructions -o counters ./counters
 *     grep -A4 -E '^(Counters|Derived)' counters.txt */
#include <inttypes.h>
#include <mpiprof.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 1 << 22 };

static void sweep(const char *name, double *grid)
{
    mpiprof_region_begin(name);
#pragma omp parallel for
    for (int cell = 0; cell < CELLS; cell++)
        grid[cell] = cell;
    mpiprof_region_end(name);
    printf("%s: %" PRId64 " page faults on the main thread\n", name,
           mpiprof_region_counter(name, "page-faults"));
}

int main(void)
{
    double *grid = malloc(CELLS * sizeof *grid);
    if (!grid)
        abort();
    sweep("first touch", grid);
    sweep("second sweep", grid);
    free(grid);
    return 0;
}
