/* Runs members_find() under SimGrid's SMPI, on a store that is a rule, for several rules. Prints
 * the most tests that a rank made, and their sum, where all ranks are profiled. */
#include "tests/programs/scale/plain_abi.h"

#include "libmpiprof/backend/merge/backoff.h"
#include "libmpiprof/backend/merge/members.h"
#include "tests/programs/mpi/check.h"

enum rule { ALL, NOT_FIRST, NOT_MIDDLE, NOT_LAST, ONLY_LAST, UPPER_PART, SCATTERED, RULE_COUNT };

/* The ranks share these, and change the rule together. */
static enum rule rule;
static int size, *tests;

/* The simulator reports a wait that cannot end. */
bool wait_with_backoff(MPI_Request *request, uint64_t limit_ns)
{
    (void)limit_ns;
    return PMPI_Wait(request, MPI_STATUS_IGNORE) == MPI_SUCCESS;
}

static bool obeys_rule(int rank)
{
    const bool answers[RULE_COUNT] = {
        [ALL] = true,
        [NOT_FIRST] = rank != 0,
        [NOT_MIDDLE] = rank != 512,
        [NOT_LAST] = rank != size - 1,
        [ONLY_LAST] = rank == size - 1,
        [UPPER_PART] = rank > size / 3,
        [SCATTERED] = rank * (rank + 3) % 101 < 30,
    };
    return answers[rule];
}

static bool is_profiled(int rank)
{
    CHECK(rank >= 0 && rank < size);
    tests[world_rank()] += rule == ALL;
    return obeys_rule(rank);
}

static void check_members(void)
{
    int *members, count = members_find(is_profiled, WORLD, &members), expected = 0;
    CHECK((members == NULL) == (rule == ALL));
    for (int rank = 0; rank < size; rank++)
        if (obeys_rule(rank)) {
            CHECK(!members || (expected < count && members[expected] == rank));
            expected++;
        }
    CHECK(count == expected);
    free(members);
}

/* A tree, as the simulator's own barrier is slow at this size. */
static void meet(void)
{
    int nothing = 0;
    MPI_Reduce(&(int){0}, &nothing, 1, MPI_INT, MPI_SUM, 0, WORLD);
    MPI_Bcast(&nothing, 1, MPI_INT, 0, WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_size(WORLD, &size);
    if (!tests)
        tests = calloc((size_t)size, sizeof *tests);
    for (enum rule next = ALL; next < RULE_COUNT; next++) {
        rule = next;
        if (obeys_rule(world_rank()))
            check_members();
        meet();
    }
    int is_left;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &is_left, MPI_STATUS_IGNORE);
    CHECK(!is_left);
    if (world_rank() == 0) {
        int most = 0, sum = 0;
        for (int rank = 0; rank < size; rank++) {
            most = tests[rank] > most ? tests[rank] : most;
            sum += tests[rank];
        }
        printf("%d %d\n", most, sum);
    }
    return MPI_Finalize();
}
