#include "report/analysis/samples/useful_limit.h"

#include "common/profile/rows/job_rows.h"
#include "common/sources/samples/rows.h"
#include "report/base/catalogue.h"
#include "report/base/figures.h"

struct useful_time {
    int64_t rank, thread;
    wide_int exact_ns, sampled_ns;
    bool is_measured;
};

static struct useful_time *time_of(struct catalogue *threads, int64_t rank, int64_t thread)
{
    return catalogue_item(threads, &(struct useful_time){rank, .thread = thread});
}

static void sum_threads(struct catalogue *threads, const struct profile *profile)
{
    FOR_EACH_ROW (thread_state_row, row, profile, ROWS_THREAD_STATES) {
        struct useful_time *time = time_of(threads, row->rank, row->thread);
        if (!time)
            return;
        time->is_measured = true;
        if (state_named(row->state) == THREAD_USEFUL)
            figure_add(&time->exact_ns, row->time_ns);
    }
    FOR_EACH_ROW (sample_row, row, profile, ROWS_SAMPLES) {
        struct useful_time *time = time_of(threads, row->rank, row->thread);
        if (time && state_named(row->state) == SAMPLE_USEFUL)
            figure_add(&time->sampled_ns, row->time_ns);
    }
}

const struct profile *profile_with_useful_limit(const struct profile *profile, struct arena *arena)
{
    size_t count = profile->sets[ROWS_SAMPLES].count;
    if (count == 0)
        return profile;
    struct profile *limited = arena_array(arena, 1, sizeof *limited);
    struct sample_row *rows = arena_array(arena, count, sizeof *rows);
    if (!limited || !rows)
        return NULL;
    *limited = *profile;
    limited->sets[ROWS_SAMPLES].rows =
        memcpy(rows, profile->sets[ROWS_SAMPLES].rows, count * sizeof *rows);

    struct catalogue threads = CATALOGUE_OF(struct useful_time, exact_ns, arena);
    sum_threads(&threads, profile);
    for (struct sample_row *row = rows; row < rows + count; row++) {
        struct useful_time *time = time_of(&threads, row->rank, row->thread);
        if (!time || !time->is_measured || time->sampled_ns <= time->exact_ns ||
            state_named(row->state) != SAMPLE_USEFUL)
            continue;
        /* Each row takes its part of what is left, so that rounding cannot exceed the total. */
        double part = (double)row->time_ns / (double)time->sampled_ns;
        wide_int time_ns = figure_min(figure_of(part * (double)time->exact_ns),
                                      figure_min(time->exact_ns, row->time_ns));
        time->sampled_ns -= row->time_ns;
        time->exact_ns -= time_ns;
        row->time_ns = time_ns;
    }
    catalogue_close(&threads, NULL);
    return arena->out_of_memory ? NULL : limited;
}
