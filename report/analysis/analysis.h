/* Everything that the output formats show, worked out once from a profile. */
#ifndef MPIPROF_REPORT_ANALYSIS_ANALYSIS_H
#define MPIPROF_REPORT_ANALYSIS_ANALYSIS_H

#include "report/analysis/calls.h"
#include "report/analysis/comparison.h"
#include "report/analysis/counters.h"
#include "report/analysis/efficiency.h"
#include "report/analysis/hang.h"
#include "report/analysis/job.h"
#include "report/analysis/line_counts.h"
#include "report/analysis/memory.h"
#include "report/analysis/mpi_calls.h"
#include "report/analysis/mpi_traffic.h"
#include "report/analysis/mpi_waits.h"
#include "report/analysis/named/regions.h"
#include "report/analysis/openmp.h"
#include "report/analysis/openmp_holders.h"
#include "report/analysis/openmp_nesting.h"
#include "report/analysis/openmp_overheads.h"
#include "report/analysis/openmp_tasks.h"
#include "report/analysis/samples/samples.h"

struct analysis {
    const struct profile *profile; /* the totals; named_regions.tree has the profile itself */
    struct job_summary job;
    struct call_summaries functions;
    struct call_summaries sites;
    struct mpi_traffic traffic;
    struct loads loads;
    struct waits waits;
    wide_int mpi_wait_ns; /* an estimate; may be unknown */
    struct construct_summaries constructs;
    struct nesting nesting;
    struct overhead_analysis overheads;
    struct task_summaries tasks;
    struct holder_summaries holders;
    struct sample_analysis samples;
    struct named_regions named_regions;
    struct comparison comparison;
    struct exact_calls calls;
    struct line_counts line_counts;
    struct memory_analysis memory;
    struct counter_analysis counters;
    struct hang_analysis hang;
    struct efficiency efficiency;
    const struct findings *findings; /* NULL unless report/findings has added them */
    struct arena arena;
};

/* For what only the whole job can tell, when the analysis is of one rank or thread. */
static inline const struct analysis *analysis_of_job(const struct analysis *analysis)
{
    return analysis->comparison.whole ? analysis->comparison.whole : analysis;
}

/* The profile must be normalized, pass profile_check() and outlive the analysis. When out of
 * memory, sets errno and returns false, and the analysis need not be released. */
bool analysis_build(struct analysis *analysis, const struct profile *profile);

void analysis_release(struct analysis *analysis);

#endif
