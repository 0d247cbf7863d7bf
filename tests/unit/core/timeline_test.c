#include "common/core/ledger.h"
#include "common/profile/checks/invariants.h"
#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"
#include "common/profile/state/state.h"
#include "common/sources/mpi/rows.h"
#include "common/sources/samples/rows.h"
#include "common/sources/timeline/items.h"
#include "common/sources/timeline/size.h"
#include "common/sources/timeline/states.h"
#include "tests/unit/core/isolated.h"
#include "tests/unit/core/seeded_profile.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

/* A made-up process, whose ticks are nanoseconds. */
enum { MOST_BLOCKS = 160, START = 1000, FIRST_WIDTH = 1 << FIRST_WIDTH_BITS };

static struct state {
    struct block blocks[MOST_BLOCKS];
    size_t count;
} state;
static struct process_record *process;
static struct bins bins;

static void *allocate(enum record_kind kind, size_t bytes)
{
    struct block *block = state.blocks;
    while (block < state.blocks + state.count &&
           (block->kind != kind || (block->record_count + 1) * bytes > sizeof block->records))
        block++;
    if (block == state.blocks + state.count) {
        if (++state.count > MOST_BLOCKS)
            abort();
        *block = (struct block){kind, 0, (uint32_t)bytes, 0, {0}};
    }
    return block->records + block->record_count++ * bytes;
}

static void begin_process(void)
{
    state.count = 0;
    process = allocate(RECORD_PROCESS, sizeof *process);
    *process = (struct process_record){STATE_MAGIC,
                                       .ranks = 1,
                                       .first_mark = {1, 1},
                                       .last_mark = {2, 2},
                                       .run_start_ticks = START,
                                       .real_start_ticks = START,
                                       .run_is_closed = true,
                                       .end = "exit"};
    bins = (struct bins){allocate(RECORD_TIMELINE, sizeof *bins.record), process,
                         .allocate = allocate};
    bins.record->is_on = true;
    bins_begin(&bins, FIRST_WIDTH);
}

static struct thread_record *add_thread(uint32_t number)
{
    struct thread_record *thread = allocate(RECORD_THREAD, sizeof *thread);
    thread->number = number;
    thread->role = number ? ROLE_APPLICATION : ROLE_MAIN;
    thread->origin_ticks = thread->ledger.since_ticks = START;
    thread->ledger.check_ticks = UINT64_MAX;
    return thread;
}

static void read_state(const struct state *from, struct profile *profile)
{
    const struct block *list[MOST_BLOCKS];
    for (size_t index = 0; index < from->count; index++)
        list[index] = &from->blocks[index];
    profile_init(profile);
    CU_ASSERT(profile_add_state(profile, list, from->count));
    profile_normalize(profile);
    char problem[256];
    CU_ASSERT(profile_check(profile, problem, sizeof problem));
}

static void add_states(struct thread_record *thread, uint64_t ticks)
{
    uint64_t totals[THREAD_STATE_COUNT];
    ledger_totals(&thread->ledger, START, ticks, totals);
    states_add(&bins, thread, &thread->binned, totals, ticks);
}

enum { INTERVALS = 400 };

struct interval {
    uint64_t from, to;
    enum thread_state state;
};

/* Intervals of any order of length. Some useful ones turn out to have been MPI. */
static uint64_t live(struct thread_record *thread, struct interval *intervals, bool has_moves,
                     uint64_t *seed)
{
    static const enum thread_state states[] = {THREAD_USEFUL, THREAD_MPI, THREAD_USEFUL, THREAD_IO};
    struct ledger *ledger = &thread->ledger;
    uint64_t now = START, bin_end = 0;
    for (struct interval *next = intervals; next < intervals + INTERVALS; next++) {
        *next = (struct interval){now, now + 1 + seeded_below(seed, 1U << seeded_below(seed, 29)),
                                  (enum thread_state)ledger->state};
        now = next->to;
        if (now >= bin_end) {
            add_states(thread, next->from);
            add_states(thread, now);
            bin_end = bins_next_start(&bins, now, 0);
        }
        ledger_switch(ledger, states[seeded_below(seed, COUNT_OF(states))], now);
        if (has_moves && next->state == THREAD_USEFUL && seeded_below(seed, 4) == 0) {
            ledger_move(ledger, THREAD_USEFUL, next->state = THREAD_MPI, now - next->from);
            bin_end = 0;
        }
    }
    return now;
}

static wide_int true_ns(const struct interval *intervals, int wanted, uint64_t from, uint64_t to)
{
    uint64_t ns = 0;
    for (const struct interval *each = intervals; each < intervals + INTERVALS; each++)
        if ((int)each->state == wanted)
            ns += excess_u64(min_u64(each->to, to), max_u64(each->from, from));
    return ns;
}

static wide_int column_sum(const struct profile *profile, enum row_kind kind, size_t offset)
{
    wide_int sum = 0;
    for (size_t index = 0; index < profile->sets[kind].count; index++)
        sum += *(const wide_int *)((const char *)profile_row(profile, kind, index) + offset);
    return sum;
}

#define SUM(profile, kind, tag, member) column_sum(profile, kind, offsetof(struct tag, member))

TEST(seeded_threads_have_their_true_bins_and_those_sum_to_the_totals)
{
    enum { ROUNDING_NS = 1000 };
    static struct interval intervals[INTERVALS], ignored[INTERVALS];
    for (uint64_t run = 0; run < 20; run++) {
        uint64_t seed = run;
        begin_process();
        struct thread_record *threads[MOST_THREAD_SERIES + 2];
        uint32_t count = run ? 1 + seeded_below(&seed, 4) : COUNT_OF(threads);
        uint64_t main_end = 0, end = 0;
        for (uint32_t number = 0; number < count; number++) {
            threads[number] = add_thread(number);
            end = max_u64(end, live(threads[number], number ? ignored : intervals, run % 2, &seed));
            main_end = number ? main_end : end;
        }
        process->run_end_ticks = process->real_end_ticks = end;
        for (uint32_t number = 0; number < count; number++) {
            add_states(threads[number], threads[number]->ledger.since_ticks);
            ledger_totals(&threads[number]->ledger, START, end, threads[number]->at_run_end_ticks);
        }
        struct profile profile;
        read_state(&state, &profile);

        wide_int left_ns[2][TIME_STATE_COUNT] = {{0}}, zeros[2][TIME_STATE_COUNT] = {{0}};
        wide_int useful_ns = 0;
        FOR_EACH_ROW (thread_state_row, row, &profile, ROWS_THREAD_STATES) {
            left_ns[row->thread == 0][state_named(row->state)] += row->time_ns;
            useful_ns += state_named(row->state) == THREAD_USEFUL ? row->time_ns : 0;
        }
        FOR_EACH_ROW (timeline_state_row, row, &profile, ROWS_TIMELINE_STATES) {
            left_ns[row->thread == 0][state_named(row->state)] -= row->time_ns;
            uint64_t from = START + (uint64_t)row->start_ns, to = from + (uint64_t)row->width_ns;
            wide_int error_ns =
                row->time_ns - true_ns(intervals, state_named(row->state), from, to);
            CU_ASSERT(row->thread != 0 || to > main_end || llabs((int64_t)error_ns) < ROUNDING_NS);
            CU_ASSERT((end - START) / (uint64_t)row->width_ns >= MOST_BINS / 2);
        }
        CU_ASSERT_EQUAL(memcmp(left_ns, zeros, sizeof zeros), 0);
        CU_ASSERT(SUM(&profile, ROWS_TIMELINE_THREADS, timeline_thread_row, useful_ns) ==
                  useful_ns);
        profile_release(&profile);
    }
}

static struct item add_site(int number)
{
    struct mpi_site_record *site = allocate(RECORD_MPI_SITE, sizeof *site);
    snprintf(site->label.name, sizeof site->label.name, "MPI_%d", number);
    return (struct item){ITEM_MPI_CALL, site, 0};
}

/* One call, which the scan at the end of its bin finds. */
static void call(struct scan *scan, struct item item, uint64_t ticks)
{
    struct mpi_site_record *site = item.record;
    site->timing.calls++;
    site->timing.ticks += ticks;
    site->bytes[SENT] += 7;
    scan_item(scan, item, false);
}

TEST(a_site_that_turns_hot_late_gets_in_among_more_than_fit)
{
    enum { SITES = 3 * TOP_LIST_ITEMS, SCANS = 1000, LATE_SCANS = 100, HOT = FIRST_WIDTH / 4 };
    begin_process();
    add_thread(0);
    struct item sites[SITES];
    for (int number = 0; number < SITES; number++)
        sites[number] = add_site(number);
    uint64_t now = START;
    for (int round = 0; round < SCANS; round++) {
        struct scan scan = scan_begin(&bins, now += FIRST_WIDTH);
        for (int number = 0; number < SITES - 1; number++)
            call(&scan, sites[number], 1000 + (uint64_t)number);
        if (round >= SCANS - LATE_SCANS)
            call(&scan, sites[SITES - 1], HOT);
        scan_end(&scan);
        bins.record->scanned_ticks = now;
    }
    process->run_end_ticks = process->real_end_ticks = now;
    struct profile profile;
    read_state(&state, &profile);
    wide_int hot_ns = 0, rest_ns = 0;
    const char *hot = ((struct site_label *)sites[SITES - 1].record)->name;
    FOR_EACH_ROW (timeline_mpi_call_row, row, &profile, ROWS_TIMELINE_MPI_CALLS) {
        rest_ns += row->rest ? row->time_ns : 0;
        if (!row->rest && strcmp(row->name, hot) == 0 &&
            row->start_ns + row->width_ns > (int64_t)(SCANS - LATE_SCANS) * FIRST_WIDTH)
            hot_ns += row->time_ns;
    }
    CU_ASSERT(hot_ns == (wide_int)LATE_SCANS * HOT && rest_ns > 0);
    CU_ASSERT(SUM(&profile, ROWS_TIMELINE_MPI_CALLS, timeline_mpi_call_row, time_ns) ==
              SUM(&profile, ROWS_MPI_CALLS, mpi_call_row, time_ns));
    CU_ASSERT(SUM(&profile, ROWS_TIMELINE_BYTES, timeline_bytes_row, bytes_sent) ==
              SUM(&profile, ROWS_MPI_CALLS, mpi_call_row, bytes_sent));
    profile_release(&profile);
}

/* A fifth of the time is one line's, in a library that has far more functions than fit. */
TEST(a_line_whose_time_is_in_many_cheap_stacks_keeps_it)
{
    enum { HOT_STACKS = 40, CHEAP_STACKS = 1000, CHEAP_NS = 100, HOT_NS = 10000, SCANS = 200 };
    static struct sample_record samples[HOT_STACKS + CHEAP_STACKS];
    begin_process();
    uint64_t now = START, cheap_ns = 0, first_half_ns = 0;
    for (int round = 0; round < SCANS; round++) {
        struct scan scan = scan_begin(&bins, now += FIRST_WIDTH);
        for (uint64_t stack = 0; stack < COUNT_OF(samples); stack++) {
            samples[stack].frame = (struct frame_record){stack, .caller = stack};
            samples[stack].weight.time_ns +=
                stack < HOT_STACKS ? HOT_NS : 1 + hash_add(now, stack) % (2 * CHEAP_NS - 1);
            scan_item(&scan, (struct item){ITEM_SAMPLE, &samples[stack], 0}, false);
        }
        bins.record->samples_scanned_ticks = now;
    }
    for (size_t bin = 0; bin < MOST_COARSE_BINS; bin++)
        for (size_t index = 0; bins.lists[bin] && index < bins.lists[bin]->count; index++) {
            uint32_t stack = (uint32_t)bins.lists[bin]->keys[index];
            uint64_t ns = stack < HOT_STACKS ? 0 : bins.lists[bin]->figures[index].values[0];
            cheap_ns += ns;
            first_half_ns += stack < HOT_STACKS + CHEAP_STACKS / 2 ? ns : 0;
        }
    double true_ns = 1.0 * SCANS * CHEAP_STACKS * CHEAP_NS;
    CU_ASSERT_DOUBLE_EQUAL(cheap_ns / true_ns, 1, 0.02);
    CU_ASSERT_DOUBLE_EQUAL(first_half_ns / true_ns, 0.5, 0.05);
}

static struct state at_kill;
static volatile sig_atomic_t is_doubling, was_killed;

/* What a kill would leave in the file. */
static void copy_state(int signal_number)
{
    (void)signal_number;
    if (!is_doubling || was_killed)
        return;
    memcpy(at_kill.blocks, state.blocks, state.count * sizeof *state.blocks);
    at_kill.count = state.count;
    was_killed = true;
}

static void fill_all_bins(void)
{
    uint64_t seed = 1, now = START;
    begin_process();
    struct thread_record *thread = add_thread(0);
    struct item sites[] = {add_site(0), add_site(1), add_site(2)};
    for (int bin = 0; bin < MOST_BINS; bin++) {
        uint64_t ticks = seeded_below(&seed, FIRST_WIDTH - 1);
        ledger_switch(&thread->ledger, THREAD_MPI, now + ticks);
        ledger_switch(&thread->ledger, THREAD_USEFUL, now += FIRST_WIDTH - (bin == MOST_BINS - 1));
        add_states(thread, now);
        struct scan scan = scan_begin(&bins, now);
        call(&scan, sites[bin % COUNT_OF(sites)], ticks);
        scan_end(&scan);
        bins.record->scanned_ticks = now;
    }
    process->run_end_ticks = process->real_end_ticks = now + 1;
    ledger_totals(&thread->ledger, START, now + 1, thread->at_run_end_ticks);
}

ISOLATED_TEST(a_kill_at_any_moment_of_a_doubling_changes_no_row)
{
    enum { KILLS = 100, PERIOD_US = 97 };
    struct profile whole, killed;
    fill_all_bins();
    REQUIRE(bins.record->doublings == 0);
    bins_reach(&bins, process->run_end_ticks);
    read_state(&state, &whole);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = copy_state}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, PERIOD_US}, {0, PERIOD_US}}, NULL);
    for (int kills = 0; kills < KILLS; kills++) {
        for (was_killed = false; !was_killed; is_doubling = false) {
            fill_all_bins();
            is_doubling = true;
            bins_reach(&bins, process->run_end_ticks);
        }
        read_state(&at_kill, &killed);
        CU_ASSERT(profiles_are_equal(&killed, &whole));
        profile_release(&killed);
    }
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    profile_release(&whole);
}

/* Rank n is useful for n + 1 nanoseconds in each of its first bins, which are 1 ms wide on the even
 * ranks, and twice that on the odd ones. */
static void add_rank(struct profile *profile, int64_t rank, int sites)
{
    int64_t width_ns = FIRST_WIDTH << rank % 2, coarse_ns = width_ns << COARSE_BITS;
    profile_add(profile, ROWS_RANKS, &(struct rank_row){.rank = rank});
    for (int64_t bin = 0; bin < MOST_BINS; bin++)
        profile_add(
            profile, ROWS_TIMELINE_STATES,
            &(struct timeline_state_row){rank, 0, "useful", bin * width_ns, width_ns, rank + 1});
    for (int site = 0; site < sites; site++)
        for (int64_t bin = 0; bin < MOST_COARSE_BINS; bin++)
            profile_add(profile, ROWS_TIMELINE_MPI_CALLS,
                        &(struct timeline_mpi_call_row){0, "MPI_Send", "module", site, rank, 0,
                                                        bin * coarse_ns, coarse_ns,
                                                        (wide_int)1 << site, 1, 0, 0});
}

TEST(folded_ranks_keep_the_sum_least_and_most_of_each_bin_at_the_jobs_width)
{
    enum { RANKS = 10 };
    struct outliers outliers = {0};
    struct profile job, parts[RANKS];
    for (int64_t rank = 0; rank < RANKS; rank++) {
        profile_init(&parts[rank]);
        add_rank(&parts[rank], rank, 1);
        profile_normalize(&parts[rank]);
        outliers_add(&outliers, &parts[rank]);
    }
    struct listed_ranks listed = {1, {0}, outliers_list(&outliers, 1).bin_ns};
    profile_init(&job);
    for (int64_t rank = 0; rank < RANKS; rank++) {
        profile_fold_unlisted(&parts[rank], &listed, &job);
        profile_merge(&job, &parts[rank]);
        profile_release(&parts[rank]);
    }
    CU_ASSERT_EQUAL(job.sets[ROWS_TIMELINE_EXTREMES].count, MOST_BINS);
    CU_ASSERT_EQUAL(job.sets[ROWS_TIMELINE_STATES].count, MOST_BINS / 2 + MOST_BINS);
    FOR_EACH_ROW (timeline_extreme_row, row, &job, ROWS_TIMELINE_EXTREMES) {
        /* Ranks 2, 4, 6 and 8 have ended by half time, and until then have two bins in one. */
        bool is_early = row->start_ns < (int64_t)MOST_BINS * FIRST_WIDTH;
        CU_ASSERT(row->ranks == (is_early ? 9 : 5) && row->min == 2 &&
                  row->max == (is_early ? 18 : 10) && row->sum == (is_early ? 78 : 30));
    }
    profile_release(&job);
}

TEST(many_detailed_ranks_keep_their_sums_and_costliest_sites_in_few_rows)
{
    enum { RANKS = 256, SITES = 24 };
    struct profile job;
    profile_init(&job);
    for (int64_t rank = 0; rank < RANKS; rank++)
        add_rank(&job, rank, SITES);
    profile_normalize(&job);
    REQUIRE(job.sets[ROWS_TIMELINE_MPI_CALLS].count > MOST_ITEM_ROWS);
    profile_cap_names(&job);
    CU_ASSERT(job.sets[ROWS_TIMELINE_MPI_CALLS].count < MOST_ITEM_ROWS);
    wide_int hottest_ns = 0, bins_in_all = (wide_int)RANKS * MOST_COARSE_BINS;
    FOR_EACH_ROW (timeline_mpi_call_row, row, &job, ROWS_TIMELINE_MPI_CALLS) {
        CU_ASSERT(row->rest == (row->name == NULL) && row->offset != 0);
        hottest_ns += row->offset == SITES - 1 ? row->time_ns : 0;
    }
    CU_ASSERT(hottest_ns == bins_in_all << (SITES - 1));
    CU_ASSERT(SUM(&job, ROWS_TIMELINE_MPI_CALLS, timeline_mpi_call_row, time_ns) ==
              bins_in_all * ((1 << SITES) - 1));
    profile_release(&job);
}
