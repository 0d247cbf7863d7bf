#include "libmpiprof/backend/merge/roll_call.h"

#include "common/base/clock.h"
#include "common/base/message.h"
#include "common/base/surroundings.h"
#include "libmpiprof/backend/errors.h"
#include "libmpiprof/backend/merge/backoff.h"
#include "libmpiprof/backend/merge/clocks.h"
#include "libmpiprof/backend/merge/folder_roll.h"
#include "libmpiprof/backend/merge/members.h"
#include "libmpiprof/backend/merge/store.h"

#include <errno.h>
#include <stdlib.h>

/* Not in the mpi.h of an MPI-3 library, which the back end may have been built with. */
typedef int comm_from_group_function(MPI_Group, const char *, MPI_Info, MPI_Errhandler, MPI_Comm *);

static const struct store *const stores[] = {&pmix_store, &pmi_store};

static struct {
    enum { ROLL_FAILED, ROLL_ALL, ROLL_SOME, ROLL_IN_FOLDER } result;
    const struct store *store; /* if it has every rank's key */
    MPI_Comm comm;
    int creation; /* the result of the call that made it */
    bool has_ucx; /* on any rank */
    uint64_t init_began_ns;
} roll;

static void sign_in_folder(int rank, int size, uint64_t lead_ns)
{
    struct surroundings saved;
    surroundings_hold(&saved);
    folder_roll_sign(rank, size, lead_ns);
    if (lead_ns != UINT64_MAX)
        folder_roll_close_early();
    surroundings_restore(&saved);
    roll.result = ROLL_IN_FOLDER;
}

/* Open MPI builds it with ordinary messages, which the program's receives could take once it runs.
 */
static void create_comm_of_some(const int *members, int count)
{
    MPI_Group world, group;
    REAL(Comm_group)(MPI_COMM_WORLD, &world);
    roll.creation = REAL(Group_incl)(world, count, members, &group);
    if (roll.creation == MPI_SUCCESS) {
        roll.creation = REAL(Comm_create_group)(MPI_COMM_WORLD, group, MEMBERS_TAG, &roll.comm);
        REAL(Group_free)(&group);
    }
    REAL(Group_free)(&world);
}

static void read_store(const struct store *store, int rank, int size)
{
    struct error_handlers handlers = errors_silence();
    int *members;
    int count = members_find(store->has_key_of, MPI_COMM_WORLD, &members);
    if (count == size) {
        roll.result = ROLL_ALL;
        roll.store = store;
        clocks_align_at_start(MPI_COMM_WORLD);
    } else if (members) {
        roll.result = ROLL_SOME;
        if (members[0] == rank)
            message_print("only %d of the %d ranks have the profiler, and the report covers those. "
                          "Preload it in every program of the job, on every host.",
                          count, size);
        create_comm_of_some(members, count);
        if (roll.creation == MPI_SUCCESS)
            clocks_align_at_start(roll.comm);
    }
    free(members);
    errors_restore(handlers);
}

void roll_call_before_init(void)
{
    int program_errno = errno;
    roll.init_began_ns = clock_read_ns(CLOCK_MONOTONIC);
    for (size_t index = 0; index < COUNT_OF(stores); index++)
        stores[index]->before_init();
    errno = program_errno;
}

void roll_call_after_init(bool succeeded)
{
    int program_errno = errno, rank = 0, size = 1;
    const struct store *store = NULL;
    for (size_t index = 0; index < COUNT_OF(stores); index++)
        if (stores[index]->after_init())
            store = stores[index];
    if (succeeded) {
        REAL(Comm_rank)(MPI_COMM_WORLD, &rank);
        REAL(Comm_size)(MPI_COMM_WORLD, &size);
    }
    if (size == 1)
        roll.result = ROLL_ALL;
    else if (store && store->has_key_of(rank))
        read_store(store, rank, size);
    else /* No rank leaves MPI_Init before all have entered it. */
        sign_in_folder(rank, size, clock_read_ns(CLOCK_MONOTONIC) - roll.init_began_ns);
    errno = program_errno;
}

/* A session may start without a fence, and brings no communicator to compare answers on. */
void roll_call_after_session_init(MPI_Group processes)
{
    int rank = 0, size = 1;
    REAL(Group_rank)(processes, &rank);
    REAL(Group_size)(processes, &size);
    if (size == 1)
        roll.result = ROLL_ALL;
    else
        sign_in_folder(rank, size, UINT64_MAX);
}

/* False only after a message that says why. */
static bool can_meet(void)
{
    if (roll.result == ROLL_FAILED)
        message_for_job("the ranks could not tell which of them have the profiler, so the job "
                        "writes no report itself.");
    if (roll.result != ROLL_IN_FOLDER)
        return roll.result != ROLL_FAILED;
    struct surroundings saved;
    surroundings_hold(&saved);
    bool is_complete = folder_roll_is_complete();
    surroundings_restore(&saved);
    return is_complete;
}

static MPI_Comm created_comm(void)
{
    if (roll.creation == MPI_SUCCESS) {
        REAL(Comm_set_errhandler)(roll.comm, errors_return_handler());
        return roll.comm;
    }
    message_for_job(
        "MPI could not make a communicator for the merge, so the job writes no report itself.");
    return MPI_COMM_NULL;
}

/* A program may load UCX for itself on some ranks only, and all must end in the same way. */
static void await_all(MPI_Comm comm)
{
    roll.has_ucx = max_with_backoff(mpi_library.find_data("ucp_disconnect_nb") != NULL, comm);
}

/* Not a duplicate, which would run the copy callbacks of the program's attributes. */
static void create_comm_of_all(void)
{
    MPI_Group world;
    REAL(Comm_group)(MPI_COMM_WORLD, &world);
    roll.creation = REAL(Comm_create)(MPI_COMM_WORLD, world, &roll.comm);
    REAL(Group_free)(&world);
}

MPI_Comm roll_call_assemble_world(void)
{
    if (!can_meet())
        return MPI_COMM_NULL;
    struct error_handlers handlers = errors_silence();
    if (roll.result != ROLL_SOME) {
        await_all(MPI_COMM_WORLD);
        create_comm_of_all();
    } else if (roll.creation == MPI_SUCCESS) {
        await_all(roll.comm);
    }
    MPI_Comm comm = created_comm();
    errors_restore(handlers);
    return comm;
}

enum sessions_end roll_call_end_sessions(void)
{
    if (!can_meet())
        return SESSIONS_CANNOT_MEET;
    struct surroundings saved;
    surroundings_hold(&saved);
    bool are_together = roll.result != ROLL_IN_FOLDER || folder_roll_all_are_here();
    surroundings_restore(&saved);
    return are_together ? SESSIONS_END_TOGETHER : SESSIONS_END_APART;
}

MPI_Comm roll_call_assemble_sessions(MPI_Group processes)
{
    comm_from_group_function *create = mpi_library.pmpi[FUNCTION_Comm_create_from_group];
    roll.creation =
        create(processes, "mpiprof.merge", MPI_INFO_NULL, errors_return_handler(), &roll.comm);
    return created_comm();
}

#if !defined OPEN_MPI
static void make_progress(void)
{
    REAL(Iprobe)(MPI_ANY_SOURCE, MEMBERS_TAG, MPI_COMM_WORLD, &(int){0}, MPI_STATUS_IGNORE);
}
#endif

/* MPICH on UCX flushes each connection in MPI_Finalize, and then blocks in the launcher's barrier.
 * Over TCP a flush needs an answer. If a rank gives its answer while still waiting for the merge's
 * last message, its peer goes on to block, and its own flush is never answered. So the ranks leave
 * the merge through a barrier in which MPI makes no progress, after one in which it can finish. And
 * they have sent both ways on each connection, so that neither end is done before the other. */
void roll_call_dismiss(void)
{
#if !defined OPEN_MPI
    if (roll.store == &pmi_store && roll.has_ucx && pmi_store_barrier(make_progress))
        pmi_store_barrier(NULL);
#endif
}
