#include "report/findings/diagnosis.h"

#include <stdlib.h>

void diagnosis_charge(struct diagnosis *diagnosis, struct charge charge)
{
    double share = 1 - facts_of(diagnosis, charge.load)->cpu_sharing_share;
    charge.cost_ns *= share;
    charge.saving_ns *= share;
    if (charge.cost_ns > 0 || charge.kind == NUMA_SPREAD)
        ARENA_APPEND(diagnosis->arena, diagnosis->charges, diagnosis->charge_count, charge);
}

double wait_thread_cost_ns(const struct diagnosis *diagnosis, const struct wait *wait)
{
    const struct rank_facts *facts = facts_of(diagnosis, wait->load);
    double idle_for_mpi_ns = facts->idle_for_mpi_ns * wait->wait_ns / fmax(wait->load->mpi_ns, 1);
    double between_ns = (double)wait->row->between_ns;
    return (wait->wait_ns + idle_for_mpi_ns + between_ns) * (1 - facts->host_share);
}

static int least_busy_first(const void *left, const void *right)
{
    double a = load_busy_ns(left), b = load_busy_ns(right);
    return (a > b) - (a < b);
}

double median_busy_ns(const struct diagnosis *diagnosis, const char *but_host)
{
    const struct loads *loads = diagnosis->loads;
    struct load *sorted = arena_array(diagnosis->arena, loads->count, sizeof *sorted);
    if (!sorted)
        return 0;
    size_t count = 0;
    double ranks = 0;
    for (const struct load *load = loads->items; load < loads->items + loads->count; load++) {
        if (but_host && load->row->host == but_host)
            continue;
        sorted[count++] = *load;
        ranks += load->ranks;
    }
    qsort(sorted, count, sizeof *sorted, least_busy_first);
    double passed = 0;
    for (size_t index = 0; index < count; index++) {
        passed += sorted[index].ranks;
        if (2 * passed >= ranks)
            return load_busy_ns(&sorted[index]);
    }
    return 0;
}

int64_t load_rank(const struct load *load)
{
    return load->row->rank == OTHER_RANKS ? UNKNOWN : load->row->rank;
}

struct phrase phrase_span(double ns)
{
    return phrase_time(figure_of(ns));
}

const char *severity_of_share(double share)
{
    enum { HIGH_PERCENT = 20, MEDIUM_PERCENT = 5 };
    return 100 * share >= HIGH_PERCENT ? "high" : 100 * share >= MEDIUM_PERCENT ? "medium" : "low";
}
