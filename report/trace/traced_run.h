/* What only a trace can tell: exact waiting times, and the critical path. Nothing here refers to
 * the trace itself, which is closed once it has been read. */
#ifndef MPIPROF_REPORT_TRACE_TRACED_RUN_H
#define MPIPROF_REPORT_TRACE_TRACED_RUN_H

#include "report/analysis/samples/code.h"
#include "report/analysis/selection.h"
#include "report/trace/wait_list.h"

struct traced_rank {
    int64_t rank;
    wide_int wait_ns, kind_ns[MPI_WAIT_KIND_COUNT];
    wide_int caused_ns; /* that others waited for it */
    int64_t path_ns;
};

enum path_activity { PATH_WORK, PATH_UNSAMPLED, PATH_CALL, PATH_OPENMP_WAIT };

/* Keys that a list does not divide by are NULL or unknown. */
struct path_part {
    int64_t activity;
    /* Of work: the user's, or the library's that it called. NULL if the stack was not kept. */
    const struct code_function *function;
    const struct traced_site *site; /* of a call or a wait */
    const struct code_line *line;   /* the user's own */
    int64_t rank;
    int64_t time_ns;
    wide_int all_threads_ns; /* on and off the path */
    struct main_share main_rank;
    const struct path_part *main_line;
};

struct critical_path {
    struct catalogue functions, lines, function_ranks; /* of path_part, the longest first */
    int64_t time_ns;                /* on all ranks and threads, whichever was selected */
    int64_t run_ns;                 /* of which it could be followed for that long */
    int64_t gap_from_ns, gap_to_ns; /* that it leaves out; both 0 if there is none */
    int64_t end_ns, stuck_ns;       /* of the run after that end, when no rank got any further */
    int64_t unjudged_ns; /* in calls whose partners are unknown, where it stays on its thread */
    size_t thread_count; /* that the means are of */
};

/* Which part is wanted. The path is still found through the whole run. */
struct traced_scope {
    struct selection selection;
    int64_t from_ns, to_ns;
};

struct traced_run {
    const char *problem; /* NULL, or a clause; the rest is then empty */
    struct wait_list mpi, openmp;
    /* Of the time in MPI: with a partner that the trace lacks, or cut by a gap or the job's end. */
    wide_int unjudged_ns;
    struct critical_path path;
    struct traced_rank *ranks; /* as in the trace */
    size_t rank_count;
    size_t message_count, collective_count, unpaired_count;
    int64_t most_shift_ns;
    bool has_gaps, was_stopped;
};

#endif
