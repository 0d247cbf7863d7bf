/* Everything that the output formats show, worked out once from a profile. */
#ifndef MPIPROF_REPORT_ANALYSIS_ANALYSIS_H
#define MPIPROF_REPORT_ANALYSIS_ANALYSIS_H

#include "common/sources/calls/rows.h"
#include "report/analysis/counters.h"
#include "report/analysis/efficiency.h"
#include "report/analysis/groups.h"
#include "report/analysis/hang.h"
#include "report/analysis/job.h"
#include "report/analysis/line_counts.h"
#include "report/analysis/memory.h"
#include "report/analysis/mpi_calls.h"
#include "report/analysis/mpi_waits.h"
#include "report/analysis/named/regions.h"
#include "report/analysis/openmp.h"
#include "report/analysis/routes.h"
#include "report/analysis/samples/code.h"
#include "report/analysis/samples/samples.h"
#include "report/analysis/selection.h"
#include "report/analysis/time/phases.h"
#include "report/analysis/whole_command.h"

struct compared_time {
    struct group_key key;
    const struct code_function *function; /* in a list of functions */
    wide_int time_ns;
    wide_int mean_ns; /* of as many average ranks or threads as were selected */
};

/* All that either side has. The largest, on either side, come first. */
struct compared_times {
    struct compared_time *items;
    size_t count;
};

/* The times of one rank or thread beside the job's mean. */
struct comparison {
    const struct analysis *whole; /* NULL in the analysis of a whole job */
    struct selection selection;
    struct time_split mean;
    struct compared_times functions; /* self time; empty if the selection has no samples */
    struct compared_times sites;     /* of MPI */
    struct compared_times waits;     /* at OpenMP constructs */
};

/* The part of a run that an analysis is of. All zero unless one was chosen. */
struct chosen_stretch {
    struct span span;           /* of the states */
    struct span places_span;    /* of sites, code and findings, which have coarser bins */
    const struct analysis *run; /* of the whole job and run; NULL if the stretch is all of it */
    const struct analysis *by_place; /* of places_span alone; NULL if the two spans are one */
    bool mixes_threads; /* a sum of threads has some that enter the efficiency, and some not */
};

struct analysis {
    const struct profile *profile; /* the totals; named_regions.tree has the profile itself */
    struct job_summary job;
    struct whole_command command;
    struct call_summaries functions;
    struct call_summaries sites;
    struct loads loads;
    struct waits waits;
    wide_int mpi_wait_ns;            /* an estimate; may be unknown */
    struct groups constructs;        /* the longest first, each with a part for each thread */
    struct groups construct_threads; /* all those parts */
    struct groups holders; /* of mutexes, by the construct that waited; the longest wait first */
    struct sample_analysis samples;
    struct route_index routes;
    struct named_regions named_regions;
    struct comparison comparison;
    struct groups called_functions; /* instrumented ones; the most self time first */
    struct line_counts line_counts;
    struct memory_analysis memory;
    struct counter_analysis counters;
    struct last_stacks last_stacks;
    struct hang_analysis hang;
    struct efficiency efficiency;
    struct timeline timeline;
    struct phases phases;
    struct chosen_stretch stretch;
    const struct findings *findings;     /* NULL unless report/findings has added them */
    const struct traced_run *traced_run; /* NULL unless the command has read the trace */
    struct arena arena;
};

/* For what only the whole job can tell, when the analysis is of one rank or thread. */
static inline const struct analysis *analysis_of_job(const struct analysis *analysis)
{
    return analysis->comparison.whole ? analysis->comparison.whole : analysis;
}

/* The same, and for what only the whole run can tell. */
static inline const struct analysis *analysis_of_run(const struct analysis *analysis)
{
    return analysis->stretch.run ? analysis->stretch.run : analysis_of_job(analysis);
}

/* For the sites and code of a stretch, with the thread time that they are shares of. */
static inline const struct analysis *analysis_by_place(const struct analysis *analysis)
{
    return analysis->stretch.by_place ? analysis->stretch.by_place : analysis;
}

/* The profile must be normalized, pass profile_check() and outlive the analysis. When out of
 * memory, sets errno and returns false, and the analysis need not be released. */
bool analysis_build(struct analysis *analysis, const struct profile *profile);

void analysis_release(struct analysis *analysis);

/* `part` is the analysis of selection_copy()'s profile, and gets the comparison. `whole` must
 * outlive it. False when out of memory. */
bool comparison_make(struct analysis *part, const struct analysis *whole,
                     struct selection selection);

#endif
