/* The offsets to look up in one module, and the answers so far. */
#ifndef MPIPROF_REPORT_SYMBOLS_QUERIES_H
#define MPIPROF_REPORT_SYMBOLS_QUERIES_H

#include "common/profile/profile.h"
#include "common/profile/rows/job_rows.h"
#include "report/symbols/mpi_sites.h"

/* As the line of a location that has no answer yet: asks for the first line that starts at or after
 * its offset. */
enum { LINE_THAT_FOLLOWS = 0 };

struct queries {
    struct location_row *locations; /* sorted by offset */
    struct mpi_site *sites;         /* one for each location */
    bool *wants_frames;             /* likewise: it is in a stack, and has no frame rows yet */
    size_t count;
    struct profile *found; /* keeps the answers' texts, and takes the frame rows */
};

/* The part whose offsets are from `low` up to, but not including, `high`. */
struct queries queries_within(const struct queries *queries, uint64_t low, uint64_t high);

#endif
