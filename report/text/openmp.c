/* OpenMP constructs, and the costs that they show. */
#include "report/text/costs.h"
#include "report/text/sections.h"

enum { THREAD_TABLE_ROWS = 32 };

/* Below this many times the mean, a thread's work is not worth a sentence. */
#define UNEVEN_WORK 1.1

static struct phrase thread_name(const struct construct_thread *thread,
                                 const struct analysis *analysis)
{
    struct phrase number = phrase_number(thread->thread);
    if (analysis->job.row->ranks == 1)
        return number;
    return phrase_format("%s of rank %s", number.text, phrase_number(thread->rank).text);
}

/* Empty if the work is even. */
static struct phrase work_facts(const struct construct_summary *construct,
                                const struct analysis *analysis)
{
    const struct construct_thread *most = construct->threads;
    for (size_t index = 1; index < construct->thread_count; index++)
        if (construct->threads[index].figures.work_ns > most->figures.work_ns)
            most = &construct->threads[index];
    double mean_ns = (double)construct->total.work_ns / (double)construct->thread_count;
    if ((double)most->figures.work_ns <= UNEVEN_WORK * mean_ns)
        return phrase_text("");
    return phrase_format(" Thread %s works most there (%s), %.1f times the mean of %s.",
                         thread_name(most, analysis).text, phrase_time(most->figures.work_ns).text,
                         (double)most->figures.work_ns / mean_ns,
                         phrase_count_of((int64_t)construct->thread_count, "thread").text);
}

static struct phrase wait_facts(const struct construct_summary *construct,
                                const struct analysis *analysis)
{
    const struct construct_thread *most = construct->threads, *least = most;
    for (size_t index = 1; index < construct->thread_count; index++) {
        const struct construct_thread *thread = &construct->threads[index];
        if (thread->figures.wait_ns > most->figures.wait_ns)
            most = thread;
        if (thread->figures.wait_ns < least->figures.wait_ns)
            least = thread;
    }
    if (most == least)
        return phrase_text("");
    return phrase_format(" Thread %s waits most (%s) and thread %s least (%s).",
                         thread_name(most, analysis).text, phrase_time(most->figures.wait_ns).text,
                         thread_name(least, analysis).text,
                         phrase_time(least->figures.wait_ns).text);
}

static void tell_construct(struct page *page, const char *lead, const void *subject,
                           const struct analysis *analysis)
{
    const struct construct_summary *construct = subject;
    struct phrase facts = work_facts(construct, analysis);
    if (!facts.text[0])
        facts = wait_facts(construct, analysis);
    page_paragraph(page, lead, "Threads wait %s at the OpenMP %s construct in %s.%s",
                   cost_phrase(construct->total.wait_ns, false, analysis).text,
                   construct->key->name, phrase_place(&construct->key->place).text, facts.text);
}

static void tell_idle(struct page *page, const char *lead, const void *subject,
                      const struct analysis *analysis)
{
    page_paragraph(page, lead, "Threads are idle for %s, outside any parallel region.",
                   cost_phrase(*(const int64_t *)subject, false, analysis).text);
}

static void tell_overhead(struct page *page, const char *lead, const void *subject,
                          const struct analysis *analysis)
{
    page_paragraph(page, lead, "The OpenMP runtime takes %s to manage threads and tasks.",
                   cost_phrase(*(const int64_t *)subject, false, analysis).text);
}

void costs_offer_openmp(struct costs *costs, const struct analysis *analysis)
{
    for (size_t index = 0; index < analysis->constructs.count; index++) {
        const struct construct_summary *construct = &analysis->constructs.items[index];
        costs_offer(costs, (struct cost){construct->total.wait_ns, construct, tell_construct});
    }
    const int64_t *idle_ns = &analysis->job.time.state_ns[TIME_IDLE];
    const int64_t *overhead_ns = &analysis->job.time.state_ns[TIME_OPENMP_OVERHEAD];
    costs_offer(costs, (struct cost){*idle_ns, idle_ns, tell_idle});
    costs_offer(costs, (struct cost){*overhead_ns, overhead_ns, tell_overhead});
}

// clang-format off
#define KEY_COLUMNS {"Kind", GRID_LABEL, false}, {"Where", GRID_LABEL, false}
#define FIGURE_COLUMNS                                                                             \
    {"Count", GRID_FIGURE, false}, {"Time", GRID_FIGURE, false}, {"Work", GRID_FIGURE, false},     \
    {"Wait", GRID_FIGURE, false}
// clang-format on

static struct phrase *key_cells(struct phrase *cell, const struct group_key *key)
{
    *cell++ = phrase_text(key->name);
    *cell++ = phrase_where(&key->place);
    return cell;
}

static struct phrase *figure_cells(struct phrase *cell, const struct construct_figures *figures)
{
    *cell++ = phrase_count(figures->count);
    *cell++ = phrase_time(figures->time_ns);
    *cell++ = phrase_time(figures->work_ns);
    *cell++ = phrase_time(figures->wait_ns);
    return cell;
}

static void fill_construct(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct construct_summary *construct = row;
    cell = figure_cells(key_cells(cell, construct->key), &construct->total);
    *cell++ = phrase_function(&construct->key->place);
    spread_cells(cell, &construct->time, phrase_time, false);
}

static int64_t construct_time_ns(const void *row)
{
    return ((const struct construct_summary *)row)->total.time_ns;
}

static void write_constructs(struct page *page, const struct construct_summaries *constructs)
{
    static const struct grid_column columns[] = {
        KEY_COLUMNS, FIGURE_COLUMNS, {"Function", GRID_NAME, false}, SPREAD_COLUMNS(true)};
    grid_write(page, &(struct grid){"OpenMP constructs", GRID_COLUMNS(columns), .key_columns = 2,
                                    GRID_ROWS(constructs->items, constructs->count),
                                    .row_limit = TABLE_ROWS, .fill = fill_construct,
                                    .amount = construct_time_ns, .spell_amount = phrase_time});
}

struct thread_share {
    const struct group_key *construct;
    const struct construct_thread *thread;
};

static void fill_share(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct thread_share *share = row;
    cell = key_cells(cell, share->construct);
    *cell++ = phrase_number(share->thread->rank);
    *cell++ = phrase_number(share->thread->thread);
    figure_cells(cell, &share->thread->figures);
}

static int64_t share_time_ns(const void *row)
{
    return ((const struct thread_share *)row)->thread->figures.time_ns;
}

static void write_shares(struct page *page, const struct analysis *analysis)
{
    static const struct grid_column columns[] = {
        KEY_COLUMNS, {"Rank", GRID_FIGURE, false}, {"Thread", GRID_FIGURE, false}, FIGURE_COLUMNS};
    struct thread_share *shares =
        arena_array(&page->arena, analysis->profile->sets[ROWS_CONSTRUCTS].count, sizeof *shares);
    size_t count = 0;
    for (size_t index = 0; shares && index < analysis->constructs.count; index++) {
        const struct construct_summary *construct = &analysis->constructs.items[index];
        for (size_t thread = 0; thread < construct->thread_count; thread++)
            shares[count++] = (struct thread_share){construct->key, &construct->threads[thread]};
    }
    grid_write(page, &(struct grid){"OpenMP constructs by thread", GRID_COLUMNS(columns),
                                    .key_columns = 4, GRID_ROWS(shares, count),
                                    .row_limit = THREAD_TABLE_ROWS, .fill = fill_share,
                                    .amount = share_time_ns, .spell_amount = phrase_time});
}

void text_openmp(struct page *page, const struct analysis *analysis)
{
    write_constructs(page, &analysis->constructs);
    write_shares(page, analysis);
}
