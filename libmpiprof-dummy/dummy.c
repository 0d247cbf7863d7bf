/* The user API, doing nothing. */
#include "common/base/api.h"

#define UNUSED __attribute__((unused))

void mpiprof_region_begin(UNUSED const char *name)
{
}
void mpiprof_region_begin_(UNUSED const char *name, UNUSED uint32_t length)
{
}
void mpiprof_region_end(UNUSED const char *name)
{
}
void mpiprof_region_end_(UNUSED const char *name, UNUSED uint32_t length)
{
}

double mpiprof_region_seconds(UNUSED const char *name)
{
    return 0;
}

double mpiprof_region_seconds_(UNUSED const char *name, UNUSED uint32_t length)
{
    return 0;
}

int64_t mpiprof_region_calls(UNUSED const char *name)
{
    return 0;
}

int64_t mpiprof_region_calls_(UNUSED const char *name, UNUSED uint32_t length)
{
    return 0;
}

int64_t mpiprof_region_counter(UNUSED const char *name, UNUSED const char *counter)
{
    return -1;
}

int64_t mpiprof_region_counter_(UNUSED const char *name, UNUSED const char *counter,
                                UNUSED uint32_t length, UNUSED uint32_t counter_length)
{
    return -1;
}

void mpiprof_start(void)
{
}

void mpiprof_stop(void)
{
}

void mpiprof_reset(void)
{
}

void mpiprof_dump(void)
{
}

FORTRAN_NAMES_OF_CONTROLS
