#include "report/analysis/mpi_waits.h"

#include "common/sources/mpi/rows.h"
#include "report/analysis/file_wait_times.h"
#include "report/analysis/short_waits.h"
#include "report/base/figures.h"

#include <math.h>
#include <stdlib.h>

/* With room for those of MPI-IO. */
static struct waits list_waits(const struct profile *profile, const struct loads *loads,
                               struct arena *arena)
{
    struct groups sites = groups_gather(profile, ROWS_MPI_WAITS, true, arena);
    struct waits waits = {
        arena_array(arena,
                    profile->sets[ROWS_MPI_WAITS].count + profile->sets[ROWS_MPI_FILE_WAITS].count,
                    sizeof *waits.items),
        0};
    for (size_t index = 0; waits.items && loads->count && index < sites.count; index++) {
        const struct group *site = &sites.items[index];
        for (size_t member = 0; member < site->count; member++) {
            const struct mpi_wait_row *row = site->members[member].row;
            waits.items[waits.count++] = (struct wait){row,
                                                       site->key,
                                                       loads_find(loads, row->rank),
                                                       loads_find(loads, row->peer),
                                                       strcmp(row->role, "collective") == 0,
                                                       0,
                                                       NULL};
        }
    }
    return waits;
}

/* A rank can wait only while some other is doing something else. That keeps the time that two
 * ranks spend on a slow transfer, or on messages in flight, from reading as waiting. */
static void cap_by_time_elsewhere(const struct waits *waits, const struct loads *loads,
                                  struct arena *arena)
{
    struct {
        double meeting_ns, wait_ns, elsewhere_ns;
    } *ranks = arena_array(arena, loads->count, sizeof *ranks);
    if (!ranks)
        return;
    for (const struct wait *wait = waits->items; wait < waits->items + waits->count; wait++) {
        const struct load *load = wait->load;
        /* A rank that reads or writes is elsewhere, for one that waits in another call. */
        double meeting_ns = wait->file_row ? wait->wait_ns : (double)wait->row->time_ns;
        ranks[load - loads->items].meeting_ns += meeting_ns / load->ranks;
        ranks[load - loads->items].wait_ns += load_wall_of_mpi_ns(load, wait->wait_ns);
    }
    double elsewhere_ns = 0;
    for (size_t index = 0; index < loads->count; index++) {
        const struct load *load = &loads->items[index];
        ranks[index].elsewhere_ns =
            fmax(load->wall_ns - ranks[index].meeting_ns / load->threads, 0);
        elsewhere_ns += load->ranks * ranks[index].elsewhere_ns;
    }
    for (struct wait *wait = waits->items; wait < waits->items + waits->count; wait++) {
        size_t index = (size_t)(wait->load - loads->items);
        double limit_ns = fmax(elsewhere_ns - ranks[index].elsewhere_ns, 0);
        if (ranks[index].wait_ns > limit_ns)
            wait->wait_ns *= limit_ns / ranks[index].wait_ns;
    }
}

static int by_site_and_rank(const void *left, const void *right)
{
    const struct wait *a = left, *b = right;
    int order = group_key_order(a->site, b->site);
    if (!order)
        order = figure_order(a->row->rank, b->row->rank);
    if (!order)
        order = (a->file_row != NULL) - (b->file_row != NULL);
    return order ? order : (a->row > b->row) - (a->row < b->row);
}

void waits_sort(const struct waits *waits)
{
    if (waits->count)
        qsort(waits->items, waits->count, sizeof *waits->items, by_site_and_rank);
}

static void add_file_waits(struct waits *waits, const struct profile *profile,
                           const struct loads *loads, struct arena *arena)
{
    struct waits files = file_waits_estimate(profile, loads, waits, arena);
    if (files.count == 0)
        return;
    memcpy(waits->items + waits->count, files.items, files.count * sizeof *files.items);
    waits->count += files.count;
    waits_sort(waits);
}

struct waits mpi_waits_analyse(const struct profile *profile, const struct job_summary *job,
                               const struct loads *loads, struct arena *arena)
{
    struct waits waits = list_waits(profile, loads, arena);
    if (!waits.items)
        return waits;
    if (waits.count)
        transfer_times_subtract(&waits, profile, arena);
    add_file_waits(&waits, profile, loads, arena);
    if (job->present_ranks == job->row->ranks && !job->windows_differ)
        cap_by_time_elsewhere(&waits, loads, arena);
    for (const struct wait *wait = waits.items; wait < waits.items + waits.count; wait++) {
        struct load *load = wait->load;
        if (!wait_is_between_work(wait))
            load->wait_ns =
                fmin(load->wait_ns + load_wall_of_mpi_ns(load, wait_lost_ns(wait)), load->wall_ns);
    }
    if (waits.count && job->present_ranks == job->row->ranks && !job->windows_differ)
        short_waits_add(&waits, profile, loads, arena);
    return waits;
}

static int site_against_wait(const void *site, const void *wait)
{
    return group_key_order(site, ((const struct wait *)wait)->site);
}

struct waits waits_at(const struct waits *waits, const struct group_key *site)
{
    size_t first =
        first_not_before(site, waits->items, waits->count, sizeof *waits->items, site_against_wait);
    size_t count = 0;
    while (first + count < waits->count &&
           group_key_order(waits->items[first + count].site, site) == 0)
        count++;
    return (struct waits){count ? waits->items + first : waits->items, count};
}

/* Only a call that has ended shows what it moved, and so how long it waited. */
static bool much_is_in_progress(const struct profile *profile, const struct job_summary *job)
{
    enum { MUCH_IS_ONE_IN = 20 };
    wide_int open_ns = 0;
    FOR_EACH_ROW (last_call_row, call, profile, ROWS_LAST_CALLS)
        if (strcmp(call->stance, "after") != 0 && strcmp(call->name, "MPI_Finalize") != 0)
            figure_add(&open_ns, figure_max(call->elapsed_ns, 0));
    return open_ns > job->time.state_ns[THREAD_MPI] / MUCH_IS_ONE_IN;
}

bool mpi_waits_are_known(const struct profile *profile, const struct job_summary *job)
{
    if (much_is_in_progress(profile, job))
        return false;
    bool any_bytes = false;
    FOR_EACH_ROW (mpi_call_row, call, profile, ROWS_MPI_CALLS)
        any_bytes |= call->bytes_sent > 0 || call->bytes_received > 0;
    return profile->sets[ROWS_MPI_WAITS].count > 0 ||
           profile->sets[ROWS_MPI_FILE_WAITS].count > 0 || !any_bytes;
}

wide_int mpi_waits_total(const struct waits *waits, int64_t rank, struct call_summaries *calls)
{
    wide_int total_ns = 0;
    for (struct call_summary *call = calls->items; call < calls->items + calls->count; call++) {
        struct waits own = call->is_site ? waits_at(waits, call->key) : *waits;
        double ns = 0;
        for (const struct wait *wait = own.items; wait < own.items + own.count; wait++)
            if (name_order(wait->site->name, call->key->name) == 0 &&
                (rank == UNKNOWN || wait->row->rank == rank))
                ns += wait->wait_ns;
        call->wait_ns =
            call->sum.time_ns == UNKNOWN ? UNKNOWN : figure_min(figure_of(ns), call->sum.time_ns);
        figure_add(&total_ns, figure_max(call->wait_ns, 0));
    }
    return total_ns;
}

bool wait_is_between_work(const struct wait *wait)
{
    return strcmp(wait->row->manner, "polled") == 0;
}
