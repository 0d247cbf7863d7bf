/* Sums and words for a span of the timeline. */
#ifndef MPIPROF_REPORT_ANALYSIS_TIME_SPANS_H
#define MPIPROF_REPORT_ANALYSIS_TIME_SPANS_H

#include "report/analysis/timeline.h"
#include "report/base/phrases.h"

/* It is empty unless to_ns is the greater. */
struct span {
    int64_t from_ns, to_ns;
};

static inline bool span_is_empty(struct span span)
{
    return span.to_ns <= span.from_ns;
}

/* A bin belongs to the span in which it starts. */
static inline bool span_has(struct span span, int64_t start_ns)
{
    return start_ns >= span.from_ns && start_ns < span.to_ns;
}

static inline struct span span_shared(struct span a, struct span b)
{
    return (struct span){a.from_ns > b.from_ns ? a.from_ns : b.from_ns,
                         a.to_ns < b.to_ns ? a.to_ns : b.to_ns};
}

static inline struct span span_of_bins(const struct timeline *timeline, size_t first, size_t end)
{
    return (struct span){timeline_edge_ns(timeline, first), timeline_edge_ns(timeline, end)};
}

/* The edge that is nearest to a moment, from 0 to bin_count. */
size_t timeline_edge_near(const struct timeline *timeline, int64_t ns);

/* What the threads did themselves, and would have to do with a core each too. */
enum { WORK_STATES = OWN_STATES & ~STATE_BIT(THREAD_CPU_WAIT) & ~STATE_BIT(THREAD_UNKNOWN) };

void timeline_bin_add(struct timeline_bin *sum, const struct timeline_bin *bin);

/* `bins` are the timeline's total, or one rank's. */
struct timeline_bin span_sum(const struct timeline *timeline, const struct timeline_bin *bins,
                             struct span span);

/* The width that the bins of all tables are parts of. */
int64_t coarse_bin_ns(const struct timeline *timeline);

/* The most wall time that threads with no core can have cost the job. */
double most_starved_ns(const struct job_summary *job);

/* Seconds with no unit, to as many places as tell one edge from the next: "12.35". */
struct phrase phrase_moment(const struct timeline *timeline, int64_t ns);

/* "from 1.20 s to 3.45 s" */
struct phrase phrase_from_to(const struct timeline *timeline, struct span span);

#endif
