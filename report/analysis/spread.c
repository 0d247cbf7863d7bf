#include "report/analysis/spread.h"

#include "common/profile/job_rows.h"
#include "report/analysis/figures.h"

void spread_add(struct spread *spread, int64_t rank, int64_t value)
{
    if (value == UNKNOWN)
        return;
    bool first = spread->ranks++ == 0;
    if (first || value < spread->min || (value == spread->min && rank < spread->min_rank)) {
        spread->min = value;
        spread->min_rank = rank;
    }
    if (first || value > spread->max || (value == spread->max && rank < spread->max_rank)) {
        spread->max = value;
        spread->max_rank = rank;
    }
    figure_add(&spread->sum, value);
}

int64_t spread_mean(const struct spread *spread)
{
    return spread->ranks ? spread->sum / spread->ranks : UNKNOWN;
}

struct spread spread_of_group(const struct profile *profile, const struct group *group,
                              size_t field_offset)
{
    const struct rank_row *ranks = profile->sets[ROWS_RANKS].rows;
    size_t rank_count = profile->sets[ROWS_RANKS].count, first_absent = 0;
    struct spread spread = {0};
    for (size_t index = 0; index < group->count;) {
        int64_t rank = group->members[index].rank, sum = 0;
        for (; index < group->count && group->members[index].rank == rank; index++)
            figure_add(&sum,
                       *(const int64_t *)((const char *)group->members[index].row + field_offset));
        spread_add(&spread, rank, sum);
        first_absent += first_absent < rank_count && ranks[first_absent].rank == rank;
    }
    /* One absent rank stands for them all, so that a site's cost follows its own rows. */
    if (first_absent < rank_count) {
        spread_add(&spread, ranks[first_absent].rank, 0);
        spread.ranks = (int64_t)rank_count;
    }
    return spread;
}
