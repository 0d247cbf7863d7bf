/* The findings, of which the first screen has as many as fit. */
#include "report/findings/findings.h"
#include "common/base/text.h"
#include "report/base/figures.h"
#include "report/text/sections.h"

enum { LISTED_FINDINGS = 8, REMARK_LINES = 1, WORTH_A_WORD_PERCENT = 10 };

static const char *const labels[PART_COUNT] = {
    [PART_WHERE] = "   Where  ",
    [PART_COST] = "   Cost   ",
    [PART_ADVICE] = "   Try    ",
    [PART_NOTE] = "   Note   ",
};

static size_t lines_of(const struct finding *finding)
{
    size_t lines = page_paragraph_lines("1. ", finding->parts[PART_LEAD]);
    for (int part = PART_WHERE; part < PART_COUNT; part++)
        lines += page_paragraph_lines(labels[part], finding->parts[part]);
    return lines;
}

/* Of those that fit whole, beside the word on unexplained time. */
static size_t count_on_first_screen(const struct findings *findings, size_t room_lines,
                                    size_t *lines)
{
    size_t count = 0;
    *lines = findings->unexplained ? page_paragraph_lines("", findings->unexplained) : 0;
    for (; count < findings->count; *lines += lines_of(&findings->items[count++])) {
        /* The last needs no line to name the next, and the first may take that of a remark. */
        size_t spare_lines = (count + 1 == findings->count) + (count == 0 ? REMARK_LINES : 0);
        if (*lines + lines_of(&findings->items[count]) > room_lines + spare_lines)
            break;
    }
    return count;
}

/* The short form has no cost, unless that is the only part with a place. */
static void write_finding(struct page *page, const struct findings *findings, size_t index,
                          bool is_short)
{
    const struct finding *finding = &findings->items[index];
    page_paragraph(page, phrase_format("%zu. ", index + 1).text, "%s", finding->parts[PART_LEAD]);
    for (int part = PART_WHERE; part < PART_COUNT; part++)
        if (!is_short || part != PART_COST || !finding->parts[PART_WHERE][0])
            page_paragraph(page, labels[part], "%s", finding->parts[part]);
}

static void write_findings(struct page *page, const struct findings *findings, size_t first,
                           size_t end)
{
    for (size_t index = first; index < end; index++)
        write_finding(page, findings, index, false);
}

/* In one line. */
static void write_next_finding(struct page *page, const struct findings *findings, size_t index)
{
    const struct finding *next = &findings->items[index];
    struct phrase gain = {""},
                  start = phrase_format(
                      "The report has %s. Next: ",
                      phrase_count_of((int64_t)(findings->count - index), "more finding").text);
    if (next->gain_ns != UNKNOWN)
        gain = phrase_format(" (%s)", phrase_time(next->gain_ns).text);
    size_t room = PAGE_COLUMNS - strlen(start.text) - strlen(gain.text) - 1;
    page_paragraph(page, "", "%s%s%s.", start.text,
                   phrase_keep_start(next->parts[PART_TITLE], room).text, gain.text);
}

static bool is_worth_a_word(wide_int ns, wide_int whole_ns)
{
    return ns >= LEAST_FINDING_NS && ns >= whole_ns / 100 * WORTH_A_WORD_PERCENT;
}

/* Of the optional states. Useful work if none takes much of the time. */
static enum thread_state costliest_own_state(const struct time_split *time)
{
    enum thread_state costliest = THREAD_IO;
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        if (state_is_in(state, OPTIONAL_STATES) &&
            time->state_ns[state] > time->state_ns[costliest])
            costliest = state;
    return is_worth_a_word(2 * time->state_ns[costliest], time->measured_ns) ? costliest
                                                                             : THREAD_USEFUL;
}

/* No rule may apply to a job that is still far from efficient, and that one is not healthy. */
static void write_no_finding(struct page *page, const struct analysis *analysis,
                             const char *unexplained)
{
    const struct time_split *time = &analysis->job.time;
    const struct call_summary *site = analysis->sites.count_in_run ? analysis->sites.items : NULL;
    static const char *const spent[TIME_STATE_COUNT] = {
        [THREAD_IO] = "in file I/O",
        [THREAD_OFFLOAD] = "waiting for a device",
        [THREAD_BLOCKED] = "asleep",
        [THREAD_CPU_WAIT] = "waiting for a core",
        [THREAD_UNKNOWN] = "off the CPU, for a reason that the kernel hides",
    };
    enum thread_state state = costliest_own_state(time);
    double efficiency = analysis->efficiency.factors[EFFICIENCY_PARALLEL];
    if (state != THREAD_USEFUL && (!site || site->sum.time_ns < time->state_ns[state]))
        page_paragraph(page, "", "No flaw was found, but threads spend %s of their time %s.",
                       phrase_share(time->state_ns[state], time->measured_ns).text, spent[state]);
    else if (whole_command_is_mostly_outside_run(&analysis->command))
        page_paragraph(page, "",
                       "No flaw was found in the run, but that is only %s of the command.",
                       phrase_share(analysis->job.run_ns, analysis->command.total_ns).text);
    else if (unexplained)
        page_paragraph(page, "", "No flaw was found. %s", unexplained);
    else if (!job_has_ended(&analysis->job) && !analysis->stretch.run &&
             !is_worth_a_word(time->measured_ns - time->state_ns[THREAD_USEFUL], time->measured_ns))
        page_paragraph(page, "", "No flaw was found in the part that ran.");
    else if (state == THREAD_USEFUL &&
             !is_worth_a_word(time->measured_ns - time->state_ns[THREAD_USEFUL],
                              time->measured_ns) &&
             (efficiency < 0 || 100 * efficiency >= 100 - WORTH_A_WORD_PERCENT))
        page_paragraph(page, "", "%s: threads do useful work for %s of their time.",
                       !analysis->stretch.run ? "This job looks healthy"
                                              : "This stretch is efficient",
                       phrase_share(time->state_ns[THREAD_USEFUL], time->measured_ns).text);
    else
        page_paragraph(page, "", "No flaw was found that is both large and certain.");
}

void text_verdict(struct page *page, const struct analysis *analysis)
{
    const struct findings *findings = analysis->findings;
    if (findings->withheld)
        page_paragraph(page, "", "%s", findings->withheld);
    else if (findings->count == 0)
        write_no_finding(page, analysis_by_place(analysis), findings->unexplained);
    else if (findings->unexplained)
        page_paragraph(page, "", "%s", findings->unexplained);
}

size_t text_first_findings(struct page *page, const struct analysis *analysis, size_t room_lines)
{
    const struct findings *findings = analysis->findings;
    size_t lines, shown = count_on_first_screen(findings, room_lines, &lines);
    write_findings(page, findings, 0, shown);
    if (shown == 0 && findings->count) {
        write_finding(page, findings, shown++, true);
        lines = room_lines;
    }
    if (shown < findings->count)
        write_next_finding(page, findings, shown);
    text_verdict(page, analysis);
    return lines + (shown == 0 || shown < findings->count || findings->withheld);
}

void text_other_findings(struct page *page, const struct analysis *analysis, size_t room_lines)
{
    const struct findings *findings = analysis->findings;
    size_t lines, shown = count_on_first_screen(findings, room_lines, &lines);
    size_t end =
        page->options.all_rows ? findings->count : min_u64(findings->count, LISTED_FINDINGS);
    if (shown < end)
        page_heading(page, shown ? "More findings" : "Findings in full");
    write_findings(page, findings, shown, end);
    if (end < findings->count) {
        page_paragraph(page, "", "Left out: %s. To see every one:",
                       phrase_count_of((int64_t)(findings->count - end), "smaller finding").text);
        page_command_for_all(page);
    }
}
