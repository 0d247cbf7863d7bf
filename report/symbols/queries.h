/* The offsets to look up in one module, and the answers so far. */
#ifndef MPIPROF_REPORT_SYMBOLS_QUERIES_H
#define MPIPROF_REPORT_SYMBOLS_QUERIES_H

#include "common/profile/profile.h"
#include "common/profile/rows/job_rows.h"

#define ANY_MPI_FUNCTION "MPI_"

struct mpi_site {
    /* "MPI_Send", or ANY_MPI_FUNCTION for a communicator's creation that was not counted. NULL for
     * a place that is no MPI call, or that led to several functions. */
    const char *function;
    bool several;
    bool line_lost; /* set by the search: the compiler gave the call some other line */
};

/* Whether the first `length` bytes of `name` are the function's name in any of its bindings. */
bool names_mpi_function(const char *name, size_t length, const char *function);

/* As the line of a location that has no answer yet: asks for the first line that starts at or after
 * its offset. */
enum { LINE_THAT_FOLLOWS = 0 };

/* What else is known of a location. */
struct query {
    struct mpi_site site;
    bool wants_frames; /* it is in a stack, and has no frame rows yet */
};

struct queries {
    struct location_row *locations; /* sorted by offset */
    struct query *facts;            /* one for each location */
    size_t count;
    struct profile *found; /* keeps the answers' texts, and takes the frame rows */
};

/* One for each location row of `wanted`, to be freed; NULL when out of memory. */
struct query *queries_describe(const struct profile *profile, const struct profile *wanted);

/* The part whose offsets are from `low` up to, but not including, `high`. */
struct queries queries_within(const struct queries *queries, uint64_t low, uint64_t high);

#endif
