#include "common/sources/timeline/recorder.h"

#include "common/base/surroundings.h"
#include "common/core/alternate_stack.h"
#include "common/core/kernel/scheduler.h"
#include "common/core/ledger.h"
#include "common/core/process/this_process.h"
#include "common/core/state_file.h"
#include "common/core/thread.h"
#include "common/sources/timeline/items.h"
#include "common/sources/timeline/states.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

/* Scans take at most this part of one thread's time, so with thousands of sites they skip the
 * early, narrow bins. The share of some time can be saved up for a burst. */
enum { TIME_PER_SCAN = 200, MOST_SAVED_NS = NS_PER_S / 4 };

static struct {
    atomic_bool is_open;
    atomic_bool is_locked;
    struct bins bins;
    struct block *open_blocks[RECORD_KIND_COUNT];
    uint64_t bin_end_ticks; /* as a thread last saw it */
    uint64_t paid_until_ticks;
    uint64_t resumed_bin_end_ticks; /* real */
    uint64_t next_zero_ticks, next_uncertainty_ns;
} recorder;

static uint64_t load(const uint64_t *field)
{
    return __atomic_load_n(field, __ATOMIC_RELAXED);
}

static void store(uint64_t *field, uint64_t value)
{
    __atomic_store_n(field, value, __ATOMIC_RELAXED);
}

static void *allocate(enum record_kind kind, size_t bytes)
{
    return state_file_add_record(&recorder.open_blocks[kind], kind, bytes, 0);
}

/* No signal is taken inside the lock, since its handler might never return. Nor is the thread
 * cancelled there. */
struct hold {
    struct cancellation cancellation;
    uint64_t blocked;
    int program_errno;
};

static void end_hold(const struct hold *hold)
{
    signals_mask(SIG_SETMASK, hold->blocked);
    errno = hold->program_errno;
    cancellation_restore(&hold->cancellation);
}

static void unlock(const struct hold *hold)
{
    recorder.is_locked = false;
    end_hold(hold);
}

/* A thread that finds it locked tries again at its next check, and so waits for no other. */
static bool try_lock(struct hold *hold)
{
    if (recorder.is_locked)
        return false;
    hold->program_errno = errno;
    cancellation_hold(&hold->cancellation);
    hold->blocked = signals_mask(SIG_BLOCK, UINT64_MAX);
    if (!atomic_exchange(&recorder.is_locked, true))
        return true;
    end_hold(hold);
    return false;
}

static bool lock(struct hold *hold)
{
    enum { PAUSE_NS = 100000, MOST_PAUSES = 50000 };
    for (int pause = 0; pause < MOST_PAUSES; pause++) {
        if (try_lock(hold))
            return true;
        scheduler_pause(PAUSE_NS);
    }
    return false;
}

/* False while the process is still starting, or once the run has ended. */
static bool get_ready(void)
{
    if (!recorder.is_open || !load(&this_process.record->real_start_ticks))
        return false;
    if (!recorder.bins.record->origin_ticks)
        bins_begin(&recorder.bins, clock_ns_to_ticks(UINT64_C(1) << FIRST_WIDTH_BITS));
    return true;
}

/* `parts` are the ledger's at that moment. */
static void read_totals(const struct thread_record *thread, uint64_t ticks,
                        const struct off_cpu_mark *parts, uint64_t totals[THREAD_STATE_COUNT])
{
    ticks = max_u64(ticks, load(&thread->binned.until_ticks));
    ledger_totals(&thread->ledger, thread->origin_ticks, ticks, totals);
    memcpy(&totals[THREAD_BLOCKED], parts->ticks, sizeof parts->ticks);
}

/* Reads the interval that is open, if it is longer than the one in `interval`. */
static void read_if_longer(struct ledger_interval *interval, const struct thread_record *thread,
                           const struct off_cpu_reading *earlier, uint64_t now_ticks)
{
    /* Checks divide up only useful work. */
    bool is_useful = load(&thread->ledger.state) == THREAD_USEFUL;
    uint64_t start_ticks = is_useful ? earlier->ticks : load(&thread->ledger.since_ticks);
    uint64_t length_ticks = excess_u64(now_ticks, start_ticks) + 1;
    if (length_ticks <= interval->length_ticks)
        return;
    /* A signal handler may jump out of this. */
    interval->length_ticks = 0;
    atomic_signal_fence(memory_order_seq_cst);
    struct off_cpu_mark parts = off_cpu_mark_of(&thread->ledger);
    read_totals(thread, start_ticks, &earlier->parts, interval->totals[0]);
    read_totals(thread, now_ticks, &parts, interval->totals[1]);
    atomic_signal_fence(memory_order_seq_cst);
    interval->length_ticks = length_ticks;
}

/* In two steps, so that a long interval is not mixed with what came before it. */
static void add_interval(struct thread_record *thread, const struct ledger_interval *interval)
{
    for (size_t end = 0; end < COUNT_OF(interval->totals); end++)
        states_add(&recorder.bins, thread, &thread->binned, interval->totals[end],
                   states_end_ticks(interval->totals[end], thread->origin_ticks));
}

/* A pause or a reset may have overtaken it. */
static void add_unbinned(struct thread_record *thread)
{
    uint64_t start_ticks = states_end_ticks(thread->unbinned.totals[0], thread->origin_ticks);
    if (thread->unbinned.length_ticks &&
        start_ticks >= max_u64(thread->binned.until_ticks, this_process.record->run_start_ticks))
        add_interval(thread, &thread->unbinned);
    thread->unbinned.length_ticks = 0;
}

static void add_states(struct thread_record *thread, const struct off_cpu_reading *earlier,
                       uint64_t now_ticks)
{
    struct ledger_interval interval = {0};
    read_if_longer(&interval, thread, earlier, now_ticks);
    add_interval(thread, &interval);
    uint64_t end_ticks = bins_next_start(&recorder.bins, now_ticks, 0);
    store(&thread->ledger.listen_ticks, end_ticks);
    store(&recorder.bin_end_ticks, end_ticks);
}

struct scanning {
    struct scan scan;
    bool takes_samples;
};

static struct item item_at(struct block *block, enum item_kind kind, size_t index)
{
    return (struct item){kind, block->records + index * block->record_bytes, block->thread};
}

static size_t count_records(const struct block *block)
{
    return __atomic_load_n(&block->record_count, __ATOMIC_RELAXED);
}

static void scan_block(struct block *block, void *argument)
{
    struct scanning *scanning = argument;
    enum item_kind kind = item_kind_in(block);
    if (kind == ITEM_KIND_COUNT || (kind == ITEM_SAMPLE && !scanning->takes_samples))
        return;
    for (size_t index = 0, count = count_records(block); index < count; index++)
        scan_item(&scanning->scan, item_at(block, kind, index), false);
}

static void note_rss(const struct scan *scan)
{
    int64_t bytes = usage_rss_bytes();
    if (bytes == UNKNOWN)
        return;
    /* The process has been asleep since the scan was due. */
    bins_note_rss(scan->bins, scan->of_sites.to_ticks, (uint64_t)bytes);
    bins_note_rss(scan->bins, scan->now_ticks, (uint64_t)bytes);
}

/* Returns when the next scan can be afforded. */
static uint64_t pay_for_scan(uint64_t now_ticks, int64_t cost_ns)
{
    uint64_t saved_ticks = bins_ticks_of(&recorder.bins, MOST_SAVED_NS);
    recorder.paid_until_ticks =
        max_u64(recorder.paid_until_ticks, excess_u64(now_ticks, saved_ticks)) +
        bins_ticks_of(&recorder.bins, (uint64_t)cost_ns * TIME_PER_SCAN);
    return max_u64(now_ticks, recorder.paid_until_ticks);
}

static void scan_records(void *takes_samples)
{
    struct bins *bins = &recorder.bins;
    struct timeline_record *record = bins->record;
    /* The thread may lose its core meanwhile, which is no cost of the scan. */
    int64_t began_ns = scheduler_cpu_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t now_ticks = clock_ticks();
    struct scanning scanning = {scan_begin(bins, now_ticks), *(bool *)takes_samples};
    state_file_visit_blocks(scan_block, &scanning);
    scan_end(&scanning.scan);
    note_rss(&scanning.scan);
    record->scanned_ticks = now_ticks;
    uint64_t next_ticks =
        pay_for_scan(now_ticks, scheduler_cpu_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns);
    /* The bins may double before then. */
    store(&record->due_ticks, max_u64(next_ticks, bins_next_start(bins, next_ticks, 0)));
    if (!scanning.takes_samples)
        return;
    record->samples_scanned_ticks = now_ticks;
    record->samples_due_ticks = bins_next_start(bins, now_ticks, COARSE_BITS);
}

static void scan_if_due(uint64_t now_ticks)
{
    const struct timeline_record *record = recorder.bins.record;
    if (now_ticks >= record->due_ticks)
        alternate_stack_run(scan_records, &(bool){now_ticks >= record->samples_due_ticks});
}

struct bin_end {
    struct thread_record *thread;
    const struct off_cpu_reading *earlier;
    uint64_t now_ticks;
};

static void fill_bin(void *argument)
{
    const struct bin_end *end = argument;
    if (!get_ready())
        return;
    add_unbinned(end->thread);
    add_states(end->thread, end->earlier, end->now_ticks);
    scan_if_due(end->now_ticks);
}

static void end_bin(struct ledger *ledger, const struct off_cpu_reading *earlier,
                    uint64_t now_ticks)
{
    struct hold hold;
    if (clock_is_halted())
        return;
    struct thread_record *thread =
        (void *)((char *)ledger - offsetof(struct thread_record, ledger));
    if (!try_lock(&hold)) {
        /* A team's threads all end their long intervals at once. The ledger's lock guards this. */
        read_if_longer(&thread->unbinned, thread, earlier, now_ticks);
        return;
    }
    alternate_stack_run_quick(fill_bin, &(struct bin_end){thread, earlier, now_ticks});
    unlock(&hold);
}

void timeline_add_sample(uint64_t time_ns)
{
    if (!recorder.is_open)
        return;
    struct timeline_record *record = recorder.bins.record;
    __atomic_fetch_add(&record->unscanned_sample_ns, time_ns, __ATOMIC_RELAXED);
    struct hold hold;
    uint64_t now_ticks = clock_ticks();
    if (now_ticks < load(&record->due_ticks) || clock_is_halted() || !try_lock(&hold))
        return;
    if (get_ready())
        scan_if_due(now_ticks);
    unlock(&hold);
}

static void add_states_now(struct thread_record *thread)
{
    struct off_cpu_reading earlier = off_cpu_read(&thread->ledger);
    add_states(thread, &earlier, clock_ticks());
}

static void listen_at_once(struct thread *thread)
{
    store(&thread->record->ledger.listen_ticks, 1);
}

static void bring_up_to_pause(void)
{
    struct timeline_record *record = recorder.bins.record;
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        add_states_now(thread->record);
        listen_at_once(thread);
    }
    scan_records(&(bool){true});
    store(&record->due_ticks, 0);
    record->samples_due_ticks = 0;
    store(&recorder.bin_end_ticks, 0);
    uint64_t lost_ticks = this_process.record->halts.lost_ticks;
    recorder.resumed_bin_end_ticks =
        bins_next_start(&recorder.bins, clock_real_ticks() - lost_ticks, 0) + lost_ticks;
}

/* What is put into the bins later is taken to lie after the pause. That does no harm within a bin,
 * and a program may stop and start the profile at every step. */
void recorder_before_resume(void)
{
    struct hold hold;
    if (!recorder.is_open || clock_real_ticks() < recorder.resumed_bin_end_ticks || !lock(&hold))
        return;
    if (get_ready())
        bring_up_to_pause();
    unlock(&hold);
}

void recorder_open(bool is_on)
{
    struct timeline_record *record = state_file_add_single(RECORD_TIMELINE, sizeof *record);
    recorder.bins = (struct bins){record, this_process.record, .allocate = allocate};
    if (!record || !is_on)
        return;
    recorder.is_open = true;
    record->is_on = true;
    off_cpu_listener = end_bin;
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        listen_at_once(thread);
}

void recorder_attach_thread(void)
{
    if (recorder.is_open && !load(&this_thread->record->ledger.listen_ticks))
        store(&this_thread->record->ledger.listen_ticks, max_u64(load(&recorder.bin_end_ticks), 1));
}

static void restart_block(struct block *block, void *unused)
{
    (void)unused;
    enum item_kind kind = item_kind_in(block);
    for (size_t index = 0; kind < ITEM_KIND_COUNT && index < count_records(block); index++)
        item_restart(item_at(block, kind, index));
}

void recorder_restart(void)
{
    struct timeline_record *record = recorder.bins.record;
    struct hold hold;
    if (!record)
        return;
    if (!lock(&hold)) {
        recorder.is_open = false;
        record->is_on = false;
        return;
    }
    record->zero_ticks = recorder.next_zero_ticks;
    record->uncertainty_ns = recorder.next_uncertainty_ns;
    if (recorder.is_open) {
        bins_clear(&recorder.bins);
        state_file_visit_blocks(restart_block, NULL);
        recorder.resumed_bin_end_ticks = 0;
        store(&recorder.bin_end_ticks, 0);
        for (struct thread *thread = threads_first(); thread; thread = thread->next) {
            thread->record->binned = (struct binned_states){0};
            listen_at_once(thread);
        }
    }
    unlock(&hold);
}

/* The ledgers of live threads go on after the run, so the reader cannot do this for them. */
static void bring_up_to_end(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        if (load(&thread->record->ledger.state) != THREAD_ABSENT)
            add_states_now(thread->record);
    /* While the profile is stopped, the counts of OpenMP are yet to be put back. */
    if (!clock_is_halted())
        scan_records(&(bool){true});
}

void recorder_close(void)
{
    struct hold hold;
    off_cpu_listener = NULL;
    bool is_locked = recorder.is_open && lock(&hold);
    if (is_locked && get_ready())
        bring_up_to_end();
    recorder.is_open = false;
    if (is_locked)
        unlock(&hold);
}

void recorder_forget(void)
{
    off_cpu_listener = NULL;
    memset(&recorder, 0, sizeof recorder);
}

static uint64_t ns_since(int64_t monotonic_ns, struct clock_mark now)
{
    return (int64_t)now.monotonic_ns > monotonic_ns ? now.monotonic_ns - (uint64_t)monotonic_ns : 0;
}

static uint64_t real_ticks_at(int64_t monotonic_ns)
{
    struct clock_mark now = clock_mark_now();
    return excess_u64(now.ticks, clock_ns_to_ticks(ns_since(monotonic_ns, now)));
}

void timeline_set_zero(int64_t monotonic_ns, uint64_t uncertainty_ns)
{
    if (!recorder.bins.record)
        return;
    recorder.next_zero_ticks = real_ticks_at(monotonic_ns);
    recorder.next_uncertainty_ns = uncertainty_ns;
}

void timeline_confirm_zero(int64_t monotonic_ns, uint64_t uncertainty_ns)
{
    struct timeline_record *record = recorder.bins.record;
    if (!record)
        return;
    if (!record->zero_ticks)
        record->zero_ticks = real_ticks_at(monotonic_ns);
    struct clock_mark now = clock_mark_now();
    record->later_ns = ns_since(monotonic_ns, now);
    record->later_ticks = now.ticks;
    record->uncertainty_ns = max_u64(record->uncertainty_ns, uncertainty_ns);
}
