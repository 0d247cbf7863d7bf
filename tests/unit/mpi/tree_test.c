/* The ranks run one after another, from the last: so each child has sent before its parent asks. */
#include "common/profile/registry.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/mpi/rows.h"
#include "libmpiprof/backend/merge/tree.h"
#include "tests/unit/mpi/fake_mpi.h"

#include <stdlib.h>

enum { MOST_RANKS = 33, NOBODY = -1 };

enum mishap { OUT_OF_MEMORY, CUT_SHORT, RECEIVE_FAILS, MISHAP_COUNT };

static struct letter {
    bool waiting;
    int to;
    int bytes;
    char contents[4096];
} letters[MOST_RANKS];

static int running, unlucky, received_by_root;
static enum mishap mishap;

static int send_letter(const void *data, int bytes, MPI_Datatype type, int to, int tag,
                       MPI_Comm comm)
{
    (void)type, (void)tag, (void)comm;
    struct letter *letter = &letters[running];
    if (letter->waiting || (size_t)bytes > sizeof letter->contents)
        abort();
    *letter = (struct letter){true, to, bytes - (running == unlucky && mishap == CUT_SHORT), ""};
    if (bytes)
        memcpy(letter->contents, data, bytes);
    return MPI_SUCCESS;
}

static int probe(int from, int tag, MPI_Comm comm, MPI_Status *status)
{
    (void)tag, (void)comm;
    /* A real job would hang here. */
    CU_ASSERT(letters[from].waiting && letters[from].to == running);
    status->MPI_SOURCE = from;
    return MPI_SUCCESS;
}

static int get_count(const MPI_Status *status, MPI_Datatype type, int *count)
{
    (void)type;
    *count = letters[status->MPI_SOURCE].bytes;
    return MPI_SUCCESS;
}

static int receive(void *data, int bytes, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                   MPI_Status *status)
{
    (void)type;
    probe(from, tag, comm, status);
    letters[from].waiting = false;
    received_by_root += running == 0;
    if (bytes)
        memcpy(data, letters[from].contents, bytes);
    return from == unlucky && mishap == RECEIVE_FAILS ? MPI_ERR_OTHER : MPI_SUCCESS;
}

/* Returns the set of ranks in the root's profile. Each rank also adds its bit to a shared row. */
static uint64_t merge_job(int ranks)
{
    uint64_t listed = 0;
    received_by_root = 0;
    for (running = ranks - 1; running >= 0; running--) {
        struct profile profile;
        profile_init(&profile);
        profile_add(&profile, ROWS_RANKS, &(struct rank_row){.rank = running});
        profile_add(&profile, ROWS_MPI_SIZES,
                    &(struct mpi_size_row){"MPI_Send", .messages = INT64_C(1) << running});
        profile.out_of_memory = running == unlucky && mishap == OUT_OF_MEMORY;
        MPI_Comm comm = fake_comm((struct fake_comm){.rank = running, .size = ranks});
        tree_merge(&profile, comm);
        fake_comm_free(comm);

        listed = 0;
        FOR_EACH_ROW (rank_row, rank, &profile, ROWS_RANKS)
            listed += UINT64_C(1) << rank->rank;
        FOR_EACH_ROW (mpi_size_row, sum, &profile, ROWS_MPI_SIZES)
            CU_ASSERT_EQUAL((uint64_t)sum->messages, listed);
        profile_release(&profile);
    }
    for (int rank = 0; rank < ranks; rank++)
        CU_ASSERT_FALSE(letters[rank].waiting);
    return listed;
}

static void start(void)
{
    fake_start();
    fake_supply(FUNCTION_Send, (void *)send_letter);
    fake_supply(FUNCTION_Probe, (void *)probe);
    fake_supply(FUNCTION_Get_count, (void *)get_count);
    fake_supply(FUNCTION_Recv, (void *)receive);
    unlucky = NOBODY;
}

ISOLATED_TEST(every_rank_reaches_the_root_once_in_log_rounds)
{
    start();
    for (int ranks = 1; ranks <= MOST_RANKS; ranks++) {
        CU_ASSERT_EQUAL(merge_job(ranks), (UINT64_C(1) << ranks) - 1);
        CU_ASSERT(1 << received_by_root < 2 * ranks);
    }
}

ISOLATED_TEST(a_lost_child_costs_its_own_branch_and_holds_nobody_up)
{
    static const struct {
        int ranks, child;
        uint64_t left;
    } cases[] = {{2, 1, 0x1},  {7, 4, 0x0f},          {8, 5, 0xdf},
                 {8, 6, 0x3f}, {33, 16, 0x10000ffff}, {33, 32, 0xffffffff}};
    start();
    for (mishap = 0; mishap < MISHAP_COUNT; mishap++)
        for (size_t n = 0; n < COUNT_OF(cases); n++) {
            unlucky = cases[n].child;
            CU_ASSERT_EQUAL(merge_job(cases[n].ranks), cases[n].left);
        }
}
