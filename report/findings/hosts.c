/* A host that is slower than the others, and teams that straddle NUMA nodes. */
#include "report/findings/diagnosis.h"

#define SLOWER 1.15

/* The busiest rank's host, if it has several ranks, and each of them is clearly busier than every
 * rank elsewhere. One such rank alone may simply have more work. */
static const struct load *least_busy_on_slow_host(const struct loads *loads)
{
    const struct load *end = loads->items + loads->count, *busiest = loads->items, *least = NULL;
    for (const struct load *load = loads->items; load < end; load++)
        if (load_busy_ns(load) > load_busy_ns(busiest))
            busiest = load;
    double on_host = 0, elsewhere_ns = 0;
    for (const struct load *load = loads->items; busiest->row->host && load < end; load++) {
        if (load->row->host != busiest->row->host) {
            elsewhere_ns = fmax(elsewhere_ns, load_busy_ns(load));
            continue;
        }
        on_host++;
        if (!least || load_busy_ns(load) < load_busy_ns(least))
            least = load;
    }
    if (!least || on_host < 2 || elsewhere_ns <= 0)
        return NULL;
    return load_busy_ns(least) >= SLOWER * elsewhere_ns ? least : NULL;
}

void charge_slow_host(struct diagnosis *diagnosis)
{
    const struct loads *loads = diagnosis->loads;
    const struct load *slow = least_busy_on_slow_host(loads);
    for (size_t index = 0; slow && index < loads->count; index++) {
        const struct load *load = &loads->items[index];
        if (load->row->host == slow->row->host || load->wait_ns <= 0)
            continue;
        double waited_ns = fmin(load_busy_ns(slow) - load_busy_ns(load), load->wait_ns);
        facts_of(diagnosis, load)->host_share = waited_ns / load->wait_ns;
        diagnosis_charge(diagnosis, (struct charge){SLOW_HOST, NOWHERE, load,
                                                    waited_ns * load->threads * load->ranks, 0,
                                                    .subject = slow});
    }
}

void explain_slow_host(const struct loss *loss, struct finding *finding)
{
    const struct load *slow = loss->largest->subject;
    double others_ns = median_busy_ns(loss->diagnosis, slow->row->host);
    struct phrase host = phrase_keep_start(slow->row->host, 64);
    finding->cause_rank = load_rank(slow);
    finding->gain_ns = figure_of(load_busy_ns(slow) - others_ns);
    SAY_WHERE(finding,
              "Every rank on %s is busy for at least %.1f times as long as the typical rank "
              "elsewhere.",
              host.text, load_busy_ns(slow) / fmax(others_ns, 1));
    SAY_COST(finding, "The other hosts' threads together wait %s.",
             phrase_span(loss->cost_ns).text);
    SAY_TRY(finding, "Leave that host out (srun --exclude=%s).", host.text);
    SAY_NOTE(finding,
             "If its ranks have more work than the others, it is that which needs sharing.");
}

/* A program of one process has no choice but to span the machine. */
void charge_numa_spread(struct diagnosis *diagnosis)
{
    for (size_t index = 0; index < diagnosis->loads->count; index++) {
        const struct load *load = &diagnosis->loads->items[index];
        const char *nodes = load->row->numa_nodes;
        if (diagnosis->analysis->job.row->mpi_library && load->threads > 1 && nodes &&
            strpbrk(nodes, ",-"))
            diagnosis_charge(diagnosis,
                             (struct charge){NUMA_SPREAD, NOWHERE, load, 0, 0, .subject = NULL});
    }
}

void explain_numa_spread(const struct loss *loss, struct finding *finding)
{
    const struct load *load = loss->largest->load;
    struct phrase option = phrase_text("mpiexec -bind-to numa");
    if (strstr(loss->diagnosis->analysis->job.row->mpi_library, "Open MPI"))
        option = phrase_format("mpirun --map-by numa:PE=%s",
                               phrase_number(figure_of(load->threads)).text);
    SAY_WHERE(finding, "The threads of %s, such as rank %s, may run on nodes %s.",
              phrase_count_of((int64_t)loss->count, "rank").text, phrase_rank(load->row->rank).text,
              phrase_keep_start(load->row->numa_nodes, 24).text);
    SAY_COST(finding, "That is not measured.");
    SAY_TRY(finding, "Run at least one rank for each node, with %s.", option.text);
}
