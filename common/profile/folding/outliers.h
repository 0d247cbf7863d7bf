/* Chooses the ranks of a large job that keep their own rows. */
#ifndef MPIPROF_PROFILE_OUTLIERS_H
#define MPIPROF_PROFILE_OUTLIERS_H

#include "common/profile/profile.h"

/* The times are summed over a rank's threads, but for the one outside MPI, which is thread 0's. */
enum outlier_figure {
    BY_RANK_NUMBER,
    BY_WALL,
    BY_PEAK_MEMORY,
    BY_THREADS,
    BY_USEFUL,
    BY_MPI,
    BY_OPENMP_WAIT,
    BY_IDLE,
    BY_IO,
    BY_OFFLOAD,
    BY_BLOCKED,
    BY_CPU_WAIT,
    BY_OUTSIDE_MPI,
    BY_BEFORE_INIT,
    OUTLIER_FIGURE_COUNT
};

enum { OUTLIER_ENDS = 2 * OUTLIER_FIGURE_COUNT, OUTLIERS_PER_END = 4 };

/* The leaders at the low and the high end of each figure. It holds no pointers, so ranks can send
 * it as it is. A zeroed structure covers no ranks. */
struct outliers {
    int64_t ranks;
    int64_t bin_ns; /* the widest of their finest time bins; 0 if they have none */
    struct outlier_end {
        int64_t count;
        struct outlier {
            wide_int score; /* the lowest leads */
            int64_t rank;
        } leaders[OUTLIERS_PER_END];
    } ends[OUTLIER_ENDS];
};

/* With a count of 0, every rank is listed. */
struct listed_ranks {
    int64_t count;
    int64_t ranks[OUTLIER_ENDS * OUTLIERS_PER_END];
    int64_t bin_ns; /* of the whole job */
};

/* Adds the ranks of a normalized profile. */
void outliers_add(struct outliers *outliers, const struct profile *profile)
    CORE_SYMBOL(outliers_add);

/* Associative and commutative. The two must cover different ranks. */
void outliers_merge(struct outliers *into, const struct outliers *other)
    CORE_SYMBOL(outliers_merge);

/* Every rank, if there are at most `detail_ranks`. Otherwise the leader of each end, so that the
 * figures' extremes stay exact, and as many runners-up as `detail_ranks` leaves room for. */
struct listed_ranks outliers_list(const struct outliers *outliers, uint64_t detail_ranks)
    CORE_SYMBOL(outliers_list);

bool rank_is_listed(const struct listed_ranks *listed, int64_t rank) CORE_SYMBOL(rank_is_listed);

#endif
