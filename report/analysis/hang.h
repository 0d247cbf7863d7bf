/* Where each rank of an incomplete job was, whom it waited for, and the ranks that wait for each
 * other. */
#ifndef MPIPROF_REPORT_ANALYSIS_HANG_H
#define MPIPROF_REPORT_ANALYSIS_HANG_H

#include "common/profile/rows/job_rows.h"
#include "common/sources/mpi/rows.h"
#include "report/analysis/job.h"
#include "report/analysis/last_stacks.h"
#include "report/analysis/own_code.h"
#include "report/base/arena.h"
#include "report/base/place.h"

/* The ranks of one collective share one of these. */
struct awaited_ranks {
    int64_t *ranks; /* in order */
    size_t count;
    bool has_unnamed; /* there may be others */
    bool any_source;
    bool needs_all; /* the call cannot end until each of them has acted */
    bool is_collective;
    unsigned judged_in_pass; /* these two serve the search for cycles */
    bool may_end;
};

struct rank_position {
    int64_t rank;
    /* Of the thread that has waited longest, else the latest call. NULL if there was none. */
    const struct last_call_row *call;
    struct source_place place;
    struct awaited_ranks *awaited; /* NULL outside MPI */
    bool is_stuck;                 /* it waits only for ranks that are, or for a cycle */
    int64_t before_init_ns;        /* unknown once it has left MPI's init */

    const struct last_stack *stack; /* of the main thread; may be NULL */
    /* Inside MPI: the user's line that led to the call. If that made the call itself, `caller` is
     * the user's line that led there. They are NULL where the stack does not show them. */
    struct own_call own;
    const struct code_line *caller;
    /* Whichever of them says more than the call's place: the first if a library made the call, and
     * the second if other ranks came to the same function by another. Otherwise NULL. */
    const struct code_line *telling_line;
};

/* Each rank waits for the next, and the last for the first. */
struct wait_cycle {
    int64_t *ranks;
    size_t count;
    int64_t elapsed_ns; /* of the shortest wait */
};

struct hang_analysis {
    struct rank_position *ranks; /* one for each of the job's; NULL if it finished */
    size_t count;
    struct wait_cycle *cycles;
    size_t cycle_count;
};

struct hang_analysis hang_analyse(const struct profile *profile, const struct job_summary *job,
                                  const struct last_stacks *stacks, struct arena *arena);

#endif
