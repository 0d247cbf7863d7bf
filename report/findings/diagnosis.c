#include "report/findings/diagnosis.h"

#include <stdlib.h>

/* Millions of short calls make the wrappers' own time look like extra work. */
static void leave_out_profiler(struct diagnosis *diagnosis)
{
    const struct samples *samples = &diagnosis->analysis->samples.samples;
    for (size_t index = 0; index < samples->count; index++) {
        const struct sample_row *row = samples->items[index].row;
        if (samples->items[index].state != SAMPLE_PROFILER)
            continue;
        const struct load *load = loads_find(diagnosis->loads, row->rank);
        struct rank_facts *facts = load ? facts_of(diagnosis, load) : NULL;
        if (facts && facts->busiest && facts->busiest->row->thread == row->thread)
            facts->own_ns[THREAD_USEFUL] -=
                fmin((double)row->time_ns / (double)facts->busiest->weight,
                     facts->own_ns[THREAD_USEFUL]);
    }
}

void diagnosis_find_busiest(struct diagnosis *diagnosis)
{
    for (size_t index = 0; index < diagnosis->loads->count; index++) {
        struct rank_facts *facts = &diagnosis->facts[index];
        double most_ns = 0;
        FOR_EACH_THREAD (thread, &diagnosis->analysis->job.ranks[index]) {
            const wide_int *ns = thread->time.state_ns;
            if (!thread->counts || thread_mean_ns(thread, ns, OWN_STATES) <= most_ns)
                continue;
            most_ns = thread_mean_ns(thread, ns, OWN_STATES);
            facts->busiest = thread;
            for (int state = 0; state < TIME_STATE_COUNT; state++)
                facts->own_ns[state] = thread_mean_ns(thread, ns, STATE_BIT(state) & OWN_STATES);
        }
    }
    leave_out_profiler(diagnosis);
}

void diagnosis_charge_whole(struct diagnosis *diagnosis, struct charge charge)
{
    if (charge.cost_ns > 0 || charge.kind == NUMA_SPREAD)
        ARENA_APPEND_UNSHARED(diagnosis->arena, diagnosis->charges, diagnosis->charge_count,
                              charge);
}

void diagnosis_charge(struct diagnosis *diagnosis, struct charge charge)
{
    const struct rank_facts *facts = facts_of(diagnosis, charge.load);
    /* Where a step may cost a time slice, nothing shows what it would cost with a core. */
    if (facts->is_starved && (charge.kind == SMALL_REGIONS || charge.kind == FINE_TASKS ||
                              charge.kind == TINY_MESSAGES || charge.kind == LARGE_TRANSFERS))
        return;
    charge.cost_ns *= 1 - facts->cpu_sharing_share;
    charge.saving_ns *= 1 - facts->cpu_sharing_share;
    diagnosis_charge_whole(diagnosis, charge);
}

struct charge own_time_charge(const struct diagnosis *diagnosis, enum finding_kind kind,
                              const struct load *load, lost_time *lost_ns)
{
    double cost_ns = 0, before_ns = 0, after_ns = 0;
    FOR_EACH_THREAD (thread, rank_of(diagnosis, load)) {
        if (!thread->counts)
            continue;
        double ns = lost_ns(diagnosis, thread);
        double own_ns = thread_mean_ns(thread, thread->time.state_ns, OWN_STATES);
        cost_ns += ns * (double)thread->weight;
        before_ns = fmax(before_ns, own_ns);
        after_ns = fmax(after_ns, own_ns - ns);
    }
    return (struct charge){kind, NOWHERE, load, cost_ns, before_ns - after_ns, .subject = NULL};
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

const struct route *diagnosis_keep_route(const struct diagnosis *diagnosis, struct route route)
{
    struct route *kept = arena_array(diagnosis->arena, 1, sizeof *kept);
    if (kept)
        *kept = route;
    return kept;
}

void cause_is_at(struct finding *finding, const struct route *route)
{
    finding->cause_place = route_place(route);
    finding->cause_entry = route_entry_name(route);
    finding->cause_caller = route->caller ? code_line_place(route->caller) : UNKNOWN_PLACE;
}

void cause_is_in(struct finding *finding, const struct code_line *line,
                 const struct code_function *entry)
{
    cause_is_at(finding, &(struct route){code_line_place(line), .entry = entry});
}

void place_at_cause(struct finding *finding)
{
    finding->place = finding->cause_place;
    finding->entry = finding->cause_entry;
    finding->caller = finding->cause_caller;
}

const char *severity_of_share(double share)
{
    enum { HIGH_PERCENT = 20, MEDIUM_PERCENT = 5 };
    return 100 * share >= HIGH_PERCENT ? "high" : 100 * share >= MEDIUM_PERCENT ? "medium" : "low";
}

const char *severity_of(const struct diagnosis *diagnosis, double cost_ns)
{
    return severity_of_share(cost_ns / fmax((double)diagnosis->analysis->job.time.measured_ns, 1));
}
