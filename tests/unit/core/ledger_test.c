#include "common/core/ledger.h"
#include "tests/unit/core/isolated.h"

#include <pthread.h>
#include <stdatomic.h>

TEST(mpi_inside_a_wait_counts_once)
{
    struct ledger ledger = {.state = THREAD_USEFUL, .since_ticks = 1000};
    ledger_switch(&ledger, THREAD_OPENMP_WAIT, 1010);
    enum thread_state outer = ledger_switch(&ledger, THREAD_MPI, 1030);
    ledger_switch(&ledger, outer, 1330);
    uint64_t totals[THREAD_STATE_COUNT], expected[THREAD_STATE_COUNT] = {10, 300, 20 + 70};
    ledger_totals(&ledger, 1000, 1400, totals);
    CU_ASSERT_EQUAL(memcmp(totals, expected, sizeof totals), 0);
}

TEST(a_move_takes_no_more_than_there_is)
{
    struct ledger ledger = {.ticks = {50, 5}};
    ledger_move(&ledger, THREAD_USEFUL, THREAD_MPI, 80);
    CU_ASSERT(ledger.ticks[THREAD_USEFUL] == 0 && ledger.ticks[THREAD_MPI] == 55);
}

TEST(a_move_takes_no_work_from_before_the_run)
{
    struct ledger ledger = {.ticks = {50, 5}, .useful_before_run_ticks = 30};
    ledger_move(&ledger, THREAD_USEFUL, THREAD_MPI, 40);
    CU_ASSERT(ledger.ticks[THREAD_USEFUL] == 30 && ledger.ticks[THREAD_MPI] == 25);
}

TEST(an_owner_stopped_in_mid_switch_is_not_charged_twice)
{
    /* The 40 ticks since 100 are charged, but since_ticks has not moved yet. */
    struct ledger ledger = {.state = THREAD_MPI, .since_ticks = 100, .ticks = {100, 40}};
    uint64_t totals[THREAD_STATE_COUNT];
    ledger_totals(&ledger, 0, 150, totals);
    CU_ASSERT(totals[THREAD_USEFUL] == 100 && totals[THREAD_MPI] == 50);
}

TEST(a_reader_whose_clock_is_behind_adds_nothing)
{
    struct ledger ledger = {.state = THREAD_MPI, .since_ticks = 100, .ticks = {100}};
    uint64_t totals[THREAD_STATE_COUNT];
    ledger_totals(&ledger, 0, 90, totals);
    CU_ASSERT(totals[THREAD_USEFUL] == 100 && totals[THREAD_MPI] == 0);
}

static enum thread_state switched_state(uint64_t state)
{
    return state_is_off_cpu((int)state) ? THREAD_USEFUL : (enum thread_state)state;
}

TEST(seeded_switches_and_moves_agree_with_a_tally_and_sum_to_the_time)
{
    for (uint64_t run = 0; run < 50; run++) {
        uint64_t seed = run, start = seeded_below(&seed, 1000), now = start, sum = 0;
        uint64_t expected[THREAD_STATE_COUNT] = {0}, totals[THREAD_STATE_COUNT];
        struct ledger ledger = {.state = THREAD_USEFUL, .since_ticks = start};
        enum thread_state state = THREAD_USEFUL;
        for (int step = 0; step < 200; step++) {
            uint64_t ticks = seeded_below(&seed, 5000);
            enum thread_state next = switched_state(seeded_below(&seed, THREAD_STATE_COUNT));
            if (seeded_below(&seed, 4) == 0) {
                ledger_move(&ledger, state, next, ticks);
                ticks = min_u64(ticks, expected[state]);
                expected[state] -= ticks;
                expected[next] += ticks;
            } else {
                ledger_switch(&ledger, next, now += ticks);
                expected[state] += ticks;
                state = next;
            }
        }
        expected[state] += 7;
        ledger_totals(&ledger, start, now + 7, totals);
        for (int each = 0; each < THREAD_STATE_COUNT; each++)
            sum += totals[each];
        CU_ASSERT(sum == now + 7 - start && memcmp(totals, expected, sizeof totals) == 0);
    }
}

static atomic_bool stop;

static void *keep_switching(void *ledger)
{
    for (uint64_t now = 1; !stop; now++)
        ledger_switch(ledger, switched_state(now % THREAD_STATE_COUNT), now);
    return NULL;
}

TEST(totals_read_from_another_thread_sum_to_the_time)
{
    const uint64_t far_ahead = UINT64_C(1) << 50;
    struct ledger ledger = {0};
    pthread_t owner;
    REQUIRE(pthread_create(&owner, NULL, keep_switching, &ledger) == 0);
    while (!__atomic_load_n(&ledger.since_ticks, __ATOMIC_RELAXED))
        sched_yield();
    int wrong = 0;
    for (int read = 0; read < 20000; read++) {
        uint64_t totals[THREAD_STATE_COUNT], sum = 0;
        ledger_totals(&ledger, 0, far_ahead, totals);
        for (int state = 0; state < THREAD_STATE_COUNT; state++)
            sum += totals[state];
        wrong += sum != far_ahead;
    }
    stop = true;
    pthread_join(owner, NULL);
    CU_ASSERT_EQUAL(wrong, 0);
}
