/* Loops of timed polls on a simulated clock, which counts in clock reads. */
#include "libmpiprof/backend/partners.h"
#include "tests/unit/mpi/fake_mpi.h"

#include <string.h>

enum { POLL = 4, PEER = 1 };
#define MILLISECOND UINT64_C(100000)

static struct call *call;
static struct ledger *ledger;

static uint64_t reads(uint64_t count)
{
    return count * clock_traits.read_cost_ticks;
}

static void start(void)
{
    fake_start();
    call = fresh_call();
    ledger = &this_thread->record->ledger;
    ledger->off_cpu.is_measuring = false;
    /* The test may itself have lost its core by now. */
    memset(ledger->off_cpu.cpu_wait_ticks, 0, sizeof ledger->off_cpu.cpu_wait_ticks);
    /* Ahead of the real clock, so that no real time passes. */
    ledger_switch(ledger, THREAD_USEFUL, clock_ticks() + reads(1000) * MILLISECOND * 1000);
    memset(ledger->ticks, 0, sizeof ledger->ticks);
    ledger->useful_before_run_ticks = 0;
    call->site->timing = (struct timing){0};
}

static void pass(enum thread_state state, uint64_t count)
{
    bool is_part = state_is_off_cpu(state);
    ledger_switch_from(ledger, is_part ? THREAD_USEFUL : state, THREAD_USEFUL,
                       ledger->since_ticks + reads(count));
    ledger->ticks[state] += is_part ? reads(count) : 0;
}

static void poll_once(void)
{
    call->start_ticks = ledger->since_ticks;
    call->ticks = reads(POLL);
    pass(THREAD_MPI, POLL);
    call->site->timing.ticks += call->ticks;
    call->site->sampled_timing.calls_accounted = ++call->site->timing.calls;
}

static void miss(int polls, uint64_t between)
{
    for (int each = 0; each < polls; each++) {
        poll_once();
        note_failed_probe(call, PARTNER_ANY);
        polling_note_miss(call, (struct wait_target){WAITS_TO_RECEIVE, PEER, 0, 8}, NULL);
        pass(THREAD_USEFUL, between);
    }
}

static void succeed(void)
{
    poll_once();
    polling_ends(call);
}

static uint64_t recorded(enum wait_manner manner)
{
    const struct table *table = &this_thread->records[RECORD_MPI_WAIT];
    for (size_t index = 0; index <= table->mask; index++) {
        const struct mpi_wait_record *record = table->entries[index].value;
        if (record && record->manner == manner)
            return record->ticks;
    }
    return 0;
}

static bool leaves(uint64_t useful, uint64_t blocked, uint64_t cpu_wait)
{
    return ledger->ticks[THREAD_USEFUL] == reads(useful + blocked + cpu_wait) &&
           ledger->ticks[THREAD_BLOCKED] == reads(blocked) &&
           ledger->ticks[THREAD_CPU_WAIT] == reads(cpu_wait) &&
           ledger->ticks[THREAD_MPI] == call->site->timing.ticks;
}

ISOLATED_TEST(a_tight_spin_is_waiting_however_short)
{
    start();
    miss(10, 1);
    succeed();
    CU_ASSERT(leaves(0, 0, 0));
    CU_ASSERT(recorded(WAIT_SPUN) == 10 * reads(POLL + 1) && recorded(WAIT_POLLED) == 0);
}

ISOLATED_TEST(a_slower_spin_is_waiting_from_its_start_once_it_is_steady)
{
    start();
    miss(100, 5);
    CU_ASSERT(leaves(500, 0, 0));
    miss(10000, 5);
    succeed();
    CU_ASSERT(leaves(0, 0, 0));
}

ISOLATED_TEST(work_between_polls_stays_work)
{
    start();
    miss(10000, 50);
    succeed();
    CU_ASSERT(leaves(500000, 0, 0));
    CU_ASSERT(recorded(WAIT_SPUN) == 0 && recorded(WAIT_POLLED) == 10000 * reads(POLL));
}

ISOLATED_TEST(work_that_loses_its_core_stays_work)
{
    start();
    miss(10, 100);
    poll_once();
    pass(THREAD_CPU_WAIT, 4 * MILLISECOND);
    miss(1, 0);
    pass(THREAD_CPU_WAIT, 4 * MILLISECOND);
    miss(1000, 100);
    succeed();
    CU_ASSERT(leaves(101000, 0, 8 * MILLISECOND));
}

ISOLATED_TEST(work_after_a_long_spin_is_seen_within_a_few_polls)
{
    start();
    miss(50000, 1);
    miss(1000, 100);
    succeed();
    CU_ASSERT(ledger->ticks[THREAD_USEFUL] >= reads(99000));
}

ISOLATED_TEST(bursts_of_polls_between_pieces_of_work_are_no_wait)
{
    start();
    miss(1, 5000);
    for (int piece = 0; piece < 10; piece++) {
        miss(300, 1);
        pass(THREAD_USEFUL, 5000);
    }
    succeed();
    CU_ASSERT(leaves(5000 + 10 * 5300, 0, 0) && recorded(WAIT_SPUN) == 0);
}

/* As in a tight loop, where few polls are timed. */
static void miss_after_gap(uint64_t skipped, uint64_t between)
{
    call->site->timing.calls += skipped;
    pass(THREAD_USEFUL, skipped * between);
    miss(1, between);
}

ISOLATED_TEST(a_long_gap_hides_no_piece_of_work)
{
    start();
    for (int piece = 0; piece < 100; piece++) {
        for (int gap = 0; gap < 3; gap++)
            miss_after_gap(1000, 1);
        pass(THREAD_USEFUL, 5000);
    }
    succeed();
    CU_ASSERT(ledger->ticks[THREAD_USEFUL] >= reads(UINT64_C(98) * 5000));
}

ISOLATED_TEST(a_slower_spin_with_long_gaps_is_waiting)
{
    start();
    miss(1, 5);
    miss_after_gap(200, 5);
    for (int gap = 0; gap < 100; gap++)
        miss_after_gap(1000, 5);
    succeed();
    CU_ASSERT(leaves(0, 0, 0));
}

ISOLATED_TEST(a_spin_outlasts_an_interrupt_and_the_loss_of_its_core)
{
    start();
    miss(50000, 1);
    pass(THREAD_USEFUL, 3000);
    miss(10, 1);
    pass(THREAD_USEFUL, 6000);
    pass(THREAD_CPU_WAIT, MILLISECOND);
    succeed();
    CU_ASSERT(leaves(0, 0, 0));
    CU_ASSERT_EQUAL(ledger->off_cpu.cpu_wait_ticks[THREAD_MPI], reads(MILLISECOND));
}

ISOLATED_TEST(naps_between_polls_are_waiting_and_so_is_the_last)
{
    start();
    pass(THREAD_BLOCKED, 7000);
    for (int nap = 0; nap < 3; nap++) {
        miss(1, 1000);
        pass(THREAD_BLOCKED, MILLISECOND);
    }
    succeed();
    CU_ASSERT(leaves(0, 7000, 0));
    CU_ASSERT_EQUAL(recorded(WAIT_SPUN), 3 * reads(POLL + 1000 + MILLISECOND));
}

ISOLATED_TEST(a_sleep_beside_work_or_io_is_no_nap)
{
    start();
    miss(1, MILLISECOND);
    pass(THREAD_BLOCKED, MILLISECOND);
    miss(1, 0);
    pass(THREAD_IO, MILLISECOND);
    pass(THREAD_BLOCKED, MILLISECOND);
    succeed();
    CU_ASSERT(leaves(MILLISECOND, MILLISECOND + MILLISECOND, 0));
}
