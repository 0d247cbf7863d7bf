/* The costs that OpenMP's figures show, for the first screen. */
#include "report/text/costs.h"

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

/* Empty for a construct that is no contended mutex. */
static struct phrase holder_facts(const struct construct_summary *construct,
                                  const struct analysis *analysis)
{
    for (size_t index = 0; index < analysis->holders.count; index++) {
        const struct holder_summary *holder = &analysis->holders.items[index];
        if (group_key_order(holder->key, construct->key) == 0)
            return phrase_format(" For %s of that, another thread holds it from %s.",
                                 phrase_estimate(phrase_time(holder->wait_ns), true).text,
                                 phrase_where(&holder->held_at).text);
    }
    return phrase_text("");
}

static void tell_construct(struct page *page, const char *lead, const void *subject,
                           const struct analysis *analysis)
{
    const struct construct_summary *construct = subject;
    struct phrase facts = holder_facts(construct, analysis);
    /* Among folded ranks, no one thread can be named. */
    bool by_thread = construct->threads[construct->thread_count - 1].rank != OTHER_RANKS;
    if (!facts.text[0] && by_thread)
        facts = work_facts(construct, analysis);
    if (!facts.text[0] && by_thread)
        facts = wait_facts(construct, analysis);
    page_paragraph(page, lead, "Threads wait %s at the OpenMP %s construct in %s.%s",
                   cost_phrase(construct->wait_in_run_ns, false, analysis).text,
                   construct->key->name, phrase_place(&construct->key->place).text, facts.text);
}

static void tell_idle(struct page *page, const char *lead, const void *subject,
                      const struct analysis *analysis)
{
    const struct overhead_analysis *overheads = &analysis->overheads;
    struct phrase facts = {""};
    if (overheads->measured)
        facts = phrase_format(" Parallel regions cover %s of the run.",
                              phrase_share(overheads->in_regions_ns, overheads->wall_ns).text);
    page_paragraph(page, lead, "Threads are idle for %s, outside any parallel region.%s",
                   cost_phrase(*(const int64_t *)subject, false, analysis).text, facts.text);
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
        costs_offer(costs, (struct cost){construct->wait_in_run_ns, construct, tell_construct});
    }
    const int64_t *idle_ns = &analysis->job.time.state_ns[TIME_IDLE];
    const int64_t *overhead_ns = &analysis->job.time.state_ns[TIME_OPENMP_OVERHEAD];
    costs_offer(costs, (struct cost){*idle_ns, idle_ns, tell_idle});
    costs_offer(costs, (struct cost){*overhead_ns, overhead_ns, tell_overhead});
}
