/* How fast a job gets on. Its steps are not marked, so the calls that it repeats stand for them. */
#ifndef MPIPROF_REPORT_ANALYSIS_TIME_STEPS_H
#define MPIPROF_REPORT_ANALYSIS_TIME_STEPS_H

#include "report/analysis/time/spans.h"

enum step_source { STEPS_OF_REGIONS, STEPS_OF_MPI, STEPS_OF_OPENMP, STEP_SOURCE_COUNT };

/* Fewer calls on a rank show no pace. */
enum { LEAST_STEPS = 8 };

/* A named region, a site of MPI or a construct. */
struct step_site {
    const char *name; /* NULL for a region */
    const char *module;
    int64_t offset; /* or the region's number */

    double calls[MOST_COARSE_BINS]; /* of the mean rank, as are all counts here */
    double time_ns;                 /* in all */
};

struct step_counts {
    struct step_site **sites;
    size_t site_count;
    double rest[MOST_COARSE_BINS]; /* at sites that the bin had no room for */
    double all[MOST_COARSE_BINS];
};

/* On a busy host, only the second goes on evenly as a steady job does. */
enum step_clock { WALL_CLOCK, WORK_CLOCK, STEP_CLOCK_COUNT };

/* By coarse bin, from the job's start. */
struct steps {
    const struct timeline *timeline;
    double ranks;
    int64_t bin_ns;
    size_t bin_count;
    struct step_counts of[STEP_SOURCE_COUNT];
    double clock_ns[STEP_CLOCK_COUNT][MOST_COARSE_BINS];
};

struct steps steps_count(const struct timeline *timeline, const struct job_summary *job,
                         struct arena *arena);

/* Some coarse bins: from `first` up to `end`. */
struct bin_range {
    size_t first, end;
};

double range_sum(const double by_bin[MOST_COARSE_BINS], struct bin_range range);

struct span span_of_range(const struct steps *steps, struct bin_range range);

/* The mean rank's time in a fine bin. */
double step_clock_ns(const struct steps *steps, enum step_clock clock, size_t fine_bin);

/* The same in the fine bins from `first` up to `end`. */
double steps_time_ns(const struct steps *steps, enum step_clock clock, size_t first, size_t end);

/* The pace on either side of a change, in calls for each nanosecond of one clock. */
struct pace_change {
    enum step_clock clock;
    double before, after;
};

/* The fine edge within the range at which that change gives as many calls as were counted. */
size_t steps_locate(const struct steps *steps, const double calls[MOST_COARSE_BINS],
                    struct bin_range range, struct pace_change change);

/* The calls at the sites that the job keeps coming back to. */
struct main_loop {
    double calls[MOST_COARSE_BINS];
    struct bin_range range; /* empty if there are none */
    double step_ns;         /* the mean time between calls at the most frequent of them */
};

struct main_loop steps_main_loop(const struct steps *steps);

#endif
