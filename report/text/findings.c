/* The findings, of which the first screen has as many as fit, and the efficiency model. */
#include "report/findings/findings.h"
#include "report/base/figures.h"
#include "report/text/sections.h"

enum { FIRST_SCREEN_LINES = 9, LISTED_FINDINGS = 8, WORTH_A_WORD_PERCENT = 10 };

/* An upper bound, which allows for the room that wrapping leaves at the ends of lines. */
static size_t lines_of(const struct finding *finding)
{
    return strlen(finding->text) / (PAGE_COLUMNS - 10) + 1;
}

static size_t count_on_first_screen(const struct findings *findings, size_t *lines)
{
    size_t count = 0;
    for (*lines = 0; count < findings->count; *lines += lines_of(&findings->items[count++]))
        if (count && *lines + lines_of(&findings->items[count]) > FIRST_SCREEN_LINES)
            break;
    return count;
}

static void write_findings(struct page *page, const struct findings *findings, size_t first,
                           size_t end)
{
    for (size_t index = first; index < end; index++)
        page_paragraph(page, phrase_format("%zu. ", index + 1).text, "%s",
                       findings->items[index].text);
}

static bool is_worth_a_word(wide_int ns, wide_int whole_ns)
{
    return ns >= LEAST_FINDING_NS && ns >= whole_ns / 100 * WORTH_A_WORD_PERCENT;
}

/* Ranks that finish early wait in MPI_Finalize, which is outside the measured time. */
static bool write_uneven_finish(struct page *page, const struct analysis *analysis)
{
    const struct loads *loads = &analysis->loads;
    const struct load *last = loads->items;
    double wall_ns = 0;
    for (const struct load *load = loads->items; load < loads->items + loads->count; load++) {
        wall_ns += load->ranks * load->wall_ns;
        last = load->wall_ns > last->wall_ns ? load : last;
    }
    wide_int early_ns = figure_of(last->wall_ns - wall_ns / (double)analysis->job.present_ranks);
    if (analysis->findings->withheld || !is_worth_a_word(early_ns, analysis->job.wall_ns))
        return false;
    page_paragraph(page, "", "Rank %s reaches MPI_Finalize %s after the mean rank does.",
                   phrase_rank(last->row->rank).text, phrase_time(early_ns).text);
    return true;
}

/* No rule may apply to a job that is still far from efficient, and that one is not healthy. */
static void write_no_finding(struct page *page, const struct analysis *analysis)
{
    const struct time_split *time = &analysis->job.time;
    const struct call_summary *site = analysis->sites.count_in_run ? analysis->sites.items : NULL;
    if (!is_worth_a_word(time->measured_ns - time->state_ns[THREAD_USEFUL], time->measured_ns))
        page_paragraph(page, "",
                       "This job looks healthy: no wait or overhead takes %d%% of its time.",
                       LEAST_FINDING_PERCENT);
    else if (site && is_worth_a_word(site->sum.time_ns, time->measured_ns))
        page_paragraph(page, "", "No flaw was found. The costliest MPI call is %s (%s), with %s.",
                       site->key->name, phrase_where(&site->key->place).text,
                       phrase_estimate(phrase_time(site->sum.time_ns), site->estimated).text);
    else
        page_paragraph(page, "", "No flaw was found that takes %d%% of the time by itself.",
                       LEAST_FINDING_PERCENT);
}

size_t text_first_findings(struct page *page, const struct analysis *analysis)
{
    const struct findings *findings = analysis->findings;
    size_t lines, shown = count_on_first_screen(findings, &lines);
    write_findings(page, findings, 0, shown);
    if (shown < findings->count)
        page_paragraph(page, "", "The report has %s.",
                       phrase_count_of((int64_t)(findings->count - shown), "more finding").text);
    bool uneven = write_uneven_finish(page, analysis);
    if (findings->withheld)
        page_paragraph(page, "", "%s", findings->withheld);
    else if (shown == 0 && !uneven)
        write_no_finding(page, analysis);
    return lines + uneven + (shown == 0 || shown < findings->count || findings->withheld);
}

void text_efficiency(struct page *page, const struct analysis *analysis)
{
    const double *factors = analysis->efficiency.factors;
    if (factors[EFFICIENCY_PARALLEL] >= 0)
        fprintf(page->stream,
                "Parallel efficiency %s = MPI load balance %s x communication %s x OpenMP %s\n",
                phrase_efficiency(factors[EFFICIENCY_PARALLEL]).text,
                phrase_efficiency(factors[EFFICIENCY_MPI_LOAD_BALANCE]).text,
                phrase_efficiency(factors[EFFICIENCY_MPI_COMMUNICATION]).text,
                phrase_efficiency(factors[EFFICIENCY_OPENMP]).text);
}

static void write_parts(struct page *page, const struct analysis *analysis)
{
    struct phrase spelt[EFFICIENCY_FACTOR_COUNT];
    for (int factor = 0; factor < EFFICIENCY_FACTOR_COUNT; factor++)
        spelt[factor] = phrase_efficiency(analysis->efficiency.factors[factor]);
    bool of_hosts = analysis->job.hosts > 1, of_threads = analysis->job.threads.max > 1;
    if (analysis->efficiency.factors[EFFICIENCY_PARALLEL] < 0 || (!of_hosts && !of_threads))
        return;
    page_heading(page, "Efficiency");
    if (of_hosts)
        fprintf(page->stream, "MPI load balance %s = between hosts %s x within hosts %s\n",
                spelt[EFFICIENCY_MPI_LOAD_BALANCE].text, spelt[EFFICIENCY_BETWEEN_HOSTS].text,
                spelt[EFFICIENCY_WITHIN_HOSTS].text);
    if (of_threads)
        fprintf(page->stream, "OpenMP %s = serial code %s x load balance %s x scheduling %s\n",
                spelt[EFFICIENCY_OPENMP].text, spelt[EFFICIENCY_OPENMP_SERIAL].text,
                spelt[EFFICIENCY_OPENMP_LOAD_BALANCE].text,
                spelt[EFFICIENCY_OPENMP_SCHEDULING].text);
}

void text_other_findings(struct page *page, const struct analysis *analysis)
{
    const struct findings *findings = analysis->findings;
    size_t lines, shown = count_on_first_screen(findings, &lines);
    size_t end =
        page->options.all_rows ? findings->count : min_u64(findings->count, LISTED_FINDINGS);
    if (shown < end)
        page_heading(page, "More findings");
    write_findings(page, findings, shown, end);
    if (end < findings->count) {
        page_paragraph(page, "", "Left out: %s. To see every one:",
                       phrase_count_of((int64_t)(findings->count - end), "smaller finding").text);
        page_command_for_all(page);
    }
    write_parts(page, analysis);
}
