/* What the groups of OpenMP's rows mean. A group's name is its construct's kind. */
#ifndef MPIPROF_REPORT_ANALYSIS_OPENMP_H
#define MPIPROF_REPORT_ANALYSIS_OPENMP_H

#include "common/sources/openmp/rows.h"
#include "report/analysis/spread.h"

#include <string.h>

static inline bool construct_is_region(const char *kind)
{
    return strcmp(kind, "parallel") == 0 || strcmp(kind, "teams") == 0;
}

struct construct_times {
    wide_int time_ns, wait_ns;
};

/* Without what lies before the measured time. */
static inline struct construct_times construct_in_run(const struct group *construct)
{
    struct construct_times sum = {0};
    for (size_t index = 0; index < construct->count; index++) {
        const struct construct_row *row = construct->members[index].row;
        if (row->before_init != 1)
            sum = (struct construct_times){numbers_sum(sum.time_ns, row->time_ns),
                                           numbers_sum(sum.wait_ns, row->wait_ns)};
    }
    return sum;
}

/* Where the mutex was held while the group's construct waited for it. */
static inline struct source_place holder_place(const struct group *holder)
{
    const struct holder_row *row = holder->sum;
    return place_of(holder->profile, row->holder_module, row->holder_offset);
}

#endif
