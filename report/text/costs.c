#include "report/text/costs.h"

enum { LEAST_COST_PERCENT = 1 };

void costs_offer(struct costs *costs, struct cost cost)
{
    size_t position = costs->count;
    for (; position > 0 && costs->items[position - 1].time_ns < cost.time_ns; position--)
        if (position < LISTED_COSTS)
            costs->items[position] = costs->items[position - 1];
    if (position < LISTED_COSTS)
        costs->items[position] = cost;
    costs->count = min_u64(costs->count + 1, LISTED_COSTS);
}

struct phrase cost_phrase(int64_t time_ns, bool estimated, const struct analysis *analysis)
{
    return phrase_format("%s%s (%s)", estimated ? "an estimated " : "", phrase_time(time_ns).text,
                         phrase_share(time_ns, analysis->job.time.measured_ns).text);
}

static bool is_worth_telling(const struct cost *cost, const struct analysis *analysis)
{
    return cost->time_ns > 0 &&
           cost->time_ns >= analysis->job.time.measured_ns / 100 * LEAST_COST_PERCENT;
}

void costs_write(struct page *page, const struct analysis *analysis)
{
    struct costs costs = {0};
    costs_offer_mpi(&costs, analysis);
    costs_offer_openmp(&costs, analysis);

    fputc('\n', page->stream);
    size_t told = 0;
    for (; told < costs.count && is_worth_telling(&costs.items[told], analysis); told++)
        costs.items[told].tell(page, phrase_format("%zu. ", told + 1).text,
                               costs.items[told].subject, analysis);
    if (told == 0)
        page_paragraph(page, "",
                       "No MPI call site or OpenMP wait that was measured takes %d%% of "
                       "the thread time.",
                       LEAST_COST_PERCENT);
}
