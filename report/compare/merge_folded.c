#include "report/compare/merge_folded.h"

#include "common/profile/folding/fold.h"
#include "report/compare/merge_heaps.h"

/* OTHER_RANKS comes last, so that folding leaves its rows as they are. */
static struct listed_ranks listed_in_both(const struct profile *a, const struct profile *b)
{
    struct listed_ranks listed = {0};
    FOR_EACH_ROW (rank_row, rank, a, ROWS_RANKS)
        if (rank->rank != OTHER_RANKS && listed.count + 1 < (int64_t)COUNT_OF(listed.ranks) &&
            profile_find(b, ROWS_RANKS, rank))
            listed.ranks[listed.count++] = rank->rank;
    listed.ranks[listed.count++] = OTHER_RANKS;
    return listed;
}

const char *folded_obstacle_to_sum(const struct profile *sum, const struct profile *other)
{
    const struct job_row *job = sum->sets[ROWS_JOB].rows, *added = other->sets[ROWS_JOB].rows;
    bool are_alike = job->ranks == added->ranks && profile_rank_count(sum) == job->ranks &&
                     profile_rank_count(other) == job->ranks &&
                     listed_in_both(sum, other).count > 1;
    return are_alike ? NULL
                     : "a job that is too large to keep every rank's figures can be added only to "
                       "whole runs with as many ranks. Set MPIPROF_DETAIL_RANKS to keep them all";
}

/* The folded ranks are the same ranks in both, so they count once. */
static void count_folded_once(const struct profile *sum, struct profile *other, enum row_kind kind)
{
    const struct column *folded = column_with_role(schema_of(kind), ROLE_FOLDED);
    for (size_t index = 0; folded && index < other->sets[kind].count; index++) {
        const void *row = profile_row(other, kind, index), *same = profile_find(sum, kind, row);
        int64_t *ranks = column_number(folded, row);
        if (same && *ranks > 0 && *column_number(folded, same) > 0)
            *ranks = (int64_t)excess_u64(*ranks, *column_number(folded, same));
    }
}

void folded_sum(struct profile *sum, struct profile *other)
{
    static const char inexact[] =
        "the merged runs keep figures of their own for only some ranks, so the least and most over "
        "ranks, and the efficiencies, may miss a folded rank";
    struct listed_ranks listed = listed_in_both(sum, other);
    profile_fold_unlisted(sum, &listed, sum);
    profile_fold_unlisted(other, &listed, other);
    heaps_keep_higher(sum, other);
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        count_folded_once(sum, other, kind);
    other->sets[ROWS_FOLDED].count = 0;
    /* The extremes of a sum do not follow from those of its parts. */
    sum->sets[ROWS_EXTREMES].count = other->sets[ROWS_EXTREMES].count = 0;
    profile_add(other, ROWS_SOURCES,
                &(struct source_row){"ranks", "truncated", inexact, profile_rank_count(sum)});
    profile_merge(sum, other);
}
