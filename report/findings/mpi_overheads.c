/* Time in MPI that is not waiting: tiny and large messages, polling, and the threads idle
 * meanwhile. */
#include "report/findings/late_ranks.h"
#include "report/findings/line_work.h"
#include "report/findings/mpi_sites.h"
#include "report/findings/own_waits.h"

enum { TINY_MESSAGE_BYTES = 1024 };

/* A tiny message that takes longer was held up by something else, such as a rank with no CPU. */
#define LATENCY_NS 100e3

enum { LARGE_MESSAGE_BYTES = 64 * 1024, LEAST_TRANSFER_PERCENT = 10 };

/* Large messages that take longer were held up too. */
#define MOST_NS_FOR_BYTE 10.0

static bool completes_requests(const struct call_summary *site)
{
    return text_starts_with(site->key->name, "MPI_Wait");
}

static bool has_tiny_messages(const struct call_summary *site)
{
    return !site_is_io(site) && site_has_tiny(site, TINY_MESSAGE_BYTES) &&
           site_transfer_ns(site) < LATENCY_NS * (double)site->messages;
}

/* Fewer calls also end the work that their own line does for each, as a script's slicing. A
 * library's line does the work itself. */
static void charge_work_for_calls(struct diagnosis *diagnosis, const struct call_summary *site)
{
    const struct route *route = site_route(diagnosis, site);
    if (!route || route->entry)
        return;
    struct line_work work = line_work_at(diagnosis, &site->key->place, NULL, NULL);
    if (work.all_ns <= site_transfer_ns(site))
        charge_line_work(
            diagnosis, &work,
            (struct charge){TINY_MESSAGES, *site->key, .subject = site, .route = route},
            load_callers);
}

/* A message costs time where it is sent, received and waited for, so they are all one finding. */
static void charge_tiny_messages(struct diagnosis *diagnosis, const struct call_summaries *sites)
{
    const struct call_summary *end = sites->items + sites->count_in_run, *worst = NULL;
    double tiny = 0, others = 0;
    for (const struct call_summary *site = sites->items; site < end; site++) {
        bool is_tiny = has_tiny_messages(site);
        /* By volume, so that a few large messages outweigh many tiny ones. */
        *(is_tiny ? &tiny : &others) +=
            (double)site->messages * TINY_MESSAGE_BYTES + site_bytes(site);
        bool sends = site->sum.bytes_sent > 0, worst_sends = worst && worst->sum.bytes_sent > 0;
        if (is_tiny && (!worst || sends > worst_sends ||
                        (sends == worst_sends && site_transfer_ns(site) > site_transfer_ns(worst))))
            worst = site;
    }
    for (const struct call_summary *site = sites->items; worst && site < end; site++) {
        if (completes_requests(site) ? tiny <= 10 * others : !has_tiny_messages(site))
            continue;
        struct waits waits = waits_at(&diagnosis->analysis->waits, site->key);
        double messages =
            completes_requests(site) ? (double)worst->messages : (double)site->messages;
        /* Short waits that no rank's work explains are the messages' own latency. A collective's
         * transfer has that, so waits that dwarf it come from steps of uneven length. */
        double most_ns = LATENCY_NS * messages;
        if (waits.count && waits.items->is_collective)
            most_ns = fmin(most_ns, fmax(most_ns / 10, 4 * site_transfer_ns(site)));
        bool with_waits = (double)site->sum.time_ns < most_ns && waits.count &&
                          !late_ranks_work_more(diagnosis, &waits);
        if (with_waits)
            diagnosis->is_charged[waits.items - diagnosis->analysis->waits.items] = true;
        charge_site(diagnosis, TINY_MESSAGES, site, worst, with_waits);
        if (site == worst && !facts_of(diagnosis, diagnosis->loads->items)->is_starved)
            charge_work_for_calls(diagnosis, site);
    }
}

static bool has_large_messages(const struct call_summary *site)
{
    return !site_is_io(site) && site->messages > 0 && site_mean_size(site) >= LARGE_MESSAGE_BYTES;
}

static double idle_for_mpi_ns(const struct diagnosis *diagnosis)
{
    double ns = 0;
    for (size_t index = 0; index < diagnosis->loads->count; index++)
        ns += diagnosis->facts[index].idle_for_mpi_ns * diagnosis->loads->items[index].ranks;
    return ns;
}

/* Most jobs must move some data, so it is a finding only where it takes a good part of the time.
 * Where teams stand still for it, theirs is the finding. */
static void charge_large_transfers(struct diagnosis *diagnosis, const struct call_summaries *sites)
{
    const struct call_summary *worst = NULL;
    double large_bytes = 0, other_bytes = 0, at_sites_ns = 0, in_completions_ns = 0;
    for (size_t index = 0; index < sites->count_in_run; index++) {
        const struct call_summary *site = &sites->items[index];
        if (completes_requests(site)) {
            in_completions_ns += site_transfer_ns(site);
        } else if (has_large_messages(site)) {
            large_bytes += site_bytes(site);
            at_sites_ns += site_transfer_ns(site);
            worst = !worst || site_transfer_ns(site) > site_transfer_ns(worst) ? site : worst;
        } else if (!site_is_io(site)) {
            other_bytes += (double)site->messages * TINY_MESSAGE_BYTES + site_bytes(site);
        }
    }
    bool with_completions = large_bytes > 10 * other_bytes;
    double ns = at_sites_ns + (with_completions ? in_completions_ns : 0);
    if (!worst || idle_for_mpi_ns(diagnosis) >= ns / 2 || ns > MOST_NS_FOR_BYTE * large_bytes ||
        100 * ns < LEAST_TRANSFER_PERCENT * (double)diagnosis->analysis->job.time.measured_ns)
        return;
    for (size_t index = 0; index < sites->count_in_run; index++) {
        const struct call_summary *site = &sites->items[index];
        if (completes_requests(site) ? with_completions : has_large_messages(site))
            charge_site(diagnosis, LARGE_TRANSFERS, site, worst, false);
    }
}

static bool is_poll(const struct call_summary *site)
{
    const char *name = site->key->name;
    return text_starts_with(name, "MPI_Test") ||
           text_has_word("MPI_Iprobe MPI_Improbe", name, strlen(name));
}

/* At most so much of the site's time was on a CPU, or waiting for one. */
static double awake_ns(const struct analysis *analysis, const struct call_summary *site)
{
    const struct samples *samples = &analysis->samples.samples;
    struct phrase leaf = phrase_format("[%s]", site->key->name);
    double ns = 0;
    FOR_EACH_THREAD (thread, &analysis->job)
        ns += (double)thread->weight *
              thread_mean_ns(thread, thread->time.no_core_ns, STATE_BIT(THREAD_MPI));
    for (size_t index = 0; index < samples->count; index++) {
        const struct sample *sample = &samples->items[index];
        if (sample->state == SAMPLE_MPI && sample->path &&
            name_order(sample->path->line->function->name, leaf.text) == 0)
            ns += (double)sample->row->time_ns;
    }
    return ns;
}

/* The naps of a loop that only polls count as its time. Those that outlast any wait for another
 * rank only put the transfer off. */
static void charge_naps(struct diagnosis *diagnosis, const struct call_summary *site)
{
    const struct analysis *analysis = diagnosis->analysis;
    double ns = (double)site->sum.time_ns;
    if (is_poll(site) && analysis->samples.measured && !analysis->samples.has_gaps &&
        !analysis->stretch.run &&
        site_transfer_ns(site) >= fmax(diagnosis->least_cost_ns, ns / 2) &&
        ns >= LATENCY_NS / 2 * (double)site->sum.calls && awake_ns(analysis, site) < ns / 4)
        charge_site(diagnosis, POLLING_NAPS, site, site, false);
}

/* The threads that stand still during waits are charged with those waits. */
static void charge_idle_threads(struct diagnosis *diagnosis, const struct call_summaries *sites)
{
    const struct call_summary *longest = NULL;
    for (size_t index = 0; index < sites->count_in_run; index++)
        if (!longest || site_transfer_ns(&sites->items[index]) > site_transfer_ns(longest))
            longest = &sites->items[index];
    const struct route *route = longest ? site_route(diagnosis, longest) : NULL;
    for (size_t index = 0; longest && index < diagnosis->loads->count; index++) {
        const struct load *load = &diagnosis->loads->items[index];
        double share = 1 - fmin(load->wait_ns * load->callers / fmax(load->mpi_ns, 1), 1);
        double ns = share * facts_of(diagnosis, load)->idle_for_mpi_ns;
        diagnosis_charge(diagnosis,
                         (struct charge){IDLE_DURING_MPI, *longest->key, load, ns * load->ranks,
                                         ns / load->threads, longest, route});
    }
}

void charge_mpi_overheads(struct diagnosis *diagnosis)
{
    const struct call_summaries *sites = &diagnosis->analysis->sites;
    charge_tiny_messages(diagnosis, sites);
    /* Otherwise waiting would read as transfer. */
    if (diagnosis->analysis->mpi_wait_ns != UNKNOWN) {
        charge_large_transfers(diagnosis, sites);
        for (size_t index = 0; index < sites->count_in_run; index++)
            charge_naps(diagnosis, &sites->items[index]);
    }
    charge_idle_threads(diagnosis, sites);
}

static void say_messages(const struct loss *loss, const char *in_all, struct finding *finding)
{
    const struct call_summary *site = loss->largest->subject;
    finding->cause_rank = site->time.max_rank == OTHER_RANKS ? UNKNOWN : site->time.max_rank;
    SAY(finding, "%s moves %s of %s on average.", phrase_charged_site(loss, true).text,
        phrase_count_of(site->messages, "message").text,
        phrase_bytes(figure_of(site_mean_size(site))).text);
    SAY_COST(finding, "The ranks together spend %s there", phrase_time(site->sum.time_ns).text);
    if (loss->cost_ns > 1.1 * (double)site->sum.time_ns)
        SAY(finding, ", and %s on %s", phrase_span(loss->cost_ns).text, in_all);
    SAY(finding, ".");
}

void explain_tiny_messages(const struct loss *loss, struct finding *finding)
{
    say_messages(loss, "all such messages", finding);
    /* A library's messages are not the user's to pack. */
    SAY_TRY(finding, "%s",
            finding->entry ? "Make fewer such calls, with more work for each rank in one."
                           : "Pack them into fewer, larger ones.");
}

void explain_large_transfers(const struct loss *loss, struct finding *finding)
{
    say_messages(loss, "moving all such messages", finding);
    SAY_TRY(finding, "Send only the data that is needed, or send it less often.");
}

void explain_polling_naps(const struct loss *loss, struct finding *finding)
{
    const struct call_summary *site = loss->largest->subject;
    SAY_WHERE(finding, "The loop around %s is mostly asleep.",
              phrase_charged_site(loss, true).text);
    SAY_COST(finding, "The ranks together spend %s there, which the bars count as MPI.",
             phrase_time(site->sum.time_ns).text);
    SAY_TRY(finding, "Wait with a blocking call, such as MPI_Waitall, or sleep for less.");
}

void explain_busy_polling(const struct loss *loss, struct finding *finding)
{
    SAY_WHERE(finding, "Polls find nothing in %s, between other work.",
              phrase_own_site(loss->largest->subject, false).text);
    SAY_COST(finding, "The ranks together spend %s on them.", phrase_span(loss->cost_ns).text);
    SAY_TRY(finding, "Poll less often.");
}

void explain_idle_during_mpi(const struct loss *loss, struct finding *finding)
{
    SAY_WHERE(finding, "Most of all in %s.", phrase_charged_site(loss, false).text);
    SAY_COST(finding, "The other threads together stand still for %s.",
             phrase_span(loss->cost_ns).text);
    SAY_TRY(finding, "Give them work that needs no message meanwhile.");
}
