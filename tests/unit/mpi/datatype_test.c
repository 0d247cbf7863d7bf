#include "libmpiprof/backend/datatype.h"
#include "tests/unit/mpi/fake_mpi.h"

ISOLATED_TEST(a_derived_types_handle_may_come_back_with_another_size)
{
    fake_start();
    fake_reused_type_bytes = 8;
    CU_ASSERT_EQUAL(bytes_of(3, REUSED), 24);
    fake_reused_type_bytes = 100;
    CU_ASSERT_EQUAL(bytes_of(3, REUSED), 300);
    fake_reused_type_bytes = MPI_UNDEFINED;
    CU_ASSERT_EQUAL(bytes_of(3, REUSED), 0);
}

ISOLATED_TEST(types_that_share_a_slot_keep_their_own_sizes)
{
    fake_start();
    int wrong = 0;
    for (int round = 0; round < 2; round++) {
        /* First, while its slot is free: a size too large for the cache. */
        wrong += bytes_of(1, PREDEFINED_TYPE(65540)) != 65540;
        for (uint64_t bytes = 0; bytes < 1000; bytes++) {
            wrong += bytes_of(2, PREDEFINED_TYPE(bytes)) != 2 * bytes;
            wrong += bytes_of(2, TYPE(bytes + 1)) != 2 * bytes + 2;
        }
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

ISOLATED_TEST(a_predefined_type_is_asked_about_once)
{
    fake_start();
    CU_ASSERT_EQUAL(bytes_of(1, PREDEFINED_TYPE(8)), 8);
    fake_supply(FUNCTION_Type_size_x, NULL);
    CU_ASSERT_EQUAL(bytes_of(5, PREDEFINED_TYPE(8)), 40);
}
