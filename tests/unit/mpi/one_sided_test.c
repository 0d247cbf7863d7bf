#include "libmpiprof/backend/rules/one_sided.h"
#include "tests/unit/mpi/fake_mpi.h"

ISOLATED_TEST(the_origin_counts_its_own_buffers)
{
    fake_start();
    rule_put(fresh_call(), 3, TYPE(8), 1);
    CU_ASSERT(moved(24, 0));
    rule_get(fresh_call(), 3, TYPE(8), 1);
    CU_ASSERT(moved(0, 24));
    rule_swap(fresh_call(), TYPE(4), 1);
    CU_ASSERT(moved(8, 4));
    rule_fetch(fresh_call(), 2, TYPE(4), 1, TYPE(8), 1, HANDLE(MPI_Op, 1));
    CU_ASSERT(moved(8, 8));
}

ISOLATED_TEST(no_op_and_the_null_process_leave_types_unread)
{
    fake_start();
    rule_fetch(fresh_call(), 2, IGNORED, 1, TYPE(8), 1, MPI_NO_OP);
    CU_ASSERT(moved(0, 8));
    struct call *call = fresh_call();
    rule_put(call, 3, IGNORED, MPI_PROC_NULL);
    CU_ASSERT(moved(0, 0) && messages_at(call->site) == 0);
}
