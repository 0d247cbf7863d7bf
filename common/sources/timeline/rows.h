/* The rows that say when a job's time was spent.
 *
 * All ranks share one axis, of real time in nanoseconds. Zero is the job's start: the moment at
 * which the ranks are let out of MPI's init or, without MPI, the start of the measured time. A rank
 * begins a moment after that, so its end may lie that much past the job's wall time: a stretch that
 * reaches the wall time is meant to reach the end. While the profile is stopped, and before a
 * reset, the axis goes on and the bins are empty.
 *
 * The rows of one table have one width, a power of two. Tables may differ in it. A bin with nothing
 * in it needs no row. A profile has a timeline if it has rows of ROWS_TIMELINE_STATES.
 *
 * Except in ROWS_TIMELINE_THREADS, a thread is 0, or unknown for the sum of the rank's others. */
#ifndef MPIPROF_SOURCES_TIMELINE_ROWS_H
#define MPIPROF_SOURCES_TIMELINE_ROWS_H

#include "common/profile/records.h"
#include "common/profile/schema.h"

#define TIMELINE_SOURCE "timeline"

/* No bin starts this many widths from zero, or more. */
enum { MOST_BINS = 240, MOST_COARSE_BINS = 30 };

/* Where a rank lies on the axis. It has this row even with the timeline off. */
struct timeline_clock_row {
    int64_t rank;
    int64_t start_ns; /* of its run, whatever was stopped or reset since */
    int64_t end_ns;
    int64_t uncertainty_ns; /* against the first rank's clock; unknown if they were not compared */
    /* Its clock_real_ticks() at zero, and how many ticks make span_ns. Unknown once folded. */
    int64_t zero_ticks;
    int64_t span_ticks;
    int64_t span_ns;
};

/* Negative before zero. */
static inline int64_t timeline_ns_at(const struct timeline_clock_row *clock, uint64_t real_ticks)
{
    wide_int ticks = (wide_int)real_ticks - clock->zero_ticks;
    return (int64_t)(ticks * clock->span_ns / (clock->span_ticks > 0 ? clock->span_ticks : 1));
}

/* These two tables have the fine bins, and the same width. */

/* Over the bins, these sum exactly to the thread state rows. */
struct timeline_state_row {
    int64_t rank;
    int64_t thread;
    const char *state;
    int64_t start_ns, width_ns;
    wide_int time_ns;
};

/* The bytes sum exactly to those of the sites of MPI and of file I/O, less those before init. */
struct timeline_bytes_row {
    int64_t rank;
    int64_t start_ns, width_ns;
    wide_int bytes_sent; /* by MPI, but for MPI-IO */
    wide_int bytes_received;
    wide_int bytes_read; /* of files, with MPI-IO */
    wide_int bytes_written;
    int64_t rss_bytes; /* the most that was seen in the bin, on any one rank */
};

/* Of one figure in one bin, over the folded ranks. */
struct timeline_extreme_row {
    const char *figure; /* a state, or a column of struct timeline_bytes_row */
    int64_t thread;     /* unknown for bytes too */
    int64_t start_ns, width_ns;
    int64_t ranks; /* that have any of it. If that is not all that are folded, the least is 0. */
    wide_int sum, min, max; /* nanoseconds or bytes */
};

/* The rest have coarse bins. */

/* Useful work by thread. The row with no thread has those for which there was no room, so the rows
 * of a rank sum exactly to its useful work. */
struct timeline_thread_row {
    int64_t rank;
    int64_t thread;
    int64_t start_ns, width_ns;
    wide_int useful_ns;
};

/* Each of the others keeps the costliest things of each bin, with the keys and figures of the table
 * that it is named after, over all named regions. What did not fit is summed in rows whose `rest`
 * is 1, and which have no other keys than rank and bin. With those, a rank's rows sum exactly to
 * that table's, less MPI's init and finalize and the I/O and constructs before init; those of
 * regions do so to within rounding. A long call is spread over its bins, and counted in one. */

struct timeline_mpi_call_row {
    int64_t rest;
    const char *name;
    const char *module;
    int64_t offset;
    int64_t rank;
    int64_t thread;
    int64_t start_ns, width_ns;
    wide_int time_ns, calls, bytes_sent, bytes_received;
};

struct timeline_mpi_wait_row {
    int64_t rest;
    const char *name;
    const char *module;
    int64_t offset;
    int64_t rank;
    const char *role;
    const char *manner;
    int64_t peer;
    int64_t size;
    int64_t least_bytes;
    int64_t start_ns, width_ns;
    wide_int time_ns, calls, bytes;
};

struct timeline_io_site_row {
    int64_t rest;
    const char *name;
    const char *module;
    int64_t offset;
    int64_t rank;
    int64_t thread;
    int64_t start_ns, width_ns;
    wide_int time_ns, calls, bytes_read, bytes_written;
};

struct timeline_construct_row {
    int64_t rest;
    const char *kind;
    const char *module;
    int64_t offset;
    int64_t rank;
    int64_t thread;
    int64_t start_ns, width_ns;
    wide_int time_ns, count, work_ns, wait_ns;
};

/* The times are exclusive, as in the thread state rows. The last two are parts of the first. */
struct timeline_region_row {
    int64_t rest;
    int64_t region;
    int64_t rank;
    int64_t thread;
    int64_t start_ns, width_ns;
    wide_int time_ns, calls, useful_ns, mpi_ns;
};

/* Stacks with one caller are taken to end in one function if their offsets differ only in these
 * bits. A call leads to one function unless it is through a pointer, and then the page mostly
 * tells. */
enum { FUNCTION_OFFSET_BITS = 12 };

/* Only of useful work. Where room is short, one stack also stands for others that have the same
 * callers and end in the same function, so a line's time is less sure than a function's. Failing
 * that, one of the cheapest stands for others of them, as a sample does. */
struct timeline_sample_row {
    int64_t rest;
    int64_t stack;
    int64_t rank;
    int64_t thread;
    int64_t start_ns, width_ns;
    wide_int time_ns;
};

#endif
