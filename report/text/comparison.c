/* The start of a report on one rank or thread: its times beside the job's mean. */
#include "report/text/hot_phrases.h"
#include "report/text/sections.h"

#include <string.h>

static struct phrase difference_of(const struct compared_time *item)
{
    if (item->time_ns == UNKNOWN || item->mean_ns == UNKNOWN)
        return phrase_text(NULL);
    wide_int ns = item->time_ns - item->mean_ns;
    return phrase_format("%s%s", ns > 0 ? "+" : (ns < 0 ? "-" : ""),
                         phrase_time(ns < 0 ? -ns : ns).text);
}

static void fill_time(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct compared_time *item = row;
    *cell++ = item->function ? phrase_code(item->function) : phrase_text(item->key.name);
    *cell++ = item->function ? phrase_code_home(item->function) : phrase_where(&item->key.place);
    *cell++ = phrase_time(item->time_ns);
    *cell++ = phrase_time(item->mean_ns);
    *cell = difference_of(item);
}

static void write_times(struct page *page, const char *title, const char *subject,
                        struct compared_times times)
{
    const struct grid_column columns[] = {
        {subject, GRID_NAME, false},        {"Where", GRID_LABEL, false},
        {"Time", GRID_FIGURE, false},       {"Job mean", GRID_FIGURE, false},
        {"Difference", GRID_FIGURE, false},
    };
    grid_write(page, &(struct grid){phrase_format("%s beside the job's mean", title).text,
                                    GRID_COLUMNS(columns), .key_columns = 1,
                                    GRID_ROWS(times.items, times.count),
                                    .row_limit = SHORT_TABLE_ROWS, .fill = fill_time});
}

static void write_states(struct page *page, const struct analysis *analysis)
{
    static const char *const labels[TIME_STATE_COUNT] = {TEXT_REPORT_LANDMARK, "MPI", "OpenMP wait",
                                                         "OpenMP overhead", "Idle"};
    const struct time_split *own = &analysis->job.time, *mean = &analysis->comparison.mean;
    struct compared_time items[TIME_STATE_COUNT + 1];
    size_t count = 0;
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        if (state == THREAD_USEFUL || mean->state_ns[state] > 0)
            items[count++] = (struct compared_time){{labels[state], .place = UNKNOWN_PLACE},
                                                    .time_ns = own->state_ns[state],
                                                    .mean_ns = mean->state_ns[state]};
    items[count++] = (struct compared_time){
        {"All", .place = UNKNOWN_PLACE}, .time_ns = own->measured_ns, .mean_ns = mean->measured_ns};
    write_times(page, "Thread time", "State", (struct compared_times){items, count});
}

static struct phrase subject_of(const struct analysis *analysis)
{
    struct selection selection = analysis->comparison.selection;
    struct phrase ranks = phrase_format("%s of %s", phrase_number(selection.rank).text,
                                        phrase_count(analysis->job.row->ranks).text);
    if (selection.thread == UNKNOWN)
        return phrase_format("rank %s", ranks.text);
    if (selection.rank != UNKNOWN)
        return phrase_format("thread %s of rank %s", phrase_number(selection.thread).text,
                             ranks.text);
    return phrase_format("thread %s, summed over %s", phrase_number(selection.thread).text,
                         phrase_count_of(analysis->job.threads.sum, "rank").text);
}

void text_comparison(struct page *page, const struct analysis *analysis)
{
    const struct comparison *comparison = &analysis->comparison;
    const char *command = analysis->job.command ? analysis->job.command : "(unknown command)";
    struct phrase subject = phrase_format("  |  %s", subject_of(analysis).text);
    fprintf(page->stream, "%s%s\n",
            phrase_keep_start(command, excess_u64(PAGE_COLUMNS, strlen(subject.text))).text,
            subject.text);
    write_states(page, analysis);
    text_first_remarks(page, comparison->whole);
    write_times(page, "Hot functions", "Function", comparison->functions);
    write_times(page, "MPI call sites", "Call", comparison->sites);
    write_times(page, "OpenMP waits", "Construct", comparison->waits);
}
