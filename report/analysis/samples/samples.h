/* All that the samples say: which code ran, on which threads, and who called it. */
#ifndef MPIPROF_REPORT_ANALYSIS_SAMPLES_SAMPLES_H
#define MPIPROF_REPORT_ANALYSIS_SAMPLES_SAMPLES_H

#include "report/analysis/job.h"
#include "report/analysis/samples/call_tree.h"
#include "report/analysis/samples/callers.h"
#include "report/analysis/samples/code.h"
#include "report/analysis/samples/hotspots.h"
#include "report/analysis/samples/sleeps.h"

struct sample_analysis {
    bool measured;                     /* otherwise sampling was off or unavailable */
    const struct sampling_row *method; /* may be NULL */
    bool has_gaps;                     /* some CPU time may have no samples */
    bool whole_stacks;
    bool exact_callers; /* the run had --stacks */
    bool has_events;
    struct sample_figures in_state[SAMPLE_STATE_COUNT];
    wide_int unsampled_ns; /* useful time that no sample stands for */
    wide_int
        profiler_ns; /* an estimate of what it took from the threads; unknown with no samples */

    struct code code;
    struct samples samples;   /* on a CPU */
    struct samples real_time; /* with the time off it; empty unless `measured` */
    struct hotspots functions, lines, lines_by_caller, own_functions, own_lines;
    struct hot_regions regions;
    struct blocked_sites blocked; /* with sampling off too */
    struct caller_index callers;  /* the same */
    struct call_tree tree;        /* empty unless stacks are whole */
};

void samples_analyse(struct sample_analysis *analysis, const struct profile *profile,
                     const struct job_summary *job, struct arena *arena);

#endif
