/* The job in one line, where its threads' time went, and the largest costs. */
#include "report/text/costs.h"
#include "report/text/sections.h"

#include <string.h>

enum { BAR_COLUMNS = 40 };

static struct phrase shape_of(const struct job_summary *job, const char *times)
{
    struct phrase ranks = phrase_count_of(job->row->ranks, "rank");
    if (job->present_ranks < job->row->ranks)
        return phrase_format("%s of %s, %s", phrase_count(job->present_ranks).text, ranks.text,
                             phrase_count_of(job->threads.sum, "thread").text);
    if (job->threads.min != job->threads.max)
        return phrase_format("%s, %s", ranks.text,
                             phrase_count_of(job->threads.sum, "thread").text);
    return phrase_format("%s %s %s", ranks.text, times,
                         phrase_count_of(job->threads.max, "thread").text);
}

static void write_header(struct page *page, const struct job_summary *job)
{
    const char *dot = page->block_characters ? "  \u00b7  " : "  |  ";
    struct phrase hosts = {""};
    if (job->hosts != UNKNOWN)
        hosts = phrase_format(" on %s", phrase_count_of(job->hosts, "host").text);
    struct phrase facts = phrase_format("%s%s%s%s%s", dot,
                                        shape_of(job, page->block_characters ? "\u00d7" : "x").text,
                                        hosts.text, dot, phrase_time(job->wall_ns).text);
    page_style(page, "1");
    fputs(phrase_keep_start(job->command ? job->command : "(unknown command)",
                            excess_u64(PAGE_COLUMNS, strlen(facts.text)))
              .text,
          page->stream);
    page_style(page, "0");
    fprintf(page->stream, "%s\n", facts.text);
}

static void write_bar(struct page *page, enum time_state state, const struct time_split *time)
{
    static const struct {
        const char *label, *colour;
    } looks[TIME_STATE_COUNT] = {
        [TIME_USEFUL] = {TEXT_REPORT_LANDMARK, "32"},
        [TIME_MPI] = {"MPI", "34"},
        [TIME_OPENMP_WAIT] = {"OpenMP wait", "33"},
        [TIME_OPENMP_OVERHEAD] = {"OpenMP overhead", "35"},
        [TIME_IDLE] = {"Idle", "36"},
    };
    int64_t ns = time->state_ns[state];
    double share = time->measured_ns > 0 ? (double)ns / (double)time->measured_ns : 0;
    int filled = (int)((2 * BAR_COLUMNS * share + 1) / 2);

    fprintf(page->stream, "%-17s", looks[state].label);
    page_style(page, looks[state].colour);
    for (int column = 0; column < BAR_COLUMNS; column++)
        if (column < filled)
            fputs(page->block_characters ? "\u2588" : "#", page->stream);
        else
            fputs(page->block_characters ? "\u2591" : ".", page->stream);
    page_style(page, "0");
    fprintf(page->stream, "  %6s  %8s\n", phrase_share(ns, time->measured_ns).text,
            phrase_time(ns).text);
}

void text_first_screen(struct page *page, const struct analysis *analysis)
{
    const struct time_split *time = &analysis->job.time;
    write_header(page, &analysis->job);
    text_incomplete(page, analysis);
    fprintf(page->stream, "\nTime summed over all threads: %s\n",
            phrase_time(time->measured_ns).text);
    /* A state with no time may be one that nothing could measure, so it gets no bar. */
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        if (state == TIME_USEFUL || time->state_ns[state] > 0)
            write_bar(page, state, time);
    costs_write(page, analysis);
    text_first_remarks(page, analysis);
}
