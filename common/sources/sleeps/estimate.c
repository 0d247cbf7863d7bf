#include "common/sources/sleeps/estimate.h"

#include "common/base/hash.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/sleeps/rows.h"

#include <stdlib.h>

enum { NS_PER_US = 1000 };

/* One thread's time asleep in one state and named region, and the looks that found it so. */
struct total {
    struct sleep_row rest; /* what no place has got so far */
    double sure_ns, doubtful_ns, missed_ns, variance_us2;
    double sure_factor, doubtful_factor;
};

struct totals {
    struct total *items;
    size_t count;
    struct table by_key;
};

static uint64_t key_of(int64_t thread, int64_t named_region, int state)
{
    return hash_add(hash_add(hash_add(0, (uint64_t)thread), (uint64_t)named_region),
                    (uint64_t)state) |
           1;
}

static bool gather_totals(struct totals *totals, const struct profile *profile)
{
    bool was_sampled = profile->sets[ROWS_SAMPLING].count > 0;
    FOR_EACH_ROW (thread_state_row, row, profile, ROWS_THREAD_STATES) {
        int state = state_named(row->state);
        if (state != THREAD_BLOCKED && !(was_sampled && state_may_sleep(state)))
            continue;
        struct table_entry *entry =
            table_claim(&totals->by_key, key_of(row->thread, row->named_region, state));
        if (!entry)
            return false;
        if (!entry->value) {
            entry->value = &totals->items[totals->count];
            totals->items[totals->count++].rest = (struct sleep_row){
                UNKNOWN, row->state, NULL, row->rank, row->thread, row->named_region, 0};
        }
        ((struct total *)entry->value)->rest.time_ns += row->time_ns;
    }
    FOR_EACH_ROW (sample_row, row, profile, ROWS_SAMPLES) {
        struct total *total = table_find(
            &totals->by_key, key_of(row->thread, row->named_region, state_named(row->state)));
        if (total && row->time_ns > 0)
            total->rest.time_ns -= row->time_ns;
    }
    return true;
}

static struct total *total_of(const struct totals *totals, const struct state_reader *reader,
                              const struct sleep_record *sleep)
{
    return table_find(&totals->by_key, key_of(reader_thread_number(reader, sleep->thread),
                                              known_region(sleep->named_region), sleep->state));
}

static bool has_reason(const struct sleep_record *sleep)
{
    return sleep->reason != REASON_UNKNOWN && sleep->reason < REASON_COUNT;
}

static void add_weight(struct total *total, const struct sleep_record *sleep)
{
    total->variance_us2 += (double)sleep->weight.variance_us2;
    *(has_reason(sleep) ? &total->sure_ns : &total->missed_ns) += (double)sleep->weight.sure_ns;
    *(has_reason(sleep) ? &total->doubtful_ns : &total->missed_ns) +=
        (double)sleep->weight.doubtful_ns;
}

/* The core does not link to libm. */
static double square_root(double square)
{
    double root = square + 1;
    while (root > 1 && root * root > 1.01 * square)
        root = (root + square / root) / 2;
    return root;
}

static double least(double a, double b)
{
    return a < b ? a : b;
}

/* Doubtful looks count only as far as the sure ones fall short by more than chance, as when other
 * processes hold the monitor up. The places are stretched by no more than chance and the other
 * looks explain, so that time which the monitor did not watch stays without a place. */
static void choose_factors(struct total *total)
{
    double exact_ns = total->rest.time_ns > 0 ? (double)total->rest.time_ns : 0;
    double chance_ns = square_root(total->variance_us2) * NS_PER_US;
    double short_ns = exact_ns - total->sure_ns - least(chance_ns, total->sure_ns);
    double doubtful_ns = short_ns > 0 ? least(short_ns, total->doubtful_ns) : 0;
    double seen_ns = total->sure_ns + doubtful_ns;
    double placed_ns =
        least(exact_ns, total->sure_ns + total->doubtful_ns + total->missed_ns + 3 * chance_ns);
    total->sure_factor = seen_ns > 0 ? placed_ns / seen_ns : 0;
    total->doubtful_factor =
        doubtful_ns > 0 ? total->sure_factor * doubtful_ns / total->doubtful_ns : 0;
}

static void add_place(struct profile *profile, struct total *total,
                      const struct sleep_record *sleep)
{
#define REASON_NAME(reason, name, words) [REASON_##reason] = (name),
    static const char *const names[REASON_COUNT] = {SLEEP_REASONS(REASON_NAME)};
    double share_ns = (double)sleep->weight.sure_ns * total->sure_factor +
                      (double)sleep->weight.doubtful_ns * total->doubtful_factor;
    if (share_ns <= 0 || total->rest.time_ns <= 0)
        return;
    struct sleep_row row = total->rest;
    row.stack = sleep->stack == NO_STACK ? UNKNOWN : (int64_t)sleep->stack;
    row.reason = names[sleep->reason];
    /* Rounded up, so that no few nanoseconds are left with no place. */
    if (share_ns + 1 < (double)row.time_ns)
        row.time_ns = (wide_int)share_ns + 1;
    total->rest.time_ns -= row.time_ns;
    profile_add(profile, ROWS_SLEEPS, &row);
}

static void divide_totals(const struct totals *totals, struct state_reader *reader)
{
    struct total *total;
    FOR_EACH_RECORD (sleep_record, sleep, reader, RECORD_SLEEP)
        if ((total = total_of(totals, reader, sleep)) != NULL)
            add_weight(total, sleep);
    for (size_t index = 0; index < totals->count; index++)
        choose_factors(&totals->items[index]);
    FOR_EACH_RECORD (sleep_record, sleep, reader, RECORD_SLEEP)
        if (has_reason(sleep) && (total = total_of(totals, reader, sleep)) != NULL)
            add_place(reader->profile, total, sleep);
    for (size_t index = 0; index < totals->count; index++)
        if (totals->items[index].rest.time_ns > 0)
            profile_add(reader->profile, ROWS_SLEEPS, &totals->items[index].rest);
}

void sleeps_estimate(struct state_reader *reader)
{
    struct profile *profile = reader->profile;
    struct totals totals = {
        .items = calloc(profile->sets[ROWS_THREAD_STATES].count + 1, sizeof *totals.items)};
    table_init(&totals.by_key);
    if (totals.items && gather_totals(&totals, profile))
        divide_totals(&totals, reader);
    else
        profile->out_of_memory = true;
    table_release(&totals.by_key);
    free(totals.items);
}
