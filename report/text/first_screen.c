/* The job in one line, where its threads' time went, the findings and the hottest code. */
#include "common/base/text.h"
#include "common/profile/state/selective.h"
#include "report/base/figures.h"
#include "report/tables/code_cells.h"
#include "report/text/sections.h"
#include "report/text/timeline.h"

#include <string.h>

enum {
    BAR_COLUMNS = 40,
    LINES_FOR_FINDINGS = 9,
    LINES_FOR_BARS_AND_FINDINGS = 14,
    HOT_FUNCTIONS = 3
};

static struct phrase shape_of(const struct job_summary *job, const char *times)
{
    const struct spread *threads = &job->working_threads;
    struct phrase ranks = phrase_count_of(job->row->ranks, "rank");
    if (job->present_ranks < job->row->ranks)
        return phrase_format("%s of %s, %s", phrase_count(job->present_ranks).text, ranks.text,
                             phrase_count_of(threads->sum, "thread").text);
    if (threads->min != threads->max)
        return phrase_format("%s, %s", ranks.text, phrase_count_of(threads->sum, "thread").text);
    return phrase_format("%s %s %s", ranks.text, times,
                         phrase_count_of(threads->max, "thread").text);
}

static const char *command_of(const struct job_summary *job)
{
    return job->command ? job->command : "(unknown command)";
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
    fputs(phrase_keep_start(command_of(job), excess_u64(PAGE_COLUMNS, strlen(facts.text))).text,
          page->stream);
    page_style(page, "0");
    fprintf(page->stream, "%s\n", facts.text);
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

static void write_selection_header(struct page *page, const struct analysis *analysis)
{
    struct phrase subject = phrase_format("  |  %s", subject_of(analysis).text);
    size_t room = excess_u64(PAGE_COLUMNS, strlen(subject.text));
    fprintf(page->stream, "%s%s\n", phrase_keep_start(command_of(&analysis->job), room).text,
            subject.text);
}

void text_header(struct page *page, const struct analysis *analysis)
{
    if (analysis->comparison.whole) {
        write_selection_header(page, analysis);
        text_stretch(page, analysis);
        return;
    }
    write_header(page, &analysis->job);
    if (strcmp(analysis->job.row->end, END_INCOMPLETE) == 0)
        fputs("INCOMPLETE: the job had not finished.\n", page->stream);
    text_window(page, analysis);
}

static void write_total(struct page *page, const struct analysis *analysis)
{
    wide_int total_ns = analysis->job.time.measured_ns;
    fprintf(page->stream, "\nTime summed over all threads: %s", phrase_time(total_ns).text);
    struct phrase share = phrase_share(analysis->samples.profiler_ns, total_ns);
    if (analysis->samples.profiler_ns > 0 && total_ns > 0)
        fprintf(page->stream, " (profiler cost %s%s)", share.text[0] == '<' ? "" : "about ",
                share.text);
    fputc('\n', page->stream);
}

void text_window(struct page *page, const struct analysis *analysis)
{
    const struct job_summary *job = &analysis->job;
    text_stretch(page, analysis);
    if (strcmp(job->row->end, END_DUMP) == 0)
        fputs("This is a dump, of the run so far.\n", page->stream);
    struct phrase wall = phrase_time(job->wall_ns), run = phrase_time(job->run_ns);
    bool is_part = job->present_ranks < job->row->ranks && !analysis->comparison.whole;
    if (is_part || job->ages_differ)
        fputc('\n', page->stream);
    if (is_part)
        page_paragraph(page, "", "PART OF THE JOB: the figures are of only %s of its %s.",
                       phrase_count(job->present_ranks).text,
                       phrase_count_of(job->row->ranks, "rank").text);
    if (job->ages_differ && analysis->efficiency.factors[EFFICIENCY_PARALLEL] >= 0)
        page_paragraph(page, "",
                       "The efficiency and the findings are of the first %s, which every rank "
                       "covers. Other figures have more of some ranks than of others.",
                       phrase_time(job->common_ns).text);
    else if (job->windows_differ)
        page_paragraph(page, "",
                       "Only %s to %s of the run's %s was profiled, by rank, so there is no "
                       "parallel efficiency.",
                       phrase_time(job->least_wall_ns).text, wall.text, run.text);
    else if (job->wall_ns > 0 && job->run_ns > job->wall_ns && strcmp(wall.text, run.text) != 0)
        page_paragraph(page, "",
                       "Only %s of the %s's %s was profiled, and the figures are of that.",
                       wall.text, analysis->stretch.run ? "stretch" : "run", run.text);
}

struct bar {
    const char *label, *colour;
    wide_int ns;
    bool estimated;
};

static void write_bar(struct page *page, const struct bar *bar, const struct time_split *time)
{
    wide_int ns = bar->ns;
    double share = time->measured_ns > 0 ? (double)ns / (double)time->measured_ns : 0;
    int filled = (int)((2 * BAR_COLUMNS * share + 1) / 2);

    fprintf(page->stream, "%-17s", bar->label);
    page_style(page, bar->colour);
    for (int column = 0; column < BAR_COLUMNS; column++)
        if (column < filled)
            fputs(page->block_characters ? "\u2588" : "#", page->stream);
        else
            fputs(page->block_characters ? "\u2591" : ".", page->stream);
    page_style(page, "0");
    fprintf(page->stream, "  %6s  %8s\n", phrase_share(ns, time->measured_ns).text,
            phrase_estimate(phrase_time(ns), bar->estimated).text);
}

static wide_int mpi_waiting_ns(const struct analysis *analysis)
{
    return figure_min(figure_max(analysis->mpi_wait_ns, 0),
                      analysis->job.time.state_ns[THREAD_MPI]);
}

static void write_bars(struct page *page, const struct analysis *analysis)
{
    /* ANSI colours, which the states take in turn. Red is kept for waiting in MPI. */
    static const char *const colours[] = {"32", "34", "33", "35", "96",
                                          "93", "94", "95", "90", "36"};
    const struct time_split *time = &analysis->job.time;
    wide_int wait_ns = mpi_waiting_ns(analysis);
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        struct bar bar = {state_names[state].label, colours[state % COUNT_OF(colours)],
                          time->state_ns[state], false};
        if (state == THREAD_MPI && wait_ns > 0) {
            write_bar(page, &(struct bar){"MPI waiting", "31", wait_ns, true}, time);
            bar = (struct bar){"MPI transfer", bar.colour, bar.ns - wait_ns, true};
        }
        if (state_is_in(state, analysis->job.notable_states) &&
            (bar.ns > 0 || state == THREAD_USEFUL))
            write_bar(page, &bar, time);
    }
}

/* "1.20 s of MPI, 300 ms of OpenMP". Empty if none of them has much. */
static struct phrase no_core_parts(const struct time_split *time)
{
    enum { LEAST_PERCENT = 3 };
    static const struct {
        state_set states;
        const char *name;
    } parts[] = {{STATE_BIT(THREAD_MPI), "MPI"},
                 {OPENMP_STATES, "OpenMP"},
                 {STATE_BIT(THREAD_IO), "I/O"},
                 {STATE_BIT(THREAD_OFFLOAD), "offload"}};
    struct phrase list = {""};
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        wide_int ns = states_sum_ns(time->no_core_ns, parts[part].states);
        if (ns > time->measured_ns / 100 * LEAST_PERCENT)
            text_append(list.text, sizeof list.text, "%s%s of the time in %s",
                        list.text[0] ? ", and " : "", phrase_time(ns).text, parts[part].name);
    }
    return list;
}

void text_no_core(struct page *page, const struct analysis *analysis)
{
    struct phrase parts = no_core_parts(&analysis->job.time);
    if (parts.text[0])
        page_paragraph(page, "", "Waiting for a core also took %s.", parts.text);
}

size_t text_room_for_findings(const struct analysis *analysis)
{
    size_t lines = (size_t)__builtin_popcount(analysis->job.notable_states) +
                   (mpi_waiting_ns(analysis) > 0) +
                   (no_core_parts(&analysis->job.time).text[0] != '\0');
    return excess_u64(min_u64(LINES_FOR_FINDINGS, LINES_FOR_BARS_AND_FINDINGS - lines),
                      text_timeline_lines(analysis));
}

enum { LEAST_HOT_PERCENT = 1, FIGURE_COLUMNS = 20, HOT_NAME_COLUMNS = 44, HOT_WHERE_COLUMNS = 24 };

/* The function's hottest line or, for a library's, the user's line that calls it most. */
static struct phrase hottest_place(const struct hotspot *hot, size_t columns)
{
    const struct code_line *line = hot->main_call.line;
    if (line && line->function != hot->function) {
        bool is_only = hot->main_call.time_ns == hot->figures.self.time_ns;
        const char *lead = is_only ? "  called from " : "  most from ";
        struct phrase caller = phrase_code_line(line);
        size_t room = columns - strlen(lead);
        if (strlen(caller.text) > room)
            caller = phrase_keep_end(phrase_code_caller(line), room);
        return phrase_format("%s%s", lead, caller.text);
    }
    if (!line || (!line->file && !hot->function->name))
        return phrase_text("");
    return phrase_format("  %s %s", line->file ? "most at" : "in",
                         phrase_keep_end(phrase_code_where(line), HOT_WHERE_COLUMNS).text);
}

/* An empty line, a title, and a line for each of the hottest functions that takes 1% of the time.
 * Nothing if none does. */
static void write_hot_functions(struct page *page, const struct analysis *analysis,
                                size_t most_functions)
{
    const struct hotspots *functions = &analysis->samples.own_functions;
    wide_int measured_ns = analysis->job.time.measured_ns;
    size_t shown = 0, width = 0;
    for (; shown < min_u64(most_functions, functions->count_sampled); shown++) {
        const struct hotspot *hot = functions->items[shown];
        if (hot->figures.self.time_ns < figure_max(1, measured_ns / 100 * LEAST_HOT_PERCENT))
            break;
        width = min_u64(max_u64(width, strlen(phrase_entry(hot->function).text)), HOT_NAME_COLUMNS);
    }
    if (shown && analysis->stretch.run)
        fputs("\nHottest functions, from samples of useful work:\n", page->stream);
    else if (shown)
        fprintf(page->stream, "\nHottest functions, from %s of useful work:\n",
                phrase_count_of(analysis->samples.in_state[SAMPLE_USEFUL].samples, "sample").text);
    for (size_t index = 0; index < shown; index++) {
        const struct hotspot *hot = functions->items[index];
        wide_int self_ns = hot->figures.self.time_ns;
        fprintf(page->stream, "  %-*s  %6s  %8s%s\n", (int)width,
                phrase_keep_end(phrase_entry(hot->function), width).text,
                phrase_share(self_ns, measured_ns).text, phrase_time(self_ns).text,
                hottest_place(hot, PAGE_COLUMNS - FIGURE_COLUMNS - width).text);
    }
}

void text_time_and_findings(struct page *page, const struct analysis *analysis)
{
    text_window(page, analysis);
    write_total(page, analysis);
    write_bars(page, analysis);
    text_no_core(page, analysis);
    text_efficiency(page, analysis);
    text_phases(page, analysis);
    fputc('\n', page->stream);
    size_t room = text_room_for_findings(analysis);
    size_t lines = text_first_findings(page, analysis, room);
    /* The hot functions have an empty line and a title above them. */
    write_hot_functions(page, analysis_by_place(analysis),
                        min_u64(excess_u64(room + 1, lines + 2), HOT_FUNCTIONS));
}

void text_first_screen(struct page *page, const struct analysis *analysis)
{
    write_header(page, &analysis->job);
    text_whole_command(page, analysis);
    text_incomplete(page, analysis);
    text_time_and_findings(page, analysis);
    text_first_remarks(page, analysis);
}
