/* The wrappers that start and end MPI, and with it the measured time. They do their part even on a
 * rank whose profiler has failed, since the other ranks wait for it in the merge. */
#include "common/base/text.h"
#include "common/core/process.h"
#include "common/core/process/recovery.h"
#include "common/core/source.h"
#include "common/profile/registry.h"
#include "common/sources/last_stacks/note.h"
#include "libmpiprof/backend/freed_receives.h"
#include "libmpiprof/backend/membership.h"
#include "libmpiprof/backend/merge/clocks.h"
#include "libmpiprof/backend/merge/gather.h"
#include "libmpiprof/backend/merge/roll_call.h"
#include "libmpiprof/backend/requests.h"
#include "libmpiprof/backend/wrappers.h"

#include <errno.h>
#include <string.h>

/* Not in the mpi.h of an MPI-3 library, which the back end may have been built with. */
typedef int pset_group_function(abi_session, const char *, MPI_Group *);

static struct {
    atomic_bool begun;
    bool is_in_init; /* the first, which a tool beneath us may build on another way of starting */
    bool has_world;
    bool has_last_callback;
    bool reported;
    atomic_int sessions;
    MPI_Group processes;
    struct call *finalize; /* while it is being timed */
    struct profile profile;
} mpi;

/* The first line of the library's description of itself, with single spaces. */
static void name_library(char *name, size_t size)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    REAL(Get_library_version)(version, &(int){0});
    version[strcspn(version, ",\n")] = '\0';
    name[0] = '\0';
    char *rest;
    for (char *word = strtok_r(version, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
        text_append(name, size, "%s%s", name[0] ? " " : "", word);
}

static void begin_run(bool threads_may_overlap, bool spawned, uint64_t start_ticks)
{
    char library[128];
    struct mpi_start start = {.spawned = spawned, .library = library};
    name_library(library, sizeof library);
    REAL(Group_rank)(mpi.processes, &start.rank);
    REAL(Group_size)(mpi.processes, &start.ranks);
    if (threads_may_overlap)
        requests_expect_overlap();
    communicators_open(mpi.processes);
    start.init_ticks = clock_real_ticks() - start_ticks;
    clocks_note_start();
    process_begin_run(&start);
    if (mpi_library.hidden[0] && process_start())
        source_note("mpi", SOURCE_TRUNCATED, mpi_library.hidden);
}

static void take_profile(void)
{
    mpi.reported = true;
    freed_receives_release();
    if (mpi.finalize)
        call_leave(mpi.finalize);
    mpi.finalize = NULL;
    mpi_library.stop_wrapping();
    REAL(Group_free)(&mpi.processes);
    profile_init(&mpi.profile);
    process_take_profile(&mpi.profile);
}

/* `comm` holds the ranks that take part, or is null if they cannot meet. */
static void report(MPI_Comm comm)
{
    if (comm != MPI_COMM_NULL)
        clocks_align_at_end(comm);
    take_profile();
    gather_and_report(&mpi.profile, comm);
    if (comm != MPI_COMM_NULL)
        REAL(Comm_free)(&comm);
}

static void report_for_world(void)
{
    int program_errno = errno;
    if (mpi.sessions > 0 && this_thread)
        source_note("sessions", SOURCE_TRUNCATED,
                    "one was still open at MPI_Finalize, and its later calls are left out");
    process_end_run();
    report(roll_call_assemble_world());
    roll_call_dismiss();
    errno = program_errno;
}

/* MPI_Finalize first deletes MPI_COMM_SELF's attributes, the last set first, so this runs
 * after all the program's own finalize callbacks, and their calls count. */
static int on_last_attribute(MPI_Comm comm, int keyval, void *value, void *state)
{
    (void)comm, (void)keyval, (void)value, (void)state;
    if (!mpi.reported)
        report_for_world();
    return MPI_SUCCESS;
}

static void begin_world(uint64_t start_ticks)
{
    /* A tool beneath us may build one way of starting on the other. */
    if (mpi.has_world)
        return;
    int program_errno = errno;
    int keyval, thread_level = MPI_THREAD_MULTIPLE;
    MPI_Comm parent = MPI_COMM_NULL;
    mpi.has_world = true;
    mpi.has_last_callback = REAL(Comm_create_keyval)(decline_attribute_copy, on_last_attribute,
                                                     &keyval, NULL) == MPI_SUCCESS &&
                            REAL(Comm_set_attr)(MPI_COMM_SELF, keyval, NULL) == MPI_SUCCESS;
    REAL(Query_thread)(&thread_level);
    REAL(Comm_get_parent)(&parent);
    if (!atomic_exchange(&mpi.begun, true)) {
        REAL(Comm_group)(MPI_COMM_WORLD, &mpi.processes);
        begin_run(thread_level == MPI_THREAD_MULTIPLE, parent != MPI_COMM_NULL, start_ticks);
    }
    membership_begin(communicator_add(MPI_COMM_WORLD, 0));
    errno = program_errno;
}

/* A session can ask for any level of threading, whatever MPI_Init was given. */
static void begin_session(abi_session session, uint64_t start_ticks)
{
    int program_errno = errno;
    pset_group_function *group_of = mpi_library.pmpi[FUNCTION_Group_from_session_pset];
    mpi.sessions++;
    if (atomic_exchange(&mpi.begun, true)) {
        requests_expect_overlap();
    } else if (group_of(session, "mpi://WORLD", &mpi.processes) == MPI_SUCCESS) {
        if (!mpi.is_in_init)
            roll_call_after_session_init(mpi.processes);
        begin_run(true, false, start_ticks);
    } else {
        mpi_library.stop_wrapping();
    }
    errno = program_errno;
}

static void report_for_sessions(void)
{
    int program_errno = errno;
    process_end_run();
    enum sessions_end end = roll_call_end_sessions();
    if (end == SESSIONS_END_APART) {
        take_profile();
        gather_through_folder(&mpi.profile);
    } else {
        report(end == SESSIONS_END_TOGETHER ? roll_call_assemble_sessions(mpi.processes)
                                            : MPI_COMM_NULL);
    }
    errno = program_errno;
}

static bool enter_first_init(void)
{
    if (mpi.begun || mpi.is_in_init)
        return false;
    mpi.is_in_init = true;
    roll_call_before_init();
    return true;
}

static void leave_first_init(int result)
{
    roll_call_after_init(result == MPI_SUCCESS);
    mpi.is_in_init = false;
}

#define WRAP_START(name, is_init, begin)                                                           \
    struct call call;                                                                              \
    bool counted = call_enter(&call, FUNCTION_##name, RETURN_ADDRESS);                             \
    process_expect_mpi();                                                                          \
    last_stack_note_call();                                                                        \
    uint64_t start_ticks = clock_real_ticks();                                                     \
    bool calls_roll = (is_init) && enter_first_init();                                             \
    int result = FORWARD(name);                                                                    \
    if (calls_roll)                                                                                \
        leave_first_init(result);                                                                  \
    if (counted)                                                                                   \
        call_leave(&call);                                                                         \
    if (result == MPI_SUCCESS)                                                                     \
        (begin);                                                                                   \
    return result

int wrap_Init(PARAMETERS_Init)
{
    WRAP_START(Init, true, begin_world(start_ticks));
}

int wrap_Init_thread(PARAMETERS_Init_thread)
{
    WRAP_START(Init_thread, true, begin_world(start_ticks));
}

int wrap_Session_init(PARAMETERS_Session_init)
{
    WRAP_START(Session_init, false, begin_session(*session_out, start_ticks));
}

int wrap_Finalize(void)
{
    struct call call;
    bool counted = call_enter(&call, FUNCTION_Finalize, RETURN_ADDRESS);
    mpi.finalize = counted ? &call : NULL;
    if (mpi.has_world && !mpi.reported) {
        last_stack_note_call();
        process_end_run();
        if (!mpi.has_last_callback)
            report_for_world();
    }
    int result = FORWARD(Finalize);
    if (mpi.finalize)
        call_leave(&call);
    mpi.finalize = NULL;
    process_leave_finalize();
    return result;
}

int wrap_Session_finalize(PARAMETERS_Session_finalize)
{
    struct call call;
    bool counted = call_enter(&call, FUNCTION_Session_finalize, RETURN_ADDRESS);
    if (mpi.sessions > 0 && --mpi.sessions == 0 && !mpi.has_world) {
        mpi.finalize = counted ? &call : NULL;
        counted = false;
        last_stack_note_call();
        report_for_sessions();
    }
    int result = FORWARD(Session_finalize);
    if (counted)
        call_leave(&call);
    process_leave_finalize();
    return result;
}

/* MPICH 5 asks the launcher to end the job, and returns. The rank waits here for that, or it would
 * be last seen at whatever it did next. */
int wrap_Abort(PARAMETERS_Abort)
{
    enum { LONGEST_WAIT_S = 5 };
    struct call call;
    if (!call_enter(&call, FUNCTION_Abort, RETURN_ADDRESS))
        return FORWARD(Abort);
    last_stack_note_call();
    recovery_advise("called MPI_Abort");
    int result = FORWARD(Abort);
    if (result == MPI_SUCCESS)
        nanosleep(&(struct timespec){.tv_sec = LONGEST_WAIT_S}, NULL);
    call_leave(&call);
    return result;
}
