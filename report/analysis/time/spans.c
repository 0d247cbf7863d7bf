#include "report/analysis/time/spans.h"

#include "report/base/figures.h"

#include <math.h>

size_t timeline_edge_near(const struct timeline *timeline, int64_t ns)
{
    if (ns <= timeline->start_ns)
        return 0;
    if (ns >= timeline->end_ns)
        return timeline->bin_count;
    size_t bin = (size_t)((ns - timeline->start_ns) / timeline->bin_ns);
    return bin + (timeline_edge_ns(timeline, bin + 1) - ns <= ns - timeline_edge_ns(timeline, bin));
}

void timeline_bin_add(struct timeline_bin *sum, const struct timeline_bin *bin)
{
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        figure_add(&sum->state_ns[state], bin->state_ns[state]);
        figure_add(&sum->main_ns[state], bin->main_ns[state]);
    }
    figure_add(&sum->bytes_sent, bin->bytes_sent);
    figure_add(&sum->bytes_received, bin->bytes_received);
    figure_add(&sum->bytes_read, bin->bytes_read);
    figure_add(&sum->bytes_written, bin->bytes_written);
    sum->rss_bytes = figure_max(sum->rss_bytes, bin->rss_bytes);
}

struct timeline_bin span_sum(const struct timeline *timeline, const struct timeline_bin *bins,
                             struct span span)
{
    struct timeline_bin sum = {.rss_bytes = UNKNOWN};
    for (size_t index = 0; index < timeline->bin_count; index++)
        if (span_has(span, timeline_edge_ns(timeline, index)))
            timeline_bin_add(&sum, &bins[index]);
    return sum;
}

int64_t coarse_bin_ns(const struct timeline *timeline)
{
    const struct profile *profile = timeline->profile;
    int64_t widest_ns = timeline->bin_ns;
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
        const struct column *width = column_with_role(profile->schemas[kind], ROLE_BIN_WIDTH);
        int64_t ns = width && profile->sets[kind].count
                         ? *column_number(width, profile_row(profile, kind, 0))
                         : 0;
        while (widest_ns < ns && widest_ns < timeline->end_ns)
            widest_ns *= 2;
    }
    return widest_ns;
}

double most_starved_ns(const struct job_summary *job)
{
    /* Delays add up where each thread waits for all, but those of many threads also overlap. */
    enum { MOST_ADDED_THREADS = 8 };
    double sum_ns = 0, most_ns = 0;
    for (size_t index = 0; index < job->thread_count; index++) {
        const struct thread_summary *thread = &job->by_thread[index];
        const wide_int *state_ns = thread->time.state_ns;
        double ns = (double)state_ns[THREAD_CPU_WAIT] + (double)state_ns[THREAD_UNKNOWN] +
                    (double)states_sum_ns(thread->time.no_core_ns, ALL_STATES);
        sum_ns += ns;
        most_ns = fmax(most_ns, ns / (double)thread->weight);
    }
    return fmin(sum_ns, MOST_ADDED_THREADS * most_ns);
}

struct phrase phrase_moment(const struct timeline *timeline, int64_t ns)
{
    int places = 0;
    for (int64_t unit_ns = NS_PER_S; unit_ns > 1 && unit_ns > timeline->bin_ns / 2; unit_ns /= 10)
        places++;
    return phrase_format("%.*f", ns ? places : 0, (double)ns / NS_PER_S);
}

struct phrase phrase_from_to(const struct timeline *timeline, struct span span)
{
    return phrase_format("from %s s to %s s", phrase_moment(timeline, span.from_ns).text,
                         phrase_moment(timeline, span.to_ns).text);
}
