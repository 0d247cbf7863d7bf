#include "report/analysis/short_waits.h"

#include <math.h>

enum { MANY_CALLS = 1000, LEAST_PERCENT = 3 };

/* A call that takes longer on average would have been kept, and shown its waiting. */
#define SHORT_CALL_NS 5e3

/* Of one rank at one site, also where its load stands for many. */
struct site_time {
    double calls;
    double ns; /* that is not known to be waiting */
    struct wait *longest;
};

struct short_wait {
    struct wait *wait; /* that takes it */
    double ns;
};

static double outside_mpi_ns(const struct load *load)
{
    return load->wall_ns - load->mpi_ns;
}

static void time_site(const struct group *calls, const struct waits *waits,
                      const struct loads *loads, struct site_time *times)
{
    memset(times, 0, loads->count * sizeof *times);
    for (size_t index = 0; index < calls->count; index++) {
        const struct mpi_call_row *row = calls->members[index].row;
        const struct load *load = loads_find(loads, row->rank);
        if (!load)
            continue;
        times[load - loads->items].calls += (double)row->calls / load->ranks;
        times[load - loads->items].ns += (double)row->time_ns / load->ranks;
    }
    for (struct wait *wait = waits->items; wait < waits->items + waits->count; wait++) {
        struct site_time *time = &times[wait->load - loads->items];
        time->ns -= wait->wait_ns / wait->load->ranks;
        if (strcmp(wait->row->manner, "blocked") == 0 &&
            (!time->longest || wait->row->time_ns > time->longest->row->time_ns))
            time->longest = wait;
    }
}

/* Whoever has the most work comes last, so its calls show what the transfer takes. */
static double short_wait_ns(const struct site_time *own, const struct site_time *busiest)
{
    if (!own->longest || own->calls < MANY_CALLS || own->ns > SHORT_CALL_NS * own->calls ||
        fabs(own->calls - busiest->calls) > own->calls / 10 || busiest->ns <= 0)
        return 0;
    return fmax(own->ns - busiest->ns * own->calls / busiest->calls, 0);
}

void short_waits_add(const struct waits *waits, const struct profile *profile,
                     const struct loads *loads, struct arena *arena)
{
    const struct load *busiest = loads->items;
    for (const struct load *load = loads->items; load < loads->items + loads->count; load++) {
        if (load->callers > 1.1)
            return;
        busiest = outside_mpi_ns(load) > outside_mpi_ns(busiest) ? load : busiest;
    }
    struct site_time *times = arena_array(arena, loads->count, sizeof *times);
    double *sum_ns = arena_array(arena, loads->count, sizeof *sum_ns);
    struct groups sites = groups_gather(profile, ROWS_MPI_CALLS, true, arena);
    struct short_wait *found = NULL;
    size_t count = 0;
    for (size_t next = 0; times && sum_ns && next < waits->count;) {
        struct waits site = {waits->items + next, 0};
        for (;
             next < waits->count && group_key_order(waits->items[next].site, site.items->site) == 0;
             next++)
            site.count++;
        const struct group *calls = groups_find(&sites, site.items->site);
        if (!calls || ((const struct mpi_call_row *)calls->sum)->calls < MANY_CALLS)
            continue;
        time_site(calls, &site, loads, times);
        for (size_t index = 0; index < loads->count; index++) {
            double ns = short_wait_ns(&times[index], &times[busiest - loads->items]);
            sum_ns[index] += ns;
            if (ns > 0)
                ARENA_APPEND(arena, found, count, (struct short_wait){times[index].longest, ns});
        }
    }
    double *room_ns = arena_array(arena, loads->count, sizeof *room_ns);
    for (size_t index = 0; room_ns && index < loads->count; index++)
        room_ns[index] = outside_mpi_ns(busiest) - outside_mpi_ns(&loads->items[index]) -
                         fmax(loads->items[index].wait_ns - busiest->wait_ns, 0);
    for (const struct short_wait *each = found; room_ns && count && each < found + count; each++) {
        struct load *load = each->wait->load;
        size_t index = (size_t)(load - loads->items);
        /* No more than the difference in work that the longer waits leave over. */
        double all_ns = fmin(sum_ns[index], room_ns[index]);
        if (100 * all_ns < LEAST_PERCENT * load->wall_ns)
            continue;
        double ns = each->ns * all_ns / sum_ns[index];
        each->wait->wait_ns += ns * load->ranks;
        load->wait_ns += ns;
    }
}
