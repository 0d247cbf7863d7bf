#include "report/analysis/timeline.h"

#include "report/base/figures.h"

#include <stdlib.h>

static int by_rank(const void *key, const void *item)
{
    return figure_order(*(const int64_t *)key,
                        ((const struct rank_timeline *)item)->summary->row->rank);
}

/* The rank's bin and the job's, which get the same figures. False for a row outside the arrays. */
static bool find_bins(const struct timeline *timeline, int64_t rank, int64_t start_ns,
                      struct timeline_bin *bins[2])
{
    if (!timeline->ranks)
        return false;
    const struct rank_timeline *owner =
        bsearch(&rank, timeline->ranks, timeline->rank_count, sizeof *owner, by_rank);
    if (!owner || start_ns < timeline->start_ns || start_ns >= timeline->end_ns)
        return false;
    size_t index = (size_t)((start_ns - timeline->start_ns) / timeline->bin_ns);
    bins[0] = &owner->bins[index];
    bins[1] = &timeline->total[index];
    return true;
}

static void add_rows(const struct timeline *timeline, const struct profile *profile)
{
    struct timeline_bin *bins[2];
    FOR_EACH_ROW (timeline_state_row, row, profile, ROWS_TIMELINE_STATES) {
        int state = state_named(row->state);
        if (state >= TIME_STATE_COUNT || !find_bins(timeline, row->rank, row->start_ns, bins))
            continue;
        for (size_t each = 0; each < COUNT_OF(bins); each++) {
            figure_add(&bins[each]->state_ns[state], row->time_ns);
            figure_add(&bins[each]->main_ns[state], row->thread == 0 ? row->time_ns : 0);
        }
    }
    FOR_EACH_ROW (timeline_bytes_row, row, profile, ROWS_TIMELINE_BYTES) {
        if (!find_bins(timeline, row->rank, row->start_ns, bins))
            continue;
        for (size_t each = 0; each < COUNT_OF(bins); each++) {
            figure_add(&bins[each]->bytes_sent, row->bytes_sent);
            figure_add(&bins[each]->bytes_received, row->bytes_received);
            figure_add(&bins[each]->bytes_read, row->bytes_read);
            figure_add(&bins[each]->bytes_written, row->bytes_written);
            bins[each]->rss_bytes = figure_max(bins[each]->rss_bytes, row->rss_bytes);
        }
    }
}

static struct timeline axis_of(const struct profile *profile)
{
    int64_t bin_ns = 0, last_ns = 0, start_ns = INT64_MAX, end_ns = 0;
    FOR_EACH_ROW (timeline_state_row, row, profile, ROWS_TIMELINE_STATES) {
        if (row->width_ns <= 0 || row->width_ns > INT64_MAX / (MOST_BINS + 1) ||
            row->start_ns / row->width_ns >= MOST_BINS || (bin_ns && row->width_ns != bin_ns))
            return (struct timeline){0};
        bin_ns = row->width_ns;
        last_ns = (int64_t)figure_max(last_ns, row->start_ns - row->start_ns % bin_ns);
        start_ns = (int64_t)figure_min(start_ns, row->start_ns);
    }
    if (!bin_ns)
        return (struct timeline){0};
    FOR_EACH_ROW (timeline_clock_row, clock, profile, ROWS_TIMELINE_CLOCKS) {
        start_ns = (int64_t)figure_min(start_ns, clock->start_ns);
        end_ns = (int64_t)figure_max(end_ns, clock->end_ns);
    }
    start_ns = (int64_t)figure_max(start_ns, 0) / bin_ns * bin_ns;
    /* The last bins are empty if the profile was stopped by then. */
    end_ns = (int64_t)figure_min(end_ns > last_ns ? end_ns : last_ns + bin_ns,
                                 (wide_int)MOST_BINS * bin_ns);
    return (struct timeline){profile, (size_t)((end_ns - start_ns + bin_ns - 1) / bin_ns), bin_ns,
                             start_ns, .end_ns = end_ns};
}

static struct timeline_bin *empty_bins(size_t count, struct arena *arena)
{
    struct timeline_bin *bins = arena_array(arena, count, sizeof *bins);
    for (size_t index = 0; bins && index < count; index++)
        bins[index].rss_bytes = UNKNOWN;
    return bins;
}

struct timeline timeline_analyse(const struct profile *profile, const struct job_summary *job,
                                 struct arena *arena)
{
    struct timeline timeline = axis_of(profile);
    if (!timeline.bin_count)
        return timeline;
    timeline.total = empty_bins(timeline.bin_count, arena);
    timeline.ranks = arena_array(arena, job->rank_count, sizeof *timeline.ranks);
    for (; timeline.ranks && timeline.rank_count < job->rank_count; timeline.rank_count++)
        timeline.ranks[timeline.rank_count] = (struct rank_timeline){
            &job->ranks[timeline.rank_count], empty_bins(timeline.bin_count, arena)};
    if (arena->out_of_memory)
        return (struct timeline){0};
    add_rows(&timeline, profile);
    return timeline;
}
