#include "libmpiprof/backend/rules/point_to_point.h"
#include "tests/unit/mpi/fake_mpi.h"

static MPI_Comm comm;
static MPI_Request request = HANDLE(MPI_Request, 77);

static void start(void)
{
    static const int world_ranks[] = {6, 4, MPI_UNDEFINED};
    fake_start();
    comm = fake_comm((struct fake_comm){.size = 3, .world_ranks = world_ranks});
}

static struct call *posting_call(bool persistent)
{
    struct call *call = fresh_call();
    call->request = &request;
    call->persistent = persistent;
    return call;
}

static void complete(MPI_Status status, bool freed)
{
    struct pending was;
    REQUIRE(requests_end(HANDLE_KEY(request), requests_epoch(), freed, &was));
    pending_arrived(this_thread, &was, &status);
}

TEST(a_bar_runs_from_a_power_of_two_to_just_under_the_next)
{
    CU_ASSERT(size_bar(0) == 0 && size_bar(1) == 1 && size_bar(2) == 2 && size_bar(3) == 2);
    CU_ASSERT(size_bar(1023) == 10 && size_bar(1024) == 11);
    CU_ASSERT_EQUAL(size_bar(UINT64_MAX), SIZE_BARS - 1);
}

ISOLATED_TEST(a_send_counts_in_world_ranks_even_when_empty)
{
    start();
    rule_send(fresh_call(), 1, THREE_GIB, 1, comm);
    CU_ASSERT(moved(3221225472, 0));
    rule_send(fresh_call(), 0, IGNORED, 1, comm);
    CU_ASSERT(pair_with(4).messages == 2 && pair_with(4).bytes == 3221225472);
    /* A process of another job has bytes and no pair. */
    rule_send(fresh_call(), 2, TYPE(4), 2, comm);
    CU_ASSERT(moved(8, 0));
    CU_ASSERT_EQUAL(this_thread->records[RECORD_MPI_PAIR].count, 1);
}

ISOLATED_TEST(the_null_process_moves_no_bytes_and_no_message)
{
    start();
    MPI_Status status = fake_status(99, false);
    status.MPI_SOURCE = MPI_PROC_NULL;
    struct call *call = posting_call(false);
    rule_send_receive(call, 5, IGNORED, MPI_PROC_NULL, &status, comm);
    rule_post_receive(call, 5, IGNORED, MPI_PROC_NULL, comm);
    complete(status, true);
    CU_ASSERT(moved(0, 0) && messages_at(call->site) == 0);
    CU_ASSERT_EQUAL(this_thread->records[RECORD_MPI_PAIR].count, 0);
}

ISOLATED_TEST(a_receive_counts_what_arrived_unless_it_was_cancelled)
{
    start();
    struct call *call = posting_call(false);
    rule_post_receive(call, 3, THREE_GIB, MPI_ANY_SOURCE, comm);
    CU_ASSERT(moved(0, 0));
    complete(fake_status(6442450944, false), true);
    rule_post_receive(call, 3, TYPE(8), 0, comm);
    complete(fake_status(24, true), true);
    CU_ASSERT(moved(0, 6442450944) && messages_at(call->site) == 1);
}

ISOLATED_TEST(a_persistent_send_counts_at_each_start)
{
    start();
    rule_send(posting_call(true), 5, TYPE(4), 0, comm);
    CU_ASSERT(moved(0, 0) && pair_with(6).messages == 0);
    for (int round = 0; round < 3; round++) {
        rule_start(fresh_call(), 1, &request);
        complete(fake_status(0, false), false);
        CU_ASSERT(moved(20, 0));
    }
    CU_ASSERT(pair_with(6).messages == 3 && pair_with(6).bytes == 60);
}

ISOLATED_TEST(a_persistent_receive_counts_where_it_started_and_once)
{
    start();
    rule_post_receive(posting_call(true), 5, TYPE(4), 0, comm);
    struct call *call = fresh_call();
    rule_start(call, 1, &request);
    complete(fake_status(12, false), false);
    complete(fake_status(12, false), false);
    CU_ASSERT(moved(0, 12) && messages_at(call->site) == 1);
}

ISOLATED_TEST(a_matched_message_passes_on_its_communicator)
{
    start();
    /* MPICH gives a message the handle that its request will have. */
    MPI_Message message = HANDLE(MPI_Message, HANDLE_KEY(request));
    rule_match(fresh_call(), NULL, 0, &message, &(MPI_Status){0}, comm);
    struct call *call = posting_call(false);
    rule_take_message(call, &message);
    rule_post_matched(call, 5, TYPE(4));
    complete(fake_status(16, false), true);
    CU_ASSERT(moved(0, 16));
    const struct traffic *traffic =
        traffic_of(this_thread, traffic_key_or_none(communicator_of(comm)));
    CU_ASSERT(traffic && traffic->bytes[RECEIVED] == 16);
}
