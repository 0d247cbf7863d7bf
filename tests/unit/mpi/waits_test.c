#include "libmpiprof/backend/rules/rules.h"
#include "tests/unit/mpi/fake_mpi.h"

enum { LONG_TICKS = 1 << 30 };

static MPI_Comm start(void)
{
    static const int world_ranks[] = {6, 4, 9};
    fake_start();
    return fake_comm((struct fake_comm){.size = 3, .world_ranks = world_ranks});
}

static struct call *call_of(uint64_t ticks)
{
    struct call *call = fresh_call();
    call->ticks = ticks;
    return call;
}

/* All zeros if there is none. */
static struct mpi_wait_record record_with(int world_peer, enum wait_manner manner)
{
    const struct table *table = &this_thread->records[RECORD_MPI_WAIT];
    for (size_t index = 0; index <= table->mask; index++) {
        const struct mpi_wait_record *record = table->entries[index].value;
        if (record && record->world_peer == world_peer && record->manner == manner)
            return *record;
    }
    return (struct mpi_wait_record){0};
}

ISOLATED_TEST(after_the_first_call_only_long_ones_are_recorded)
{
    MPI_Comm comm = start();
    struct call *call = call_of(0);
    static const uint64_t ticks[] = {7, 9, LONG_TICKS};
    for (size_t index = 0; index < COUNT_OF(ticks); index++) {
        call->ticks = ticks[index];
        rule_send(call, 1, TYPE(8), 1, comm);
    }
    struct mpi_wait_record record = record_with(4, WAIT_BLOCKED);
    CU_ASSERT(record.role == WAITS_TO_SEND && record.calls == 2 && record.bytes == 16);
    CU_ASSERT(record.ticks == LONG_TICKS + 7 && record.min_ticks == 7);
}

ISOLATED_TEST(a_call_too_short_to_have_moved_its_data_is_no_example_of_a_transfer)
{
    MPI_Comm comm = start();
    rule_send(call_of(1000), 1, THREE_GIB, 1, comm);
    struct mpi_wait_record record = record_with(4, WAIT_BLOCKED);
    CU_ASSERT(record.role == WAITS_TO_SEND && record.calls == 0 && record.ticks == 0);
}

static void note_calls(int peer, int count, uint64_t bytes, uint64_t ticks)
{
    static struct call *call;
    call = call ? call : fresh_call();
    call->ticks = ticks;
    while (count-- > 0)
        waits_note(call, &(struct wait_target){WAITS_TO_SEND, peer, 0, bytes}, 1);
}

static uint64_t usual_ticks_with(int peer)
{
    struct mpi_wait_record record = record_with(peer, WAIT_BLOCKED);
    return durations_usual_ticks(&record.durations, record.first_power);
}

ISOLATED_TEST(the_usual_call_is_among_the_short_ones_but_not_the_few_shortest)
{
    enum { BYTES = 1 << 24, TICKS = 1 << 23 };
    start();
    note_calls(1, 2, BYTES, TICKS / 8);
    note_calls(1, 15, BYTES, TICKS);
    note_calls(1, 15, BYTES, TICKS + TICKS / 2);
    note_calls(1, 60, BYTES, 5 * (uint64_t)TICKS);
    CU_ASSERT_EQUAL(usual_ticks_with(1), (TICKS / 4 + (uint64_t)TICKS * 75 / 2) / 32);
    /* Larger calls of the same bar are scaled to its least size. */
    note_calls(2, 20, BYTES + BYTES / 2, TICKS + TICKS / 2);
    CU_ASSERT_DOUBLE_EQUAL(usual_ticks_with(2), TICKS, TICKS / 500.0);
    note_calls(3, 7, BYTES, TICKS);
    note_calls(4, 20, BYTES, 1000 * (uint64_t)TICKS);
    note_calls(5, 20, 100, TICKS);
    CU_ASSERT(!usual_ticks_with(3) && !usual_ticks_with(4) && !usual_ticks_with(5));
}

ISOLATED_TEST(an_exchange_waits_for_its_source_and_a_collective_names_its_first_rank)
{
    MPI_Comm comm = start();
    MPI_Status status = fake_status(8, false);
    status.MPI_SOURCE = 2;
    rule_send_receive(call_of(LONG_TICKS), 1, TYPE(8), 1, &status, comm);
    CU_ASSERT_EQUAL(record_with(9, WAIT_BLOCKED).role, WAITS_TO_RECEIVE);
    rule_on(call_of(LONG_TICKS), comm);
    CU_ASSERT(record_with(6, WAIT_BLOCKED).role == WAITS_FOR_ALL &&
              record_with(6, WAIT_BLOCKED).ranks == 3);
    CU_ASSERT_EQUAL(pair_with(6).messages, 0);
}

ISOLATED_TEST(a_wait_for_several_requests_is_divided_among_the_receives)
{
    start();
    const struct wait_target targets[] = {
        {WAITS_TO_RECEIVE, 1, 0, 8}, {WAITS_TO_SEND, 3, 0, 400}, {WAITS_TO_RECEIVE, 2, 0, 8}};
    waits_note(call_of(LONG_TICKS), targets, COUNT_OF(targets));
    CU_ASSERT_EQUAL(record_with(1, WAIT_BLOCKED).ticks, LONG_TICKS / 2);
    CU_ASSERT_EQUAL(record_with(2, WAIT_BLOCKED).bytes, 200);
    CU_ASSERT_EQUAL(record_with(3, WAIT_BLOCKED).role, WAITS_FOR_NONE);
}

ISOLATED_TEST(past_the_limit_a_wait_keeps_its_time_and_loses_its_partner)
{
    start();
    struct call *call = call_of(LONG_TICKS);
    for (int peer = 0; peer < MOST_WAIT_RECORDS + 5; peer++)
        waits_note(call, &(struct wait_target){WAITS_TO_SEND, peer, 0, 8}, 1);
    CU_ASSERT_EQUAL(record_with(NO_WORLD_RANK, WAIT_BLOCKED).calls, 5);
}
