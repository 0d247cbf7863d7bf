/* The hooks that need no MPI. The back end registers the others. */
#include "common/sources/mpi/source.h"

#include "common/base/plugin_locals.h"
#include "common/base/unwrapped.h"
#include "common/core/process/phase.h"
#include "common/core/source.h"
#include "common/core/state_file.h"
#include "common/core/thread.h"
#include "common/sources/mpi/rows.h"

struct mpi_queries mpi_queries;
FAST_THREAD_LOCAL struct mpi_file_call mpi_file_call;
void (*_Atomic jump_listener)(const void *buffer);
void (*_Atomic pmix_observer)(const struct pmix_call *call);
DEFINE_PLUGIN_ROOM(mpi_call_room);

uintptr_t mpi_wrapper_frame_slot(void)
{
    return (uintptr_t)mpi_call_room;
}

static void note_no_mpi(void)
{
    source_note("mpi", SOURCE_OFF, "no call that starts MPI was seen");
}

static void note_mpi(void)
{
    source_note("mpi", SOURCE_MEASURED, NULL);
}

/* As when only libompprof.so is loaded. MPI_Initialized is the same in every ABI, and may be called
 * at any time. */
static void note_unseen_mpi(struct profile *profile)
{
    (void)profile;
    if (phase_is_of_rank(phase_now()))
        return;
    int (*ask)(int *) = libc_dlsym(RTLD_DEFAULT, "PMPI_Initialized"), has_started = 0;
    if (ask && ask(&has_started) == 0 && has_started)
        source_note("mpi", SOURCE_UNAVAILABLE,
                    "the program started MPI where the profiler could not see it, as under "
                    "OMP_TOOL_LIBRARIES alone, so this is one rank, and its MPI time counts as "
                    "useful work");
}

static void reset_site(void *record)
{
    struct mpi_site_record *site = record;
    *site = (struct mpi_site_record){
        .label = site->label, .named_region = site->named_region, .identity = site->identity};
}

static void reset_wait(void *record)
{
    struct mpi_wait_record *wait = record;
    wait->calls = wait->ticks = wait->min_ticks = wait->bytes = 0;
}

static void reset_pair(void *record)
{
    struct mpi_pair_record *pair = record;
    pair->messages = pair->bytes = 0;
}

static void reset_communicator(void *record)
{
    ((struct mpi_communicator_record *)record)->traffic = (struct traffic){0};
}

static void reset_file(void *record)
{
    ((struct mpi_file_record *)record)->traffic = (struct traffic){0};
}

static void reset_file_wait(void *record)
{
    ((struct mpi_file_wait_record *)record)->sums = (struct file_wait_sums){0};
}

/* A call in progress will add all its time when it returns, so the part so far is taken off. */
static void keep_open_call(const struct thread_record *thread)
{
    uint64_t call = __atomic_load_n(&thread->call, __ATOMIC_RELAXED);
    if (!call || (call & CALL_HAS_RETURNED) ||
        __atomic_load_n(&thread->ledger.state, __ATOMIC_RELAXED) != THREAD_MPI)
        return;
    struct timing *timing = &((struct mpi_site_record *)call)->timing;
    timing->calls++;
    timing->ticks -=
        excess_u64(clock_ticks(), __atomic_load_n(&thread->ledger.since_ticks, __ATOMIC_RELAXED));
}

static void reset(void)
{
    state_file_visit(RECORD_MPI_SITE, reset_site);
    state_file_visit(RECORD_MPI_WAIT, reset_wait);
    state_file_visit(RECORD_MPI_PAIR, reset_pair);
    state_file_visit(RECORD_MPI_COMMUNICATOR, reset_communicator);
    state_file_visit(RECORD_MPI_FILE, reset_file);
    state_file_visit(RECORD_MPI_FILE_WAIT, reset_file_wait);
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        keep_open_call(thread->record);
}

/* While profiling was stopped, threads may have made calls that were not seen. */
static void forget_last_calls(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        uint64_t call = __atomic_load_n(&thread->record->call, __ATOMIC_RELAXED);
        if (call & CALL_HAS_RETURNED)
            __atomic_compare_exchange_n(&thread->record->call, &call, CALL_HAS_RETURNED, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    }
}

static bool is_inside_mpi(void)
{
    return mpi_wrapper_frame() != NULL;
}

const struct source mpi_source = {
    .open = note_no_mpi,
    .begin_run = note_mpi,
    .finish = note_unseen_mpi,
    .start = forget_last_calls,
    .reset = reset,
    .hides_new_thread = is_inside_mpi,
};
