/* The timeline's bins as counters. Each value holds from its time until the next. */
#include "report/export/chrome/parts.h"

struct series {
    struct chrome_stream *stream;
    const struct timeline *timeline;
    const struct timeline_bin *bins;
    size_t first, end; /* the bins that reach into the run's span */
};

/* Past the last bin, there is an empty one that ends the counter. */
static const struct timeline_bin *begin_point(const struct series *series, const char *name,
                                              size_t index)
{
    static const struct timeline_bin empty;
    chrome_begin(series->stream, 'C', "timeline", name,
                 run_clamp_ns(series->stream->run, timeline_edge_ns(series->timeline, index)));
    chrome_begin_object(series->stream, "args");
    return index < series->end ? &series->bins[index] : &empty;
}

static double per_ns(const struct series *series, size_t index, wide_int amount)
{
    struct span span = span_of_bins(series->timeline, index, index + 1);
    return span_is_empty(span) ? 0 : (double)amount / (double)(span.to_ns - span.from_ns);
}

static void write_states(const struct series *series, const struct timeline_bin *sum, bool is_main)
{
    for (size_t index = series->first; index <= series->end; index++) {
        const struct timeline_bin *bin = begin_point(series, "Threads", index);
        for (int state = 0; state < TIME_STATE_COUNT; state++)
            if (sum->state_ns[state] > 0 || state == THREAD_USEFUL)
                chrome_real(series->stream, state_names[state].name,
                            per_ns(series, index, (is_main ? bin->main_ns : bin->state_ns)[state]));
        chrome_end(series->stream, 2);
    }
}

static void write_rate(const struct series *series, const char *key, size_t index, wide_int bytes)
{
    chrome_real(series->stream, key, 1e9 * per_ns(series, index, bytes));
}

static void write_messages(const struct series *series)
{
    for (size_t index = series->first; index <= series->end; index++) {
        const struct timeline_bin *bin = begin_point(series, "MPI bytes/s", index);
        write_rate(series, "sent", index, bin->bytes_sent);
        write_rate(series, "received", index, bin->bytes_received);
        chrome_end(series->stream, 2);
    }
}

static void write_files(const struct series *series)
{
    for (size_t index = series->first; index <= series->end; index++) {
        const struct timeline_bin *bin = begin_point(series, "File bytes/s", index);
        write_rate(series, "read", index, bin->bytes_read);
        write_rate(series, "written", index, bin->bytes_written);
        chrome_end(series->stream, 2);
    }
}

static void write_memory(const struct series *series, bool is_of_several)
{
    for (size_t index = series->first; index < series->end; index++) {
        if (series->bins[index].rss_bytes == UNKNOWN)
            continue;
        const struct timeline_bin *bin = begin_point(series, "Resident bytes", index);
        chrome_real(series->stream, is_of_several ? "largest rank" : "rank",
                    (double)bin->rss_bytes);
        chrome_end(series->stream, 2);
    }
}

void chrome_write_counters(struct chrome_stream *stream, const struct timeline_bin *bins)
{
    const struct exported_run *run = stream->run;
    const struct timeline *timeline = &run->analysis->timeline;
    struct series series = {stream, timeline, bins, 0, timeline->bin_count};
    while (series.first < series.end &&
           timeline_edge_ns(timeline, series.first + 1) <= run->span.from_ns)
        series.first++;
    while (series.end > series.first &&
           timeline_edge_ns(timeline, series.end - 1) >= run->span.to_ns)
        series.end--;
    /* Other threads are kept only as a sum, and bytes are a whole rank's. */
    if (series.first == series.end || !run_has_thread(run, 0))
        return;
    struct timeline_bin sum =
        span_sum(timeline, bins, span_of_bins(timeline, 0, timeline->bin_count));
    write_states(&series, &sum, run->selection.thread == 0);
    if (run->selection.thread != UNKNOWN)
        return;
    if (sum.bytes_sent > 0 || sum.bytes_received > 0)
        write_messages(&series);
    if (state_is_in(THREAD_IO, run->analysis->job.measured_states) &&
        (sum.bytes_read > 0 || sum.bytes_written > 0))
        write_files(&series);
    write_memory(&series, stream->process >= run->analysis->job.row->ranks);
}
