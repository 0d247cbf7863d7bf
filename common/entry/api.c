/* The user API, for C and for Fortran. Both front libraries export it. */
#include "common/base/api.h"

#include "common/base/text.h"
#include "common/core/process.h"
#include "common/sources/openmp/control_tool.h"
#include "common/sources/regions/visits.h"

#include <string.h>

static struct region_name c_name(const char *name)
{
    return (struct region_name){name, name ? strlen(name) : 0};
}

/* Some callers end a Fortran string as C would. */
static struct region_name fortran_name(const char *name, uint32_t length)
{
    return (struct region_name){name, length ? strnlen(name, length) : 0};
}

static int64_t count_in(struct region_name name, struct region_name typed)
{
    char counter[256];
    text_copy_trimmed(counter, sizeof counter, typed.length ? typed.text : "", typed.length);
    return named_region_count(name, counter);
}

void mpiprof_region_begin(const char *name)
{
    named_region_begin(c_name(name));
}

void mpiprof_region_begin_(const char *name, uint32_t length)
{
    named_region_begin(fortran_name(name, length));
}

void mpiprof_region_end(const char *name)
{
    named_region_end(c_name(name));
}

void mpiprof_region_end_(const char *name, uint32_t length)
{
    named_region_end(fortran_name(name, length));
}

double mpiprof_region_seconds(const char *name)
{
    return (double)named_region_ns(c_name(name)) / NS_PER_S;
}

double mpiprof_region_seconds_(const char *name, uint32_t length)
{
    return (double)named_region_ns(fortran_name(name, length)) / NS_PER_S;
}

int64_t mpiprof_region_calls(const char *name)
{
    return named_region_calls(c_name(name));
}

int64_t mpiprof_region_calls_(const char *name, uint32_t length)
{
    return named_region_calls(fortran_name(name, length));
}

int64_t mpiprof_region_counter(const char *name, const char *counter)
{
    return count_in(c_name(name), c_name(counter));
}

int64_t mpiprof_region_counter_(const char *name, const char *counter, uint32_t length,
                                uint32_t counter_length)
{
    return count_in(fortran_name(name, length), fortran_name(counter, counter_length));
}

void mpiprof_start(void)
{
    process_control(CONTROL_START);
}

void mpiprof_stop(void)
{
    process_control(CONTROL_STOP);
}

void mpiprof_reset(void)
{
    process_control(CONTROL_RESET);
}

void mpiprof_dump(void)
{
    process_control(CONTROL_DUMP);
}

FORTRAN_NAMES_OF_CONTROLS

/* libgomp lacks this, and libomp drops a call that comes before its first construct. */
EXPORTED int omp_control_tool(int command, int modifier, void *argument);

int omp_control_tool(int command, int modifier, void *argument)
{
    (void)modifier, (void)argument;
    return openmp_control_tool((uint64_t)command);
}
