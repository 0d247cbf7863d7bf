#include "report/findings/mpi_sites.h"

#include "report/findings/late_ranks.h"

enum { MANY_CALLS = 1000 };

bool site_is_io(const struct call_summary *site)
{
    return text_starts_with(site->key->name, "MPI_File_");
}

double site_bytes(const struct call_summary *site)
{
    return (double)site->sum.bytes_sent + (double)site->sum.bytes_received;
}

/* Most collectives both send and receive their one message, but a broadcast does either. The
 * histogram of sizes tells which. */
double site_mean_size(const struct call_summary *site)
{
    double least_bytes = 0;
    FOR_EACH_GROUP (size, site->sizes) {
        const struct mpi_size_row *bar = size->sum;
        least_bytes += (double)bar->least_bytes * (double)bar->messages;
    }
    double one_way = (double)figure_max(site->sum.bytes_sent, site->sum.bytes_received);
    bool goes_both_ways = site->messages <= site->sum.calls && one_way >= least_bytes;
    return (goes_both_ways ? one_way : site_bytes(site)) / (double)site->messages;
}

bool site_has_tiny(const struct call_summary *site, double tiny_bytes)
{
    return (double)site->messages >= MANY_CALLS && site_mean_size(site) < tiny_bytes;
}

double site_transfer_ns(const struct call_summary *site)
{
    return fmax((double)site->sum.time_ns - (double)figure_max(site->wait_ns, 0), 0);
}

const struct route *site_route(const struct diagnosis *diagnosis, const struct call_summary *site)
{
    return diagnosis_keep_route(diagnosis, route_to_site(&diagnosis->analysis->routes, SITE_MPI,
                                                         site->key, UNKNOWN, diagnosis->arena));
}

struct phrase phrase_charged_site(const struct loss *loss, bool goes_on)
{
    const struct charge *charge = loss->largest;
    return charge->route ? phrase_site_by_route(charge->key.name, charge->route, goes_on)
                         : phrase_text(charge->key.name);
}

void charge_site(struct diagnosis *diagnosis, enum finding_kind kind,
                 const struct call_summary *site, const struct call_summary *subject,
                 bool with_waits)
{
    struct waits waits = waits_at(&diagnosis->analysis->waits, site->key);
    const struct route *route = site_route(diagnosis, subject);
    size_t next_wait = 0;
    for (size_t next = 0; next < site->rows->count;) {
        const struct load *load = loads_find(diagnosis->loads, site->rows->members[next].rank);
        double ns = 0;
        for (; next < site->rows->count && site->rows->members[next].rank == load->row->rank;
             next++)
            ns += (double)((const struct mpi_call_row *)site->rows->members[next].row)->time_ns;
        for (; next_wait < waits.count && waits.items[next_wait].load <= load; next_wait++)
            ns -= with_waits ? 0 : waits.items[next_wait].wait_ns;
        diagnosis_charge(diagnosis, (struct charge){kind, *subject->key, load, ns,
                                                    load_wall_of_mpi_ns(load, ns), subject, route});
    }
}
