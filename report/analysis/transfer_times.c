/* Calls are compared within a class: point-to-point calls of one size, within hosts or between
 * them, or one site's collectives of one size. Of the ranks that meet, one comes last and does not
 * wait, so the class's fastest rank and its shortest calls show what the transfer takes. */
#include "report/analysis/transfer_times.h"

#include "report/base/figures.h"

#include <math.h>
#include <stdlib.h>

/* A smaller message can leave before its receiver is there, and then shows nothing of its time. */
enum { LEAST_RENDEZVOUS_BYTES = 64 * 1024 };

/* Calls that do not wait still differ by this factor. */
#define JITTER 2.0
/* A buffer's first use also faults its pages in. */
#define COLD_NS_PER_BYTE 4.0

/* Slow, but not unusual: for when no call shows better. */
struct link {
    double latency_ns, ns_per_byte;
};
static const struct link within_host = {5e3, 1}, between_hosts = {30e3, 10};

struct entry {
    struct wait *wait;
    const struct link *link;
    double unit_ns; /* for its transfer, by the shortest calls */
};

struct totals {
    double ranks, calls, bytes, time_ns;
    double cold_ns;
    double shortest_ns; /* had all its calls been like the shortest */
};

/* Time for a unit of volume. Infinite if nothing shows it. */
struct unit_times {
    double fastest_call, fastest_usual, fastest_rank;
    bool has_last_rank; /* whoever comes last must be among the class's ranks */
};

/* A call's volume is its bytes together with what it costs anyway. */
static double volume_of(double calls, double bytes)
{
    return calls * BYTES_PER_CALL + bytes;
}

static double volume_of_row(const struct mpi_wait_row *row)
{
    return volume_of((double)row->calls, (double)row->bytes);
}

static double usual_unit_ns(const struct mpi_wait_row *row)
{
    return row->usual_ns > 0 ? (double)row->usual_ns / volume_of(1, (double)row->least_bytes)
                             : INFINITY;
}

static int by_class(const struct entry *a, const struct entry *b)
{
    int order = a->wait->is_collective - b->wait->is_collective;
    if (!order)
        order = figure_order(a->wait->row->least_bytes, b->wait->row->least_bytes);
    if (!order)
        order = (a->link == &within_host) - (b->link == &within_host);
    if (!order)
        order = figure_order(a->wait->row->size, b->wait->row->size);
    if (!order && a->wait->is_collective)
        order = group_key_order(a->wait->site, b->wait->site);
    return order;
}

static int by_class_and_site(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = by_class(a, b);
    return order ? order : group_key_order(a->wait->site, b->wait->site);
}

static int by_class_and_rank(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = by_class(a, b);
    return order ? order : (a->wait->load > b->wait->load) - (a->wait->load < b->wait->load);
}

/* Of the entries from *next on that have the same rank. Moves *next past them. */
static struct totals next_rank(const struct entry **next, const struct entry *end)
{
    const struct load *load = (*next)->wait->load;
    struct totals sum = {.ranks = load->ranks};
    for (; *next < end && (*next)->wait->load == load; ++*next) {
        const struct mpi_wait_row *row = (*next)->wait->row;
        sum.calls += (double)row->calls;
        sum.bytes += (double)row->bytes;
        sum.time_ns += (double)row->time_ns;
        if (!row->calls)
            continue;
        sum.shortest_ns += (*next)->unit_ns * volume_of_row(row);
        sum.cold_ns += COLD_NS_PER_BYTE * load->ranks * (double)row->bytes / (double)row->calls;
    }
    return sum;
}

static struct unit_times unit_times_of(const struct entry *first, const struct entry *end)
{
    struct unit_times unit = {INFINITY, INFINITY, INFINITY, false};
    for (const struct entry *entry = first; entry < end; entry++) {
        const struct mpi_wait_row *row = entry->wait->row;
        unit.fastest_usual = fmin(unit.fastest_usual, usual_unit_ns(row));
        if (row->calls && row->min_ns != UNKNOWN)
            unit.fastest_call = fmin(unit.fastest_call,
                                     (double)row->min_ns * (double)row->calls / volume_of_row(row));
    }
    double ranks = 0;
    bool any_unseen = false;
    for (const struct entry *next = first; next < end;) {
        struct totals rank = next_rank(&next, end);
        any_unseen |= rank.calls == 0;
        if (rank.calls == 0)
            continue;
        ranks += rank.ranks;
        unit.fastest_rank =
            fmin(unit.fastest_rank, rank.time_ns / volume_of(rank.calls, rank.bytes));
    }
    const struct mpi_wait_row *row = first->wait->row;
    unit.has_last_rank = !any_unseen && ranks >= (double)figure_max(row->size, 2) &&
                         (first->wait->is_collective || row->least_bytes >= LEAST_RENDEZVOUS_BYTES);
    return unit;
}

/* Short calls have no wait rows, but the site's own rows have the shortest of them. */
static double shortest_at_site_ns(const struct entry *first, const struct entry *end,
                                  const struct profile *profile)
{
    double shortest_ns = INFINITY;
    for (const struct entry *entry = first; entry < end; entry++) {
        const struct mpi_wait_row *row = entry->wait->row;
        const struct mpi_call_row *call =
            profile_find(profile, ROWS_MPI_CALLS,
                         &(struct mpi_call_row){row->name, row->module, row->offset,
                                                .rank = row->rank, .named_region = UNKNOWN});
        if (call && call->min_ns != UNKNOWN)
            shortest_ns = fmin(shortest_ns, (double)call->min_ns);
    }
    return shortest_ns;
}

/* Where a site has many calls, its usual one shows the transfer better than the fastest call, which
 * may have found its data half moved. But every call at the site may have waited. */
static double unit_at_site_ns(double usual_ns, const struct unit_times *unit,
                              const struct entry *entry)
{
    double most_ns = JITTER * unit->fastest_call;
    if (isinf(usual_ns))
        return most_ns;
    double bytes = (double)entry->wait->row->least_bytes;
    if (!entry->wait->is_collective)
        most_ns = fmax(most_ns, (entry->link->latency_ns + bytes * entry->link->ns_per_byte) /
                                    volume_of(1, bytes));
    return fmin(fmin(usual_ns, JITTER * unit->fastest_usual), most_ns);
}

/* Of one site: the mean over the rows that may have calls that did not wait. */
static double usual_at_site_ns(const struct entry *first, const struct entry *end)
{
    double least_ns = INFINITY, sum_ns = 0, rows = 0;
    for (const struct entry *entry = first; entry < end; entry++)
        least_ns = fmin(least_ns, usual_unit_ns(entry->wait->row));
    for (const struct entry *entry = first; entry < end; entry++)
        if (usual_unit_ns(entry->wait->row) < JITTER * least_ns) {
            sum_ns += usual_unit_ns(entry->wait->row);
            rows++;
        }
    return rows > 0 ? sum_ns / rows : INFINITY;
}

/* Leaves the entries in their order by rank. */
static void set_units(struct entry *first, struct entry *end, const struct unit_times *unit)
{
    qsort(first, (size_t)(end - first), sizeof *first, by_class_and_site);
    for (struct entry *entry = first, *next = first; entry < end;) {
        while (next < end && by_class_and_site(entry, next) == 0)
            next++;
        double usual_ns = usual_at_site_ns(entry, next);
        for (; entry < next; entry++)
            entry->unit_ns = unit_at_site_ns(usual_ns, unit, entry);
    }
    qsort(first, (size_t)(end - first), sizeof *first, by_class_and_rank);
}

static double transfer_ns(const struct totals *rank, const struct unit_times *unit,
                          const struct link *link)
{
    if (rank->calls == 0)
        return 0;
    double volume = volume_of(rank->calls, rank->bytes),
           latency_ns = rank->calls * link->latency_ns;
    double ns = fmin(unit->fastest_rank * volume, rank->shortest_ns + rank->cold_ns);
    if (!unit->has_last_rank)
        ns = fmin(ns, latency_ns + rank->bytes * link->ns_per_byte + rank->cold_ns);
    return fmax(ns, latency_ns);
}

/* A rank's waiting goes to the rows that are slower than the transfer, by how much they are. */
static void divide_among_rows(const struct entry *first, const struct entry *end,
                              const struct totals *rank, double transfer_ns)
{
    double mean_unit_ns = transfer_ns / fmax(volume_of(rank->calls, rank->bytes), 1), excess_ns = 0;
    bool has_units = rank->shortest_ns > 0 && !isinf(rank->shortest_ns);
    for (const struct entry *entry = first; entry < end; entry++) {
        struct wait *wait = entry->wait;
        double unit_ns =
            has_units ? entry->unit_ns * transfer_ns / rank->shortest_ns : mean_unit_ns;
        wait->wait_ns = fmax((double)wait->row->time_ns - unit_ns * volume_of_row(wait->row), 0);
        excess_ns += wait->wait_ns;
    }
    for (const struct entry *entry = first; excess_ns > 0 && entry < end; entry++)
        entry->wait->wait_ns *= fmin(fmax(rank->time_ns - transfer_ns, 0) / excess_ns, 1);
}

static void subtract_in_class(struct entry *first, struct entry *end, const struct profile *profile)
{
    struct unit_times unit = unit_times_of(first, end);
    if (first->wait->is_collective && (double)first->wait->row->least_bytes < BYTES_PER_CALL)
        unit.fastest_call =
            fmin(unit.fastest_call, shortest_at_site_ns(first, end, profile) / BYTES_PER_CALL);
    set_units(first, end, &unit);
    for (const struct entry *next = first; next < end;) {
        const struct entry *start = next;
        struct totals rank = next_rank(&next, end);
        divide_among_rows(start, next, &rank, transfer_ns(&rank, &unit, first->link));
    }
}

static bool has_one_host(const struct profile *profile)
{
    const struct rank_row *first = profile->sets[ROWS_RANKS].rows;
    bool one = true;
    FOR_EACH_ROW (rank_row, rank, profile, ROWS_RANKS)
        one &= rank->host == first->host || rank->rank == OTHER_RANKS;
    return one;
}

static bool stays_on_host(const struct wait *wait)
{
    const char *host = wait->load->row->host;
    return !wait->is_collective && host && wait->peer && wait->peer->row->host == host;
}

void transfer_times_subtract(const struct waits *waits, const struct profile *profile,
                             struct arena *arena)
{
    struct entry *entries = arena_array(arena, waits->count, sizeof *entries);
    if (!entries)
        return;
    bool one_host = has_one_host(profile);
    for (size_t index = 0; index < waits->count; index++) {
        struct wait *wait = &waits->items[index];
        entries[index] = (struct entry){
            wait, one_host || stays_on_host(wait) ? &within_host : &between_hosts, 0};
    }
    qsort(entries, waits->count, sizeof *entries, by_class_and_rank);
    const struct entry *all_end = entries + waits->count;
    for (struct entry *first = entries, *end = first; first < all_end; first = end) {
        while (end < all_end && by_class(first, end) == 0)
            end++;
        subtract_in_class(first, end, profile);
    }
}
