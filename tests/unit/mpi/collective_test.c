#include "libmpiprof/backend/rules/collective.h"
#include "tests/unit/mpi/fake_mpi.h"

static const char buffer[1];
static const int counts[] = {1, 20, 300};

/* Arguments that the standard ignores on this rank. */
#define UNREAD_PART EQUAL_PARTS(5, IGNORED)
#define UNREAD_ARRAYS MIXED_PARTS((const int *)NULL, NULL)

static MPI_Comm one_of_three(int rank)
{
    return fake_comm((struct fake_comm){.rank = rank, .size = 3});
}

/* Rank 1 of two, facing three. */
static MPI_Comm intercommunicator(void)
{
    return fake_comm((struct fake_comm){.rank = 1, .size = 2, .remote_size = 3});
}

ISOLATED_TEST(broadcast_and_reduce)
{
    fake_start();
    MPI_Comm comm = one_of_three(1);
    rule_broadcast(fresh_call(), 5, TYPE(8), 1, comm);
    CU_ASSERT(moved(40, 0));
    rule_broadcast(fresh_call(), 5, TYPE(8), 0, comm);
    CU_ASSERT(moved(0, 40));
    rule_reduce(fresh_call(), 5, TYPE(8), 1, comm);
    CU_ASSERT(moved(40, 40));
    rule_reduce(fresh_call(), 5, TYPE(8), 0, comm);
    CU_ASSERT(moved(40, 0));
    rule_reduce_all(fresh_call(), 0, IGNORED, comm);
    CU_ASSERT(moved(0, 0));
}

ISOLATED_TEST(the_first_rank_of_an_exclusive_scan_receives_nothing)
{
    fake_start();
    rule_scan_exclusive(fresh_call(), 2, TYPE(4), one_of_three(0));
    CU_ASSERT(moved(8, 0));
    rule_scan_exclusive(fresh_call(), 2, TYPE(4), one_of_three(2));
    CU_ASSERT(moved(8, 8));
}

ISOLATED_TEST(only_the_root_reads_the_roots_arguments)
{
    fake_start();
    MPI_Comm comm = one_of_three(1);
    rule_gather(fresh_call(), buffer, EQUAL_PARTS(20, TYPE(4)), UNREAD_ARRAYS, 0, comm);
    CU_ASSERT(moved(80, 0));
    rule_scatter(fresh_call(), UNREAD_ARRAYS, buffer, EQUAL_PARTS(20, TYPE(4)), 0, comm);
    CU_ASSERT(moved(0, 80));
    rule_gather(fresh_call(), buffer, EQUAL_PARTS(10, TYPE(8)), VARIED_PARTS(counts, TYPE(4)), 1,
                comm);
    CU_ASSERT(moved(80, 1284));
}

ISOLATED_TEST(in_place_counts_as_two_buffers_and_reads_the_one)
{
    fake_start();
    MPI_Comm comm = one_of_three(1);
    const struct parts *parts = VARIED_PARTS(counts, TYPE(4));
    rule_gather(fresh_call(), MPI_IN_PLACE, UNREAD_PART, parts, 1, comm);
    CU_ASSERT(moved(80, 1284));
    rule_scatter(fresh_call(), parts, MPI_IN_PLACE, UNREAD_PART, 1, comm);
    CU_ASSERT(moved(1284, 80));
    rule_gather_all(fresh_call(), MPI_IN_PLACE, UNREAD_PART, parts, comm);
    CU_ASSERT(moved(80, 1284));
    rule_exchange(fresh_call(), MPI_IN_PLACE, UNREAD_ARRAYS, parts, comm);
    CU_ASSERT(moved(1284, 1284));
}

ISOLATED_TEST(an_empty_part_has_its_type_unread)
{
    fake_start();
    const int some[] = {2, 0, 3};
    const MPI_Datatype types[] = {TYPE(4), IGNORED, TYPE(16)};
    rule_exchange(fresh_call(), buffer, MIXED_PARTS(some, types), EQUAL_PARTS(7, TYPE(1)),
                  one_of_three(0));
    CU_ASSERT(moved(56, 21));
}

ISOLATED_TEST(sums_and_counts_have_64_bits)
{
    fake_start();
    MPI_Comm comm = one_of_three(2);
    const int ints[] = {2000000000, 2000000000, 1000000000};
    const MPI_Count large[] = {1, 2, 5000000000};
    rule_reduce_scatter(fresh_call(), VARIED_PARTS(ints, TYPE(2)), comm);
    CU_ASSERT(moved(10000000000, 2000000000));
    rule_reduce_scatter(fresh_call(), VARIED_PARTS(large, TYPE(1)), comm);
    CU_ASSERT(moved(5000000003, 5000000000));
    rule_gather_all(fresh_call(), buffer, EQUAL_PARTS(1, THREE_GIB), EQUAL_PARTS(1, THREE_GIB),
                    comm);
    CU_ASSERT(moved(3221225472, 9663676416));
}

ISOLATED_TEST(an_intercommunicators_root_has_no_part_and_its_companions_do_nothing)
{
    fake_start();
    MPI_Comm comm = intercommunicator();
    rule_gather(fresh_call(), buffer, UNREAD_PART, VARIED_PARTS(counts, TYPE(1)), MPI_ROOT, comm);
    CU_ASSERT(moved(0, 321));
    rule_reduce(fresh_call(), 5, TYPE(8), MPI_ROOT, comm);
    CU_ASSERT(moved(0, 40));
    rule_scatter(fresh_call(), UNREAD_ARRAYS, buffer, UNREAD_PART, MPI_PROC_NULL, comm);
    CU_ASSERT(moved(0, 0));
    rule_broadcast(fresh_call(), 5, IGNORED, MPI_PROC_NULL, comm);
    CU_ASSERT(moved(0, 0));
    /* The root's number is in the other group, so it may equal ours. */
    rule_broadcast(fresh_call(), 5, TYPE(8), 1, comm);
    CU_ASSERT(moved(0, 40));
}

ISOLATED_TEST(an_intercommunicator_exchanges_with_the_other_group_and_scatters_over_its_own)
{
    fake_start();
    MPI_Comm comm = intercommunicator();
    rule_exchange(fresh_call(), buffer, EQUAL_PARTS(1, TYPE(4)), EQUAL_PARTS(2, TYPE(4)), comm);
    CU_ASSERT(moved(12, 24));
    rule_reduce_scatter(fresh_call(), VARIED_PARTS(counts, TYPE(1)), comm);
    CU_ASSERT(moved(21, 20));
}

ISOLATED_TEST(nothing_crosses_the_edge_of_a_grid)
{
    fake_start();
    MPI_Comm end = fake_comm((struct fake_comm){.size = 3, .topology = MPI_CART});
    MPI_Comm alone = fake_comm((struct fake_comm){.size = 1, .topology = MPI_CART});
    const MPI_Datatype types[] = {IGNORED, TYPE(2)};
    rule_neighbor_exchange(fresh_call(), MIXED_PARTS(counts, types), EQUAL_PARTS(3, TYPE(4)), end);
    CU_ASSERT(moved(40, 12));
    rule_neighbor_gather(fresh_call(), UNREAD_PART, UNREAD_PART, alone);
    CU_ASSERT(moved(0, 0));
}

ISOLATED_TEST(a_graph_has_a_degree_in_each_direction)
{
    fake_start();
    MPI_Comm comm = fake_comm(
        (struct fake_comm){.size = 9, .topology = MPI_DIST_GRAPH, .sources = 3, .destinations = 2});
    const struct parts *parts = VARIED_PARTS(counts, TYPE(1));
    rule_neighbor_exchange(fresh_call(), parts, parts, comm);
    CU_ASSERT(moved(21, 321));
    rule_neighbor_gather(fresh_call(), EQUAL_PARTS(7, TYPE(1)), parts, comm);
    CU_ASSERT(moved(7, 321));
}
