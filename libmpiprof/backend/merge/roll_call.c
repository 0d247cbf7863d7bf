#include "libmpiprof/backend/merge/roll_call.h"

#include "common/base/clock.h"
#include "common/base/launcher.h"
#include "common/base/message.h"
#include "common/base/text.h"
#include "libmpiprof/backend/errors.h"
#include "libmpiprof/backend/merge/patience.h"

enum {
    MOST_RANKS = 1024, /* the launcher answers every rank alone */
    /* MPI_Init ends on all ranks together, so by this time each has signed if it ever will. */
    SIGNING_TIME_S = 5,
    CHECK_INTERVAL_S = 1,
    GROUP_TAG = 32749,
};

static struct {
    bool signed_in;
    uint64_t signed_ns;
    int rank;
    int size;
} roll;

struct name {
    char text[48];
};

static struct name name_of(const char *fact, int rank)
{
    struct name name = {""};
    text_append(name.text, sizeof name.text, "mpiprof-%s-%d", fact, rank);
    return name;
}

static bool announce(const char *fact, int rank)
{
    return REAL(Publish_name)(name_of(fact, rank).text, MPI_INFO_NULL, "yes") == MPI_SUCCESS;
}

static bool is_announced(const char *fact, int rank)
{
    char port[MPI_MAX_PORT_NAME];
    return REAL(Lookup_name)(name_of(fact, rank).text, MPI_INFO_NULL, port) == MPI_SUCCESS;
}

void roll_call_sign(void)
{
    REAL(Comm_rank)(MPI_COMM_WORLD, &roll.rank);
    REAL(Comm_size)(MPI_COMM_WORLD, &roll.size);
    if (roll.size == 1 || roll.size > MOST_RANKS || !launcher_has_name_service())
        return;
    struct error_handlers handlers = errors_silence();
    roll.signed_in = announce("present", roll.rank);
    roll.signed_ns = clock_read_ns(CLOCK_MONOTONIC);
    errors_restore(handlers);
}

/* Each rank looks only for the next one. If any is absent, one of those present will notice. */
static bool everyone_arrives(MPI_Request *barrier)
{
    if (!roll.signed_in)
        return wait_patiently(barrier, FOREVER_NS);
    uint64_t settled_ns = roll.signed_ns + (uint64_t)SIGNING_TIME_S * NS_PER_S;
    uint64_t interval_ns = (uint64_t)CHECK_INTERVAL_S * NS_PER_S;
    if (wait_patiently(
            barrier, max_u64(interval_ns, excess_u64(settled_ns, clock_read_ns(CLOCK_MONOTONIC)))))
        return true;
    if (!is_announced("present", (roll.rank + 1) % roll.size)) {
        announce("partial", 0);
        return false;
    }
    while (!is_announced("partial", 0))
        if (wait_patiently(barrier, interval_ns))
            return true;
    return false;
}

/* Open MPI builds the communicator with ordinary messages, so all must have left the program. */
static int await_those_present(MPI_Request *barrier, int *members)
{
    int count = 0;
    announce("arrived", roll.rank);
    for (int rank = 0; rank < roll.size; rank++) {
        if (!is_announced("present", rank))
            continue;
        members[count++] = rank;
        while (!is_announced("arrived", rank))
            wait_patiently(barrier, NS_PER_S / 4);
    }
    return count;
}

static int assemble_those_present(MPI_Request *barrier, MPI_Group world, MPI_Comm *comm)
{
    int members[MOST_RANKS];
    int count = await_those_present(barrier, members);
    if (count > 0 && members[0] == roll.rank)
        message_print("only %d of the %d ranks have the profiler, and the report covers those. "
                      "Preload it in every program of the job, on every host.",
                      count, roll.size);
    MPI_Group group;
    int result = REAL(Group_incl)(world, count, members, &group);
    if (result == MPI_SUCCESS) {
        result = REAL(Comm_create_group)(MPI_COMM_WORLD, group, GROUP_TAG, comm);
        REAL(Group_free)(&group);
    }
    return result;
}

MPI_Comm roll_call_assemble(void)
{
    struct error_handlers handlers = errors_silence();
    MPI_Group world;
    MPI_Request barrier;
    MPI_Comm comm = MPI_COMM_NULL;
    REAL(Comm_group)(MPI_COMM_WORLD, &world);
    int result = REAL(Ibarrier)(MPI_COMM_WORLD, &barrier);
    /* Not a duplicate, which would run the copy callbacks of the program's attributes. */
    if (result == MPI_SUCCESS)
        result = everyone_arrives(&barrier) ? REAL(Comm_create)(MPI_COMM_WORLD, world, &comm)
                                            : assemble_those_present(&barrier, world, &comm);
    if (result == MPI_SUCCESS && comm != MPI_COMM_NULL) {
        REAL(Comm_set_errhandler)(comm, MPI_ERRORS_RETURN);
    } else {
        message_for_job(
            "MPI could not make a communicator for the merge, so the job writes no report itself.");
        comm = MPI_COMM_NULL;
    }
    REAL(Group_free)(&world);
    errors_restore(handlers);
    return comm;
}
