/* Calls of MPI-IO that are many and small, or slow. */
#include "report/findings/mpi_sites.h"

enum { TINY_ACCESS_BYTES = 64 * 1024 };

void charge_mpi_io(struct diagnosis *diagnosis)
{
    const struct call_summaries *sites = &diagnosis->analysis->sites;
    for (size_t index = 0; index < sites->count_in_run; index++) {
        const struct call_summary *site = &sites->items[index];
        if (site_is_io(site) && (double)site->sum.time_ns >= diagnosis->least_cost_ns)
            charge_site(diagnosis, site_has_tiny(site, TINY_ACCESS_BYTES) ? TINY_IO : SLOW_IO, site,
                        site, false);
    }
}

/* The figures are the site's, as in its table. The user's line may make only most of its calls. */
static void say_io_site(const struct loss *loss, struct finding *finding)
{
    const struct call_summary *site = loss->largest->subject;
    const struct route *route = loss->largest->route;
    bool is_direct = !route || (!route->caller && !route_is_indirect(route, &site->key->place));
    SAY_WHERE(finding, "%s takes %s over %s",
              is_direct ? phrase_charged_site(loss, false).text : phrase_text(site->key->name).text,
              phrase_estimate(phrase_time(site->sum.time_ns), site->estimated).text,
              phrase_count_of(site->sum.calls, "call").text);
    if (site_bytes(site) > 0 && site->sum.calls > 1)
        SAY(finding, " of %s each",
            phrase_bytes(figure_of(site_bytes(site) / (double)site->sum.calls)).text);
    if (site->rows->count > 1)
        SAY(finding, ", summed over ranks");
    if (!is_direct)
        SAY(finding, ". %s of that is in %s", route_is_nearly_all(route) ? "Nearly all" : "Most",
            phrase_route_place(route, false).text);
    SAY(finding, ".");
    if (site->wait_ns >= site->sum.time_ns / 10)
        SAY_COST(finding, "About %s of it is waiting for late ranks.",
                 phrase_time(site->wait_ns).text);
}

static const char *access_of(const struct call_summary *site)
{
    return site->sum.bytes_sent >= site->sum.bytes_received ? "writes" : "reads";
}

void explain_tiny_io(const struct loss *loss, struct finding *finding)
{
    SAY_TITLE(finding, "MPI-IO makes many small %s", access_of(loss->largest->subject));
    say_io_site(loss, finding);
    SAY_TRY(finding, "Gather the data into a few large %s.", access_of(loss->largest->subject));
}

/* Where a profile has no waits of MPI-IO, a collective call that one rank gets through far sooner
 * than another suggests some. */
static bool may_be_waiting(const struct call_summary *site)
{
    static const char *const collectives[] = {"_all",  "_ordered",  "_open",    "_close",
                                              "_sync", "_set_view", "_set_size"};
    bool is_collective = false;
    for (size_t index = 0; index < COUNT_OF(collectives); index++)
        is_collective |= strstr(site->key->name, collectives[index]) != NULL;
    return is_collective && site->time.min > 0 && site->time.min < site->time.max / 2 &&
           site->time.min_rank != OTHER_RANKS;
}

void explain_slow_io(const struct loss *loss, struct finding *finding)
{
    const struct call_summary *site = loss->largest->subject;
    bool is_repeated = site->sum.calls > (wide_int)2 * loss->diagnosis->analysis->job.present_ranks;
    SAY_TITLE(finding, "MPI-IO %s", site_bytes(site) > 0 ? access_of(site) : "calls");
    SAY(finding, " take long");
    say_io_site(loss, finding);
    if (!loss->diagnosis->analysis->profile->sets[ROWS_MPI_FILE_WAITS].count &&
        may_be_waiting(site))
        SAY_NOTE(finding, "Much of that may be waiting for rank %s, which spends only %s there.",
                 phrase_number(site->time.min_rank).text, phrase_time(site->time.min).text);
    SAY_TRY(finding, "%s",
            is_repeated ? "Make that call less often."
                        : "Use a faster file system, or stripe the file over more servers.");
}
