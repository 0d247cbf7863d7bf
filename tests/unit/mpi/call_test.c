#include "libmpiprof/backend/fortran.h"
#include "libmpiprof/backend/wrappers.h"
#include "tests/unit/mpi/fake_mpi.h"

#include <setjmp.h>
#include <stdio.h>

/* As a wrapper, with a frame of its own. `inside` stands for the MPI, and may be NULL. */
__attribute__((noinline)) static void
make_call(enum mpi_function function, enum call_class call_class, int site, void (*inside)(void))
{
    struct call call;
    struct call_frame frame;
    bool is_quick = call_class != CLASS_CALLBACKS &&
                    quick_call_enter(&call, &frame, function, call_class, SITE(site));
    bool counted = is_quick || call_enter(&call, function, SITE(site));
    if (inside)
        inside();
    if (is_quick)
        quick_call_leave(&call, call_class);
    else if (counted)
        call_leave(&call);
}

static struct timing timing_at(enum mpi_function function, int site)
{
    const struct mpi_site_record *record = site_at(function, SITE(site));
    return record ? record->timing : (struct timing){0};
}

static bool is_outside_mpi(void)
{
    return !call_context.frame && this_thread->record->ledger.state == THREAD_USEFUL;
}

static void innermost(void)
{
    for (int n = 0; n < 100; n++)
        make_call(FUNCTION_Comm_rank, CLASS_QUERY, 3, NULL);
}

static void callback(void)
{
    make_call(FUNCTION_Barrier, CLASS_BLOCKING, 2, innermost);
    make_call(FUNCTION_Barrier, CLASS_BLOCKING, 2, NULL);
}

ISOLATED_TEST(nested_calls_share_out_the_ledgers_mpi_time)
{
    fake_start();
    /* The second round finds its sites, and so takes the fast path. */
    for (int round = 0; round < 2; round++)
        make_call(FUNCTION_Comm_free, CLASS_CALLBACKS, 1, callback);
    struct timing outer = timing_at(FUNCTION_Comm_free, 1), middle = timing_at(FUNCTION_Barrier, 2);
    struct timing inner = timing_at(FUNCTION_Comm_rank, 3);
    CU_ASSERT(outer.calls == 2 && middle.calls == 4);
    CU_ASSERT(inner.calls == 200 && inner.timed_calls == 200);
    CU_ASSERT_EQUAL(outer.ticks + middle.ticks + inner.ticks,
                    this_thread->record->ledger.ticks[THREAD_MPI]);
    CU_ASSERT(is_outside_mpi());
}

ISOLATED_TEST(a_large_count_call_counts_under_the_plain_name)
{
    fake_start();
    make_call(FUNCTION_Send_c, CLASS_BLOCKING, 1, NULL);
    const struct mpi_site_record *site = site_at(FUNCTION_Send, SITE(1));
    REQUIRE(site);
    CU_ASSERT_STRING_EQUAL(site->label.name, "MPI_Send");
}

ISOLATED_TEST(a_poll_is_not_skipped_during_a_large_transfer)
{
    fake_start();
    make_call(FUNCTION_Iprobe, CLASS_POLL, 1, NULL);
    struct mpi_site_record *site = site_at(FUNCTION_Iprobe, SITE(1));
    REQUIRE(site);
    site->timing.calls_to_skip = 5;
    make_call(FUNCTION_Iprobe, CLASS_POLL, 1, NULL);
    CU_ASSERT(site->timing.calls == 2 && site->timing.timed_calls == 1 && is_outside_mpi());
    large_transfers_pending = 1;
    make_call(FUNCTION_Iprobe, CLASS_POLL, 1, NULL);
    CU_ASSERT(site->timing.calls == 3 && site->timing.timed_calls == 2);
}

static bool times_a_send_of(uint64_t count, uint64_t element_bytes)
{
    struct call call;
    call.count = count;
    CU_ASSERT(call_enter(&call, FUNCTION_Isend, SITE(1)));
    call_leave(&call);
    call_note_size(&call, count * element_bytes);
    call.site->timing.calls_to_skip = 100;
    return call.timed;
}

ISOLATED_TEST(a_large_start_is_never_skipped)
{
    fake_start();
    CU_ASSERT(times_a_send_of(1, 8));
    CU_ASSERT_FALSE(times_a_send_of(LARGE_TRANSFER_BYTES / 8 - 1, 8));
    CU_ASSERT(times_a_send_of(LARGE_TRANSFER_BYTES / 8, 8));
    /* A larger type is known from its first call on. */
    CU_ASSERT_FALSE(times_a_send_of(2, LARGE_TRANSFER_BYTES));
    CU_ASSERT(times_a_send_of(1, LARGE_TRANSFER_BYTES));
}

enum { LONG_CALL_NS = 300000 };

static void run_long(void)
{
    uint64_t start_ns = clock_read_ns(CLOCK_MONOTONIC);
    while (clock_read_ns(CLOCK_MONOTONIC) - start_ns < LONG_CALL_NS)
        continue;
}

/* As the ledger's check finds it. */
static void lose_core(void)
{
    uint64_t start_ticks = clock_ticks();
    run_long();
    this_thread->record->ledger.off_cpu.cpu_wait_ticks[THREAD_MPI] += clock_ticks() - start_ticks;
}

/* Of a few tries, since a call may really lose its core, or stall unseen. */
struct credits {
    uint64_t least_ticks, most_ticks;
};

static struct credits credit_after(void (*inside)(void), int site)
{
    enum { TRIES = 20 };
    make_call(FUNCTION_Comm_rank, CLASS_QUERY, site, NULL);
    struct mpi_site_record *record = site_at(FUNCTION_Comm_rank, SITE(site));
    struct credits credits = {UINT64_MAX, 0};
    if (!record)
        return credits;
    /* Credit falls as the site's price rises, and the first call's price includes page faults. */
    record->sampled_timing.price_ticks = clock_traits.read_cost_ticks;
    const struct mpi_site_record fresh = *record;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        *record = fresh;
        record->timing.calls_to_skip = record->sampled_timing.credit_ticks = 0;
        record->sampled_timing.last_end_ticks = clock_ticks();
        make_call(FUNCTION_Comm_rank, CLASS_QUERY, site, inside);
        credits.least_ticks = min_u64(credits.least_ticks, record->sampled_timing.credit_ticks);
        credits.most_ticks = max_u64(credits.most_ticks, record->sampled_timing.credit_ticks);
    }
    return credits;
}

ISOLATED_TEST(a_call_that_only_lost_its_core_does_not_get_later_ones_timed)
{
    fake_start();
    if (!coarse_clock_find()) {
        fputs("skipped: with no coarse clock, every call is timed\n", stderr);
        return;
    }
    uint64_t long_ticks = clock_ns_to_ticks(LONG_CALL_NS);
    CU_ASSERT(credit_after(run_long, 1).most_ticks > long_ticks / 2);
    CU_ASSERT(credit_after(lose_core, 2).least_ticks < long_ticks / 10);
}

ISOLATED_TEST(reads_of_the_clock_are_not_all_timed_even_where_there_is_credit)
{
    enum { CALLS = 20000 };
    static const enum mpi_function functions[] = {FUNCTION_Wtick, FUNCTION_Wtime};
    fake_start();
    for (int call = 0; call < 2 * CALLS; call++) {
        make_call(functions[call % 2], CLASS_QUERY, 1, NULL);
        struct mpi_site_record *site = site_at(functions[call % 2], SITE(1));
        REQUIRE(site);
        site->sampled_timing.credit_ticks = UINT32_MAX;
        if (call < 2)
            site->timing.calls_to_skip = 0;
    }
    struct timing reads = timing_at(FUNCTION_Wtime, 1);
    CU_ASSERT_EQUAL(timing_at(FUNCTION_Wtick, 1).timed_calls, CALLS);
    CU_ASSERT(reads.calls == CALLS && reads.timed_calls > 4096 && reads.timed_calls < 4400);
}

static jmp_buf recovery;

static void error_handler(void)
{
    longjmp(recovery, 1);
}

ISOLATED_TEST(a_call_that_a_longjmp_left_is_dropped_at_the_next)
{
    fake_start();
    if (setjmp(recovery) == 0)
        make_call(FUNCTION_Send, CLASS_BLOCKING, 1, error_handler);
    make_call(FUNCTION_Barrier, CLASS_BLOCKING, 2, NULL);
    CU_ASSERT(is_outside_mpi());
    CU_ASSERT_EQUAL(timing_at(FUNCTION_Send, 1).calls, 1);
    CU_ASSERT_EQUAL(this_thread->record->ledger.ticks[THREAD_MPI],
                    timing_at(FUNCTION_Barrier, 2).ticks);
}

/* AddressSanitizer would pad the array, and leave the old frame whole. */
__attribute__((noinline, no_sanitize_address)) static void call_from_deeper_frame(void)
{
    volatile char locals[16384];
    for (size_t index = 0; index < sizeof locals; index++)
        locals[index] = 1;
    make_call(FUNCTION_Barrier, CLASS_BLOCKING, 2, NULL);
    CU_ASSERT_EQUAL(locals[0], 1);
}

ISOLATED_TEST(a_call_that_a_longjmp_left_is_dropped_at_a_deeper_one_too)
{
    fake_start();
    if (setjmp(recovery) == 0)
        make_call(FUNCTION_Send, CLASS_BLOCKING, 1, error_handler);
    call_from_deeper_frame();
    CU_ASSERT(is_outside_mpi());
}

enum { IN_BINDING = 8, IN_PROGRAM = 9 };

static void call_from_fortran(int symbol)
{
    wrap_fortran(FORTRAN_LIST((mpi_word), symbol, SITE(IN_PROGRAM)));
}

static struct fortran_result binding_that_calls_c(void)
{
    make_call(FUNCTION_Comm_size, CLASS_QUERY, IN_BINDING, NULL);
    CU_ASSERT_FALSE(call_claims_pmpi(FUNCTION_Comm_size));
    CU_ASSERT(call_claims_pmpi(FUNCTION_Gatherv));
    make_call(FUNCTION_Gatherv, CLASS_BLOCKING, IN_BINDING, NULL);
    make_call(FUNCTION_Comm_size, CLASS_QUERY, IN_BINDING, NULL);
    return (struct fortran_result){0};
}

static struct fortran_result binding_that_calls_a_binding(void)
{
    call_from_fortran(0);
    return (struct fortran_result){0};
}

static struct fortran_result binding_that_needs_no_c(void)
{
    return (struct fortran_result){0};
}

ISOLATED_TEST(a_fortran_call_counts_once_at_the_programs_site_however_it_is_bound)
{
    static struct fortran_binding bindings[] = {
        {(void *)binding_that_calls_c, FUNCTION_Gatherv, false},
        {(void *)binding_that_calls_a_binding, FUNCTION_Gatherv, false},
        {(void *)binding_that_needs_no_c, FUNCTION_Gatherv, false},
    };
    fake_start();
    mpi_library.fortran = bindings;
    for (int call = 0; call < 6; call++) {
        call_from_fortran(call % 3);
        CU_ASSERT_EQUAL(timing_at(FUNCTION_Gatherv, IN_PROGRAM).calls, (uint64_t)call + 1);
        CU_ASSERT(is_outside_mpi());
    }
    CU_ASSERT_EQUAL(this_thread->records[RECORD_MPI_SITE].count, 1);
    CU_ASSERT_EQUAL(timing_at(FUNCTION_Gatherv, IN_PROGRAM).ticks,
                    this_thread->record->ledger.ticks[THREAD_MPI]);
}
