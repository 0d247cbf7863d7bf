/* The picture of ranks by time. A lane is one of its rows, and a column is one or more bins. */
#include "report/base/figures.h"
#include "report/html/parts.h"
#include "report/html/scope.h"
#include "report/html/series.h"
#include "report/render/values.h"

#include <math.h>

enum { MOST_LANES = 256, MOST_RANKS_BY_THREAD = 16 };

enum lane_threads { ALL_THREADS, FIRST_THREAD, LATER_THREADS };

struct lane {
    struct phrase label; /* in the margin */
    struct phrase name;  /* in a sentence */
    const struct rank_timeline *ranks;
    size_t count;        /* 0 for ranks that did not report */
    int64_t first, last; /* the numbers of its ranks */
    enum lane_threads threads;
    bool is_summary; /* of all ranks or of the folded ones, so it stands apart */
};

struct picture {
    const struct scope *scope;
    size_t bins_per_column;
    bool is_of_states; /* or else of bytes, which are a whole rank's */
    json_t *lanes;
};

static wide_int ranks_in(const struct lane *lane)
{
    wide_int ranks = 0;
    for (size_t index = 0; index < lane->count; index++)
        figure_add(&ranks, rank_weight(lane->ranks[index].summary->row));
    return ranks;
}

static struct span column_at(const struct picture *picture, size_t first_bin)
{
    const struct scope *scope = picture->scope;
    return span_of_bins(&scope->run->timeline, first_bin,
                        min_u64(first_bin + picture->bins_per_column, scope->end_bin));
}

static struct timeline_bin cell_at(const struct picture *picture, const struct lane *lane,
                                   size_t first_bin)
{
    size_t end_bin = min_u64(first_bin + picture->bins_per_column, picture->scope->end_bin);
    struct timeline_bin sum = {.rss_bytes = UNKNOWN};
    for (size_t index = 0; index < lane->count; index++)
        for (size_t bin = first_bin; bin < end_bin; bin++)
            timeline_bin_add(&sum, &lane->ranks[index].bins[bin]);
    return sum;
}

/* The percent of each column that was measured, and each state's thousandths of that. */
static json_t *states_value(const struct picture *picture, const struct lane *lane)
{
    struct series profiled = series_open(), shares[TIME_STATE_COUNT];
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        shares[state] = series_open();
    for (size_t bin = picture->scope->first_bin; bin < picture->scope->end_bin;
         bin += picture->bins_per_column) {
        struct timeline_bin cell = cell_at(picture, lane, bin);
        wide_int *ns = lane->threads == FIRST_THREAD ? cell.main_ns : cell.state_ns;
        for (int state = 0; lane->threads == LATER_THREADS && state < TIME_STATE_COUNT; state++)
            ns[state] -= cell.main_ns[state];
        double measured_ns = (double)states_sum_ns(ns, ALL_STATES);
        for (int state = 0; state < TIME_STATE_COUNT; state++)
            series_add(&shares[state], figure_of(1000 * (double)ns[state] / fmax(measured_ns, 1)));
        /* Other threads come and go, so the first is the one to tell. */
        double first_ns = (double)states_sum_ns(cell.main_ns, ALL_STATES);
        struct span column = column_at(picture, bin);
        double whole_ns = (double)(column.to_ns - column.from_ns) * fmax((double)ranks_in(lane), 1);
        double part = fmin(first_ns > 0 ? fmin(first_ns, measured_ns) : measured_ns, whole_ns);
        series_add(&profiled, figure_max(figure_of(100 * part / whole_ns), measured_ns > 0));
    }
    json_t *by_state = json_array();
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        by_state = value_append(by_state, series_close(&shares[state]));
    return OBJECT({"profiled", series_close(&profiled)}, {"shares", by_state});
}

/* Those of the mean rank, but the memory of the largest. Unknown where nothing was profiled. */
static json_t *bytes_value(const struct picture *picture, const struct lane *lane)
{
    static const char *const names[] = {"sent", "received", "read", "written", "resident"};
    struct series all[COUNT_OF(names)];
    for (size_t figure = 0; figure < COUNT_OF(names); figure++)
        all[figure] = series_open();
    double ranks = fmax((double)ranks_in(lane), 1);
    for (size_t bin = picture->scope->first_bin; bin < picture->scope->end_bin;
         bin += picture->bins_per_column) {
        struct timeline_bin cell = cell_at(picture, lane, bin);
        wide_int none = states_sum_ns(cell.state_ns, ALL_STATES) > 0 ? 0 : UNKNOWN;
        const wide_int sums[] = {cell.bytes_sent, cell.bytes_received, cell.bytes_read,
                                 cell.bytes_written};
        for (size_t figure = 0; figure < COUNT_OF(sums); figure++)
            series_add(&all[figure],
                       sums[figure] > 0 ? figure_of(ceil((double)sums[figure] / ranks)) : none);
        series_add(&all[COUNT_OF(sums)], cell.rss_bytes);
    }
    struct field fields[COUNT_OF(names)];
    for (size_t figure = 0; figure < COUNT_OF(names); figure++)
        fields[figure] = (struct field){names[figure], series_close(&all[figure])};
    return value_object(fields, COUNT_OF(fields));
}

static void add_lane(struct picture *picture, struct lane lane)
{
    static const char *const threads[] = {
        [ALL_THREADS] = "all", [FIRST_THREAD] = "first", [LATER_THREADS] = "later"};
    if (lane.count > 0) {
        lane.first = lane.ranks->summary->row->rank;
        lane.last = lane.ranks[lane.count - 1].summary->row->rank;
    }
    if (picture->scope->selection.thread == 0)
        lane.threads = FIRST_THREAD;
    json_t *figures = (picture->is_of_states ? states_value : bytes_value)(picture, &lane);
    picture->lanes = value_append(
        picture->lanes,
        OBJECT({"label", value_text(lane.label.text)}, {"name", value_text(lane.name.text)},
               {"ranks", value_number(ranks_in(&lane))}, {"first", value_number(lane.first)},
               {"last", value_number(lane.last)}, {"threads", value_text(threads[lane.threads])},
               {"is_summary", json_boolean(lane.is_summary)}, {NULL, figures}));
}

static struct lane lane_of_ranks(int64_t first, int64_t last)
{
    struct phrase from = phrase_number(first), to = phrase_number(last);
    if (first == last)
        return (struct lane){from, .name = phrase_format("Rank %s", from.text), .first = first,
                             last};
    return (struct lane){phrase_format("%s-%s", from.text, to.text),
                         .name = phrase_format("Ranks %s-%s", from.text, to.text), .first = first,
                         last};
}

static bool is_shown_by_thread(const struct picture *picture, const struct rank_summary *rank)
{
    const struct scope *scope = picture->scope;
    return picture->is_of_states && scope->rank_count <= MOST_RANKS_BY_THREAD &&
           scope->selection.thread == UNKNOWN && rank->working_threads > 1;
}

static void add_listed(struct picture *picture, const struct rank_timeline *ranks, size_t count)
{
    struct lane lane =
        lane_of_ranks(ranks->summary->row->rank, ranks[count - 1].summary->row->rank);
    lane.ranks = ranks;
    lane.count = count;
    if (!is_shown_by_thread(picture, ranks->summary)) {
        add_lane(picture, lane);
        return;
    }
    add_lane(picture, (struct lane){phrase_format("%s.0", lane.label.text),
                                    phrase_format("%s, thread 0", lane.name.text), ranks, count,
                                    .threads = FIRST_THREAD});
    add_lane(picture, (struct lane){phrase_format("%s.other", lane.label.text),
                                    phrase_format("%s, other threads", lane.name.text), ranks,
                                    count, .threads = LATER_THREADS});
}

/* Those from *next on that lie before a rank. */
static void add_missing(struct picture *picture, size_t *next, int64_t before)
{
    const struct job_summary *job = &picture->scope->run->job;
    if (picture->scope->selection.rank != UNKNOWN)
        return;
    for (; *next < job->missing_count && job->missing[*next].first < before; ++*next)
        add_lane(picture, lane_of_ranks(job->missing[*next].first, job->missing[*next].last));
}

static json_t *lanes_value(struct picture picture)
{
    const struct scope *scope = picture.scope;
    const struct rank_timeline *last = &scope->ranks[scope->rank_count - 1];
    size_t listed = scope->rank_count - (last->summary->row->rank == OTHER_RANKS), missing = 0;
    size_t ranks_per_lane = (listed + MOST_LANES - 1) / MOST_LANES;
    picture.lanes = json_array();
    const struct job_summary *job = &scope->run->job;
    struct phrase all =
        phrase_text(job->present_ranks < job->row->ranks ? "All ranks that reported" : "All ranks");
    struct phrase folded =
        phrase_format("The %s", phrase_count_of(job->folded_ranks, "folded rank").text);
    if (scope->rank_count > 1)
        add_lane(&picture,
                 (struct lane){{"all"}, all, scope->ranks, scope->rank_count, .is_summary = true});
    for (size_t first = 0; first < listed; first += ranks_per_lane) {
        add_missing(&picture, &missing, scope->ranks[first].summary->row->rank);
        add_listed(&picture, &scope->ranks[first], min_u64(ranks_per_lane, listed - first));
    }
    add_missing(&picture, &missing, INT64_MAX);
    if (listed < scope->rank_count)
        add_lane(&picture, (struct lane){{"folded"}, folded, last, 1, .is_summary = true});
    return picture.lanes;
}

json_t *html_lanes(const struct scope *scope, size_t room_bytes)
{
    const struct analysis *run = scope->run;
    bool has_bytes = scope->selection.thread == UNKNOWN;
    for (size_t bins = 1;; bins *= 2) {
        json_t *picture = OBJECT(
            {"column_s", value_seconds((wide_int)bins * run->timeline.bin_ns)},
            {"has_files", json_boolean(state_is_in(THREAD_IO, run->job.measured_states))},
            {"state_lanes", lanes_value((struct picture){scope, bins, .is_of_states = true})},
            {"byte_lanes", has_bytes
                               ? lanes_value((struct picture){scope, bins, .is_of_states = false})
                               : json_null()});
        if (!picture || script_json_bytes(picture) <= room_bytes ||
            bins >= scope->end_bin - scope->first_bin)
            return picture;
        json_decref(picture);
    }
}
