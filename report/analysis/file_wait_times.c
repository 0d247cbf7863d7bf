/* Calls are compared within a class: one site's calls on one file. A rank that takes longer there
 * than another need not have waited, since it may be the one that writes for all. So time counts as
 * waiting only if no rank's file system explains it, and some rank was elsewhere for as long. */
#include "report/analysis/file_wait_times.h"

#include "report/base/figures.h"

#include <math.h>
#include <stdlib.h>

/* Calls that do not wait still differ by this factor. */
#define JITTER 2.0
/* Packing the data, and sending it to the rank that writes it. */
#define EXCHANGE_NS_PER_BYTE 2.0

struct entry {
    struct wait *wait;
    const struct group_key *site; /* NULL where the ranks make one call from several sites */
};

/* Of one rank, or of the mean of the folded ones. */
struct totals {
    double calls, bytes, time_ns, min_ns, system_ns, lead_ns;
    double elsewhere_ns; /* in the whole run, outside calls that can wait */
};

static int by_class(const struct entry *a, const struct entry *b)
{
    const struct mpi_file_wait_row *left = a->wait->file_row, *right = b->wait->file_row;
    int order = name_order(left->name, right->name);
    if (!order)
        order = figure_order(left->file, right->file);
    if (!order)
        order = figure_order(left->peer, right->peer);
    if (!order)
        order = figure_order(left->size, right->size);
    if (order || !a->site || !b->site)
        return order ? order : !b->site - !a->site;
    return group_key_order(a->site, b->site);
}

static int by_class_and_rank(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = by_class(a, b);
    return order ? order : (a->wait->load > b->wait->load) - (a->wait->load < b->wait->load);
}

static struct entry *end_of_class(struct entry *first, const struct entry *all_end)
{
    struct entry *end = first;
    while (end < all_end && by_class(first, end) == 0)
        end++;
    return end;
}

static double count_ranks(const struct entry *first, const struct entry *end)
{
    double ranks = 0;
    for (const struct entry *entry = first; entry < end; entry++)
        if (entry == first || entry->wait->load != entry[-1].wait->load)
            ranks += entry->wait->load->ranks;
    return ranks;
}

struct elsewhere {
    const struct loads *loads;
    double *ns; /* one for each load */
};

/* Of the entries from *next on that have the same rank. Moves *next past them. */
static struct totals next_rank(const struct entry **next, const struct entry *end,
                               const struct elsewhere *elsewhere)
{
    const struct load *load = (*next)->wait->load;
    struct totals sum = {.min_ns = INFINITY,
                         .elsewhere_ns = elsewhere->ns[load - elsewhere->loads->items]};
    for (; *next < end && (*next)->wait->load == load; ++*next) {
        const struct mpi_file_wait_row *row = (*next)->wait->file_row;
        sum.calls += (double)row->calls / load->ranks;
        sum.bytes += (double)row->bytes / load->ranks;
        sum.time_ns += (double)row->time_ns / load->ranks;
        sum.system_ns += (double)row->system_ns / load->ranks;
        sum.lead_ns += (double)row->lead_ns / load->ranks;
        sum.min_ns = fmin(sum.min_ns, (double)row->min_ns);
    }
    return sum;
}

/* `extreme` has the least time of any rank, and the most of everything else. `all_elsewhere_ns` is
 * the sum over the class's ranks. */
static double wait_of_rank_ns(const struct totals *rank, const struct totals *extreme,
                              double all_elsewhere_ns)
{
    double later_ns = extreme->lead_ns - rank->lead_ns;
    double busier_ns = extreme->elsewhere_ns - rank->elsewhere_ns;
    /* A call that is so much shorter than the delay does not wait for the late rank at all. */
    if (rank->time_ns < fmin(later_ns, busier_ns) / 2)
        return 0;
    double slower_ns = rank->time_ns - fmax(extreme->time_ns, extreme->system_ns);
    double wait_ns = fmax(fmin(slower_ns, fmax(later_ns, busier_ns)), 0);
    if (extreme->system_ns == 0)
        return wait_ns;

    /* The late rank may itself be the one that writes, when the others have left. */
    wait_ns = fmax(wait_ns, fmin(later_ns, busier_ns));
    /* Where the ranks take turns to be late, the fastest has waited too. */
    double transfer_ns = fmax(JITTER * extreme->system_ns + EXCHANGE_NS_PER_BYTE * extreme->bytes,
                              JITTER * extreme->min_ns * extreme->calls);
    double others_ns = all_elsewhere_ns - rank->elsewhere_ns;
    wait_ns += fmax(fmin(extreme->time_ns - transfer_ns, others_ns), 0);
    return fmax(fmin(wait_ns, rank->time_ns - rank->system_ns), 0);
}

static void estimate_class(const struct entry *first, const struct entry *end,
                           const struct elsewhere *elsewhere)
{
    struct totals extreme = {.time_ns = INFINITY};
    double all_elsewhere_ns = 0;
    for (const struct entry *next = first; next < end;) {
        double ranks = next->wait->load->ranks;
        struct totals rank = next_rank(&next, end, elsewhere);
        all_elsewhere_ns += ranks * rank.elsewhere_ns;
        extreme = (struct totals){fmax(extreme.calls, rank.calls),
                                  fmax(extreme.bytes, rank.bytes),
                                  fmin(extreme.time_ns, rank.time_ns),
                                  fmax(extreme.min_ns, rank.min_ns),
                                  fmax(extreme.system_ns, rank.system_ns),
                                  fmax(extreme.lead_ns, rank.lead_ns),
                                  fmax(extreme.elsewhere_ns, rank.elsewhere_ns)};
    }
    for (const struct entry *next = first; next < end;) {
        const struct entry *entry = next;
        struct totals rank = next_rank(&next, end, elsewhere);
        double share = wait_of_rank_ns(&rank, &extreme, all_elsewhere_ns) / fmax(rank.time_ns, 1);
        for (; entry < next; entry++)
            entry->wait->wait_ns = share * (double)entry->wait->row->time_ns;
    }
}

static void take_off_elsewhere(const struct elsewhere *elsewhere, const struct waits *waits)
{
    for (const struct wait *wait = waits->items; wait < waits->items + waits->count; wait++) {
        double *ns = &elsewhere->ns[wait->load - elsewhere->loads->items];
        *ns = fmax(*ns - load_wall_of_mpi_ns(wait->load, (double)wait->row->time_ns), 0);
    }
}

/* To the findings, such a call is a collective like any other. */
static struct waits list_waits(const struct profile *profile, const struct loads *loads,
                               struct arena *arena)
{
    size_t count = profile->sets[ROWS_MPI_FILE_WAITS].count;
    struct groups sites = groups_gather(profile, ROWS_MPI_FILE_WAITS, true, arena);
    struct mpi_wait_row *rows = arena_array(arena, count, sizeof *rows);
    struct waits waits = {arena_array(arena, count, sizeof *waits.items), 0};
    if (!rows || !waits.items || !loads->count)
        return waits;
    FOR_EACH_GROUP (site, sites)
        for (size_t member = 0; member < site->count; member++) {
            const struct mpi_file_wait_row *row = site->members[member].row;
            rows[waits.count] = (struct mpi_wait_row){row->name,
                                                      row->module,
                                                      row->offset,
                                                      row->rank,
                                                      "collective",
                                                      "blocked",
                                                      .peer = row->peer,
                                                      .size = row->size,
                                                      .calls = row->calls,
                                                      .time_ns = row->time_ns,
                                                      .min_ns = row->min_ns,
                                                      .bytes = row->bytes,
                                                      .usual_ns = UNKNOWN};
            waits.items[waits.count] =
                (struct wait){&rows[waits.count],           site->key, loads_find(loads, row->rank),
                              loads_find(loads, row->peer), true,      .file_row = row};
            waits.count++;
        }
    return waits;
}

struct waits file_waits_estimate(const struct profile *profile, const struct loads *loads,
                                 const struct waits *others, struct arena *arena)
{
    struct waits waits = list_waits(profile, loads, arena);
    struct entry *entries = arena_array(arena, waits.count, sizeof *entries);
    struct elsewhere elsewhere = {loads, arena_array(arena, loads->count, sizeof(double))};
    if (!waits.count || !entries || !elsewhere.ns)
        return (struct waits){0};
    for (size_t index = 0; index < loads->count; index++)
        elsewhere.ns[index] = loads->items[index].wall_ns;
    take_off_elsewhere(&elsewhere, others);
    take_off_elsewhere(&elsewhere, &waits);

    const struct entry *all_end = entries + waits.count;
    for (size_t index = 0; index < waits.count; index++)
        entries[index] = (struct entry){&waits.items[index], waits.items[index].site};
    qsort(entries, waits.count, sizeof *entries, by_class_and_rank);
    for (struct entry *first = entries, *end; first < all_end; first = end) {
        end = end_of_class(first, all_end);
        bool is_whole = count_ranks(first, end) >= (double)figure_max(first->wait->row->size, 2);
        for (struct entry *entry = first; !is_whole && entry < end; entry++)
            entry->site = NULL;
    }
    qsort(entries, waits.count, sizeof *entries, by_class_and_rank);
    for (struct entry *first = entries, *end; first < all_end; first = end) {
        end = end_of_class(first, all_end);
        if (first->wait->row->size != 1 && count_ranks(first, end) >= 2)
            estimate_class(first, end, &elsewhere);
    }
    return waits;
}
