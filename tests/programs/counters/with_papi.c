/* Defines an event for PAPI. With OWN_PAPI it also counts with PAPI, and prints the count. */
#include "tests/programs/counters/pages.h"

#include <mpiprof.h>
#include <papi.h>
#include <sde_lib.h>
#include <stdio.h>

static long long cells, level;

#ifdef OWN_PAPI
static void check(int result)
{
    if (result != PAPI_OK) {
        fprintf(stderr, "%s\n", PAPI_strerror(result));
        exit(1);
    }
}

static void count_own(const char *event)
{
    int set = PAPI_NULL;
    long long count;
    check(PAPI_is_initialized());
    check(PAPI_library_init(PAPI_VER_CURRENT) - PAPI_VER_CURRENT);
    check(PAPI_create_eventset(&set));
    check(PAPI_add_named_event(set, event));
    check(PAPI_start(set));
    touch(3000);
    cells += 3000;
    check(PAPI_stop(set, &count));
    PAPI_shutdown();
    printf("%lld\n", count);
}
#endif

int main(int argc, char **argv)
{
    (void)argc, (void)argv;
    papi_handle_t library = papi_sde_init("solver");
    papi_sde_register_counter(library, "cells", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long,
                              &cells);
    papi_sde_register_counter(library, "level", PAPI_SDE_RO | PAPI_SDE_INSTANT, PAPI_SDE_long_long,
                              &level);
#ifdef OWN_PAPI
    count_own(argv[1]);
#endif
    cells += 5;
    level = 9;
    mpiprof_region_begin("solve");
#pragma omp parallel num_threads(2)
    {
        touch(2000);
#pragma omp master
        cells += 1234;
    }
    level = 4;
    mpiprof_region_end("solve");
    return 0;
}
