/* One site under a simulated clock, whose ticks are nanoseconds. */
#include "common/core/untimed.h"
#include "common/sources/mpi/rows.h"
#include "tests/unit/core/isolated.h"

#include <stdio.h>
#include <unistd.h>

#define US UINT64_C(1000)
#define MS UINT64_C(1000000)
#define STEP (4 * MS)
enum { READ_TICKS = 10 };

static struct simulation {
    struct mpi_site_record site;
    struct ledger ledger;
    uint64_t now, next_step, steps;
    uint64_t interrupt_ticks; /* that come with each step */
    uint64_t in_calls_ticks, in_long_calls_ticks, in_work_ticks, calls;
    uint64_t random, timing_random;
    bool long_calls_sleep;
} sim;

static uint64_t between(uint64_t least, uint64_t most)
{
    sim.random = sim.random * UINT64_C(6364136223846793005) + 1;
    return least + (sim.random >> 24) % (most - least + 1);
}

static void start(uint64_t seed)
{
    static const uint64_t time[2];
    coarse_clock = (struct coarse_clock){time, STEP, STEP};
    clock_traits.read_cost_ticks = READ_TICKS;
    sim = (struct simulation){.now = NS_PER_S, .random = seed, .timing_random = ~seed};
    sim.ledger.since_ticks = sim.now;
    sim.next_step = sim.now + between(1, STEP);
    sim.interrupt_ticks = seed % 2 ? 60 * US : 3 * US;
}

static uint64_t read_coarse(void)
{
    return sim.steps * STEP;
}

/* Returns how long it took, with its interrupts. */
static uint64_t spend(uint64_t ticks)
{
    uint64_t start_ticks = sim.now;
    for (sim.now += ticks; sim.next_step <= sim.now; sim.next_step += STEP) {
        sim.steps++;
        sim.now += sim.interrupt_ticks;
    }
    return sim.now - start_ticks;
}

static void work(uint64_t ticks)
{
    sim.in_work_ticks += spend(ticks);
}

static void nap(uint64_t ticks)
{
    work(ticks);
    sim.ledger.ticks[THREAD_BLOCKED] += ticks;
}

/* As on a real clock, timing a call lengthens it by one read. */
static void call(uint64_t ticks)
{
    struct sampled_call sampled = {
        &sim.site.timing, &sim.site.sampled_timing, &sim.ledger, THREAD_MPI, read_coarse(), 0};
    bool is_timed = !timing_skips_call(&sim.site.timing);
    if (is_timed)
        ledger_switch(&sim.ledger, THREAD_MPI, sim.now);
    else if (sim.long_calls_sleep && timing_is_long(ticks))
        sim.ledger.ticks[THREAD_BLOCKED] += ticks;
    ticks = spend(ticks + (is_timed ? READ_TICKS : 0));
    sim.in_calls_ticks += ticks;
    sim.in_long_calls_ticks += timing_is_long(ticks) ? ticks : 0;
    sim.calls++;
    sampled.coarse_at_end = read_coarse();
    if (!is_timed && sampled.coarse_at_end == sampled.coarse_at_start)
        return;
    ledger_switch(&sim.ledger, THREAD_USEFUL, sim.now);
    if (!is_timed) {
        untimed_note_step(&sampled);
        return;
    }
    sim.site.timing.calls++;
    timing_add(&sim.site.timing, ticks);
    untimed_end_gap(&sampled, ticks, &sim.timing_random);
}

static void short_calls(uint64_t count, uint64_t most_work_ticks)
{
    while (count-- > 0) {
        work(between(0, most_work_ticks));
        call(between(200, 400));
    }
}

/* So quick that the gaps get more calls than usual. */
static void tiny_calls(uint64_t count)
{
    while (count-- > 0) {
        work(between(0, 20));
        call(between(20, 40));
    }
}

static void long_calls(uint64_t count, uint64_t ticks)
{
    while (count-- > 0) {
        work(between(0, 200));
        call(between(ticks / 2, ticks * 3 / 2));
    }
}

/* Beyond the random one in 128, timing may take 0.5% of all time and twice that of long calls. */
static uint64_t most_timed_calls(void)
{
    uint64_t allowed_ticks = (sim.now - NS_PER_S) / 200 + 2 * sim.in_long_calls_ticks;
    return sim.calls / 100 + 1024 + allowed_ticks / (UINT64_C(8) * READ_TICKS);
}

static void check_seeds(void (*mix)(void), uint64_t seeds, uint64_t error_percent)
{
#ifndef __OPTIMIZE__
    /* As under a sanitizer or qemu. All would take minutes, and the plain build runs those. */
    seeds = 1;
#endif
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        start(seed);
        mix();
        ledger_switch(&sim.ledger, THREAD_USEFUL, sim.now);
        uint64_t ticks = sim.site.timing.ticks;
        uint64_t error = max_u64(ticks, sim.in_calls_ticks) - min_u64(ticks, sim.in_calls_ticks);
        CU_ASSERT(100 * error <= error_percent * sim.in_calls_ticks);
        CU_ASSERT(sim.ledger.ticks[THREAD_USEFUL] + 2 * STEP >= sim.in_work_ticks * 99 / 100);
        CU_ASSERT_EQUAL(sim.site.timing.calls, sim.calls);
        CU_ASSERT_EQUAL(ticks, sim.ledger.ticks[THREAD_MPI]);
        CU_ASSERT(sim.site.timing.timed_calls <= most_timed_calls());
    }
}

#define MIX(name, seeds, error_percent)                                                            \
    static void mix_##name(void);                                                                  \
    ISOLATED_TEST(name)                                                                            \
    {                                                                                              \
        check_seeds(mix_##name, seeds, error_percent);                                             \
    }                                                                                              \
    static void mix_##name(void)

MIX(a_site_that_turns_from_short_calls_to_long_ones, 200, 2)
{
    short_calls(between(5000, 20000), 100);
    work(500 * MS);
    long_calls(128, between(2 * MS, 10 * MS));
}

MIX(a_site_that_turns_from_long_calls_to_short_ones, 10, 4)
{
    long_calls(20, between(1 * MS, 5 * MS));
    work(500 * MS);
    short_calls(1000000, 100);
}

MIX(a_site_whose_last_call_alone_is_long, 200, 1)
{
    work(100 * MS);
    short_calls(between(5000, 20000), 100);
    call(between(1, 2) * NS_PER_S);
}

MIX(long_calls_interleaved_with_short_ones, 200, 3)
{
    short_calls(20000, 100);
    for (uint64_t ticks = between(50 * US, 2 * MS); sim.in_calls_ticks < 300 * MS;) {
        short_calls(between(0, 100), 100);
        long_calls(1, ticks);
        work(between(0, ticks));
    }
}

MIX(bursts_of_long_calls_between_pieces_of_work, 10, 2)
{
    for (int burst = 0; burst < 30; burst++) {
        short_calls(between(0, 50000), 100);
        work(between(0, 50 * MS));
        long_calls(between(1, 60), between(100 * US, 2 * MS));
    }
}

MIX(rare_calls_of_less_than_a_step, 20, 10)
{
    for (uint64_t ticks = between(500 * US, 2 * MS); sim.in_calls_ticks < 400 * MS;) {
        short_calls(between(5000, 15000), 100);
        long_calls(1, ticks);
        work(between(10 * MS, 20 * MS) * (between(0, 9) == 0));
    }
}

MIX(rare_calls_that_sleep_for_less_than_a_step, 40, 6)
{
    sim.long_calls_sleep = true;
    for (uint64_t ticks = between(100 * US, 3 * MS); sim.in_long_calls_ticks < 250 * MS;) {
        short_calls(between(0, ticks / 200), 100);
        long_calls(1, ticks);
    }
    CU_ASSERT(sim.ledger.ticks[THREAD_BLOCKED] < sim.in_long_calls_ticks / 10);
}

MIX(short_calls_get_none_of_the_sleeps_between, 20, 10)
{
    for (uint64_t ticks = between(100 * US, 3 * MS); sim.in_calls_ticks < 200 * MS;) {
        short_calls(between(0, ticks / 200), 100);
        work(between(0, 1) * between(0, 2 * ticks));
        nap(between(ticks / 2, ticks * 3 / 2));
    }
}

MIX(rare_calls_of_several_steps, 50, 2)
{
    for (int round = 0; round < 20; round++) {
        short_calls(between(5000, 15000), 100);
        long_calls(1, 20 * MS);
        short_calls(between(0, 1000), 100);
        work(between(0, 40 * MS));
    }
}

MIX(rare_calls_that_are_only_somewhat_long, 8, 10)
{
    for (uint64_t ticks = between(20 * US, 200 * US); sim.in_calls_ticks < 4000 * MS;) {
        short_calls(between(0, ticks / 25), 1000);
        long_calls(1, ticks);
    }
}

MIX(such_calls_in_a_tight_loop, 20, 10)
{
    for (uint64_t ticks = between(20 * US, 300 * US); sim.in_calls_ticks < 500 * MS;) {
        short_calls(between(0, 2000), 100);
        long_calls(1, ticks);
    }
}

MIX(short_calls_among_work_get_none_of_it, 20, 10)
{
    short_calls(500000, 10 * US);
}

MIX(bursts_of_short_calls_get_none_of_the_work_between, 10, 10)
{
    for (int burst = 0; burst < 2000; burst++) {
        short_calls(300, 20);
        work(between(0, 2 * MS));
    }
}

MIX(tiny_calls_with_rare_long_ones, 10, 10)
{
    for (uint64_t ticks = between(20 * US, 2 * MS); sim.in_calls_ticks < 500 * MS;) {
        tiny_calls(between(0, ticks / 40));
        long_calls(1, ticks);
    }
}

MIX(tiny_calls_get_none_of_the_sleeps_between, 10, 10)
{
    for (uint64_t ticks = between(100 * US, 3 * MS); sim.in_calls_ticks < 200 * MS;) {
        tiny_calls(between(0, ticks / 20));
        work(between(0, 1) * between(0, 2 * ticks));
        nap(between(ticks / 2, ticks * 3 / 2));
    }
}

MIX(tiny_calls_that_turn_into_longer_ones, 10, 10)
{
    tiny_calls(between(2000000, 2010000));
    long_calls(2000, between(1 * US, 200 * US));
}

ISOLATED_TEST(a_tight_loop_has_ever_fewer_calls_timed)
{
    start(2);
    sim.interrupt_ticks = 0;
    while (sim.calls < 60000)
        call(20);
    uint64_t early = sim.site.timing.timed_calls;
    CU_ASSERT(early > 60000 / 128);
    while (sim.calls < 2060000)
        call(20);
    CU_ASSERT(sim.site.timing.timed_calls - early < 2000000 / 600);
    CU_ASSERT(sim.site.timing.ticks > sim.in_calls_ticks * 99 / 100);
}

ISOLATED_TEST(an_interrupted_call_sets_no_price)
{
    start(2);
    while (sim.site.timing.calls_to_skip < 100)
        call(20);
    sim.next_step = UINT64_MAX;
    for (work(100 * MS); sim.site.timing.calls_to_skip;)
        call(20);
    call(1 * MS);
    call(1 * MS);
    CU_ASSERT_EQUAL(sim.site.timing.ticks, sim.in_calls_ticks);
}

ISOLATED_TEST(a_call_after_the_loss_of_the_core_sets_no_price)
{
    start(2);
    sim.next_step = UINT64_MAX;
    while (sim.site.timing.calls_to_skip < 100)
        call(20);
    for (work(4 * MS); sim.site.timing.calls_to_skip;)
        call(20);
    sim.ledger.ticks[THREAD_CPU_WAIT] += 3 * MS;
    call(3 * US);
    CU_ASSERT_EQUAL(sim.site.timing.ticks, sim.in_calls_ticks);
}

ISOLATED_TEST(without_a_coarse_clock_every_call_is_timed)
{
    start(1);
    coarse_clock.step_ticks = 0;
    short_calls(10000, 100);
    CU_ASSERT_EQUAL(sim.site.timing.timed_calls, 10000);
}

ISOLATED_TEST(the_real_coarse_clock_moves_during_a_sleep)
{
    clock_start();
    if (!coarse_clock_find()) {
        fputs("skipped: this system shares no clock with its processes\n", stderr);
        return;
    }
    uint64_t start_ns = clock_read_ns(CLOCK_REALTIME_COARSE), before = coarse_clock_read();
    usleep(50000);
    uint64_t after = coarse_clock_read(), end_ns = clock_read_ns(CLOCK_REALTIME_COARSE);
    uint64_t ns = coarse_clock_steps(before, after) * coarse_clock.step_ns;
    CU_ASSERT(ns >= 30 * MS && ns <= end_ns - start_ns + coarse_clock.step_ns / 2);
}
