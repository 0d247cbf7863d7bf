/* The fine bins of a profile, as arrays. Times are on the axis of common/sources/timeline/rows.h.
 */
#ifndef MPIPROF_REPORT_ANALYSIS_TIMELINE_H
#define MPIPROF_REPORT_ANALYSIS_TIMELINE_H

#include "common/sources/timeline/rows.h"
#include "report/analysis/job.h"

/* Of one rank, of all the folded ones, or of the job. */
struct timeline_bin {
    wide_int state_ns[TIME_STATE_COUNT]; /* summed over threads; see the job's measured_states */
    wide_int main_ns[TIME_STATE_COUNT];  /* the part of that which is thread 0's */
    wide_int bytes_sent, bytes_received, bytes_read, bytes_written;
    wide_int rss_bytes; /* the most on any one rank; unknown if it was not read in this bin */
};

struct rank_timeline {
    const struct rank_summary *summary;
    struct timeline_bin *bins;
};

struct timeline {
    const struct profile *profile; /* with the coarse bins too; NULL if there are no bins */
    size_t bin_count;              /* of every array; 0 if the profile has no timeline */
    int64_t bin_ns;
    int64_t start_ns; /* of the first bin: 0, but in the profile of a stretch */
    int64_t end_ns;   /* of the last rank, within the last bin */
    struct timeline_bin *total;
    struct rank_timeline *ranks; /* one for each of the job's, in the same order */
    size_t rank_count;
};

/* The profile is one that still has its bins. */
struct timeline timeline_analyse(const struct profile *profile, const struct job_summary *job,
                                 struct arena *arena);

/* When a bin starts. That of bin_count is the end. */
static inline int64_t timeline_edge_ns(const struct timeline *timeline, size_t bin)
{
    return bin < timeline->bin_count ? timeline->start_ns + (int64_t)bin * timeline->bin_ns
                                     : timeline->end_ns;
}

#endif
