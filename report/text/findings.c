/* The findings, of which the first screen has as many as fit, and the efficiency model. */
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
        page_paragraph(page, "", "%s: no wait or overhead takes %d%% of its time.",
                       !analysis->stretch.run ? "This job looks healthy"
                                              : "This stretch is efficient",
                       LEAST_FINDING_PERCENT);
    else
        page_paragraph(page, "", "No flaw was found that takes %d%% of the time by itself.",
                       LEAST_FINDING_PERCENT);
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

struct factor_name {
    enum efficiency_factor factor;
    const char *name;
};

/* "A 50.0% = b 62.5% x c 80.0%". A list ends with no name. Parts above `most` are left out. */
static struct phrase phrase_product(const double *factors, const struct factor_name *names,
                                    double most)
{
    struct phrase line =
        phrase_format("%s %s", names->name, phrase_efficiency(factors[names->factor]).text);
    const char *sign = "=";
    for (names++; names->name; names++) {
        double factor = factors[names->factor];
        if (factor < 0 || factor > most)
            continue;
        text_append(line.text, sizeof line.text, " %s %s %s", sign, names->name,
                    phrase_efficiency(factor).text);
        sign = "x";
    }
    return line;
}

/* Where the line is too long, the factors that lose least give way. */
static void write_product(struct page *page, const struct analysis *analysis,
                          const struct factor_name *names)
{
    const double *factors = analysis->efficiency.factors;
    static const double limits[] = {1, 1 - 1e-12, 0.999};
    struct phrase line = {""};
    for (size_t index = 0; index < COUNT_OF(limits); index++) {
        line = phrase_product(factors, names, limits[index]);
        if (strlen(line.text) <= PAGE_COLUMNS)
            break;
    }
    page_paragraph(page, "", "%s", line.text);
}

void text_efficiency(struct page *page, const struct analysis *analysis)
{
    const double *factors = analysis->efficiency.factors;
    if (factors[EFFICIENCY_PARALLEL] >= 0)
        write_product(page, analysis,
                      (const struct factor_name[]){{EFFICIENCY_PARALLEL, "Parallel efficiency"},
                                                   {EFFICIENCY_MPI_LOAD_BALANCE, "MPI balance"},
                                                   {EFFICIENCY_MPI_COMMUNICATION, "communication"},
                                                   {EFFICIENCY_OPENMP, "OpenMP"},
                                                   {EFFICIENCY_ACTIVITY, "activity"},
                                                   {0}});
}

static void write_parts(struct page *page, const struct analysis *analysis)
{
    static const struct factor_name hosts[] = {{EFFICIENCY_MPI_LOAD_BALANCE, "MPI balance"},
                                               {EFFICIENCY_BETWEEN_HOSTS, "between hosts"},
                                               {EFFICIENCY_WITHIN_HOSTS, "within hosts"},
                                               {0}};
    static const struct factor_name threads[] = {{EFFICIENCY_OPENMP, "OpenMP"},
                                                 {EFFICIENCY_OPENMP_SERIAL, "serial code"},
                                                 {EFFICIENCY_OPENMP_LOAD_BALANCE, "load balance"},
                                                 {EFFICIENCY_OPENMP_SCHEDULING, "scheduling"},
                                                 {0}};
    static const struct factor_name states[] = {{EFFICIENCY_ACTIVITY, "Activity"},
                                                {EFFICIENCY_IO, "file I/O"},
                                                {EFFICIENCY_OFFLOAD, "offload"},
                                                {EFFICIENCY_BLOCKED, "blocked"},
                                                {EFFICIENCY_CPU_WAIT, "no core"},
                                                {EFFICIENCY_UNKNOWN, "unknown"},
                                                {0}};
    const struct job_summary *job = &analysis->job;
    bool of_hosts = job->hosts > 1, of_threads = job->working_threads.max > 1;
    bool of_states = job->notable_states & OPTIONAL_STATES;
    if (analysis->efficiency.factors[EFFICIENCY_PARALLEL] < 0 ||
        (!of_hosts && !of_threads && !of_states))
        return;
    page_heading(page, "Efficiency");
    if (of_hosts)
        write_product(page, analysis, hosts);
    if (of_threads)
        write_product(page, analysis, threads);
    if (of_states)
        write_product(page, analysis, states);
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
    write_parts(page, analysis);
}
