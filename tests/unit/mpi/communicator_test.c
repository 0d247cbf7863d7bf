#include "tests/unit/mpi/fake_mpi.h"

static const int odd[] = {1, 3, 5}, even[] = {4, 2};

ISOLATED_TEST(a_reused_handle_finds_no_old_fact)
{
    fake_start();
    MPI_Comm first = fake_comm((struct fake_comm){
        .rank = 1, .size = 3, .world_ranks = odd, .name = "odd", .topology = MPI_CART});
    struct communicator *known = communicator_of(first);
    REQUIRE(known);
    CU_ASSERT_EQUAL(communicator_world_rank(known, 1), 3);
    CU_ASSERT_FALSE(communicator_neighbours(known)->absent[1]);
    fake_comm_free(first);

    MPI_Comm second = fake_comm(
        (struct fake_comm){.rank = 1, .size = 2, .world_ranks = even, .topology = MPI_CART});
    known = communicator_of(second);
    REQUIRE(second == first && known);
    CU_ASSERT(known->size == 2 && communicator_world_rank(known, 1) == 2);
    CU_ASSERT(communicator_neighbours(known)->absent[1]);
    CU_ASSERT_STRING_EQUAL(known->traffic_key->name, "");
}

ISOLATED_TEST(communicators_that_share_a_slot_are_not_confused)
{
    enum { COMMS = (1 << COMMUNICATOR_CACHE_BITS) + 100 };
    MPI_Comm comms[COMMS];
    fake_start();
    for (int n = 0; n < COMMS; n++)
        comms[n] = fake_comm((struct fake_comm){.rank = n, .size = COMMS});
    int right = 0;
    for (int n = 0; n < 2 * COMMS; n++) {
        const struct communicator *known = communicator_of(comms[n % COMMS]);
        right += known && known->rank == n % COMMS;
    }
    CU_ASSERT_EQUAL(right, 2 * COMMS);
}

ISOLATED_TEST(a_peer_is_translated_once_and_in_the_remote_group)
{
    static const int remote[] = {0, MPI_UNDEFINED, 7};
    fake_start();
    struct communicator *known = communicator_of(
        fake_comm((struct fake_comm){.size = 2, .remote_size = 3, .world_ranks = remote}));
    REQUIRE(known);
    for (int round = 0; round < 2; round++) {
        CU_ASSERT_EQUAL(communicator_world_rank(known, 0), 0);
        CU_ASSERT_EQUAL(communicator_world_rank(known, 1), NO_WORLD_RANK);
        CU_ASSERT_EQUAL(communicator_world_rank(known, 2), 7);
        CU_ASSERT_EQUAL(communicator_world_rank(known, 3), NO_WORLD_RANK);
    }
    CU_ASSERT_EQUAL(fake_translations, 3);
    CU_ASSERT_EQUAL(known->traffic_key->size, 5);
}

ISOLATED_TEST(a_new_name_takes_effect_and_the_null_communicator_is_not_asked)
{
    fake_start();
    MPI_Comm comm = fake_comm((struct fake_comm){.size = 2});
    communicator_add(MPI_COMM_NULL, 0);
    communicator_add(comm, 0);
    fake_comm_rename(comm, "rows");
    communicator_renamed(comm);
    const struct communicator *known = communicator_of(comm);
    REQUIRE(known);
    CU_ASSERT_STRING_EQUAL(known->traffic_key->name, "rows");
}
