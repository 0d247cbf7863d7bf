/* Wraps the creation of tasks, their bodies, and the waits for them. libgomp runs even an untied
 * task in one piece. */
#include "common/core/process.h"
#include "common/core/source.h"
#include "libompprof/gomp/task_body.h"
#include "libompprof/gomp/thunks.h"
#include "libompprof/model/task.h"

_Static_assert(THUNK_COUNT == TASK_BODY_COUNT, "each thunk has a body");

enum { NO_THUNK = -1 };

COLD static int note_lack_of_thunks(void)
{
    static atomic_bool noted;
    if (!atomic_exchange(&noted, true))
        source_note("openmp", SOURCE_TRUNCATED,
                    "the program has too many task constructs, so not all were seen to run");
    return NO_THUNK;
}

ALWAYS_INLINE int first_thunk_of(word function)
{
    return (int)(table_hash(function) % THUNK_COUNT);
}

ALWAYS_INLINE int thunk_of(word function)
{
    enum { MOST_PROBES = 64 };
    for (uint32_t probe = 0; probe < MOST_PROBES; probe++) {
        uint32_t thunk = ((uint32_t)first_thunk_of(function) + probe) % THUNK_COUNT;
        word owner = task_bodies[thunk].function;
        if (LIKELY(owner == function))
            return (int)thunk;
        if (!owner &&
            (atomic_compare_exchange_strong(&task_bodies[thunk].function, &owner, function) ||
             owner == function))
            return (int)thunk;
    }
    return note_lack_of_thunks();
}

static word stand_in_for(word function, int thunk)
{
    return thunk == NO_THUNK ? function : (word)(gomp_thunks + (size_t)thunk * THUNK_BYTES);
}

/* The list starts with its length, or with 0 and then its length. */
static uint64_t count_dependences(const word *list)
{
    return list[0] ? list[0] : list[1];
}

/* Returns whether end_creation() must follow. */
ALWAYS_INLINE bool begin_creation(struct recorder *self, word *body, bool deferred, uint32_t flags,
                                  const word *dependences)
{
    const void *address = address_of_body(*body);
    struct construct_record *task = task_count(self, address, !deferred, flags & UNTIED);
    if (UNLIKELY(flags & (HAS_DEPENDENCES | DETACHED))) {
        task->as_task.detached += (flags & DETACHED) != 0;
        task->as_task.dependences +=
            deferred && (flags & HAS_DEPENDENCES) ? count_dependences(dependences) : 0;
    }
    *body = stand_in_for(*body, thunk_of(*body));
    /* An undeferred task waits for its dependences inside the call. */
    if (UNLIKELY(!deferred && (flags & HAS_DEPENDENCES)))
        wait_begin(self, CONSTRUCT_TASKWAIT, address, clock_ticks());
    else if (task_skips_creation(task))
        return false;
    else
        task_begin_creation(self, task, NULL, address, ledger_clock_for_sample(self->ledger));
    return true;
}

ALWAYS_INLINE void end_creation(struct recorder *self)
{
    if (UNLIKELY(self->top->kind == FRAME_WAIT))
        wait_end(self, clock_ticks());
    else
        task_end_creation(self, clock_ticks());
}

/* The whole event for a plain creation that goes untimed. Otherwise false. It makes no call. */
ALWAYS_INLINE bool record_untimed_creation(word body, bool deferred, uint32_t flags)
{
    struct recorder *self = recorder_of_this_thread();
    if (UNLIKELY(!self || (flags & (HAS_DEPENDENCES | DETACHED)) || !recorder_passes_gate(self)))
        return false;
    struct construct_record *task = construct_known(self, CONSTRUCT_TASK, address_of_body(body));
    bool is_skipped = LIKELY(task) && task_skips_creation(task);
    if (LIKELY(is_skipped))
        task_count_in(task, !deferred, flags & UNTIED);
    recorder_leave(self);
    return is_skipped;
}

NOT_INLINE static word create_task(PARAMETERS_10)
{
    word (*real)(PARAMETERS_10) = libgomp.entries[ENTRY_GOMP_task];
    bool timed = false;
    RECORD(timed = begin_creation(self, &w0, (uint8_t)w5, (uint32_t)w6, (const word *)w7));
    word result = real(ARGUMENTS_10);
    if (timed)
        RECORD(end_creation(self));
    return result;
}

/* One call creates the tasks and waits for them, so the two cannot be told apart. */
static void begin_taskloop(struct recorder *self, word *body, uint32_t flags)
{
    int thunk = thunk_of(*body);
    if (thunk != NO_THUNK) {
        task_bodies[thunk].taskloop_flags = flags;
        task_bodies[thunk].of_taskloop = true;
    }
    wait_begin(self, CONSTRUCT_TASKLOOP, address_of_body(*body), clock_ticks());
    *body = stand_in_for(*body, thunk);
}

/* A device finds its kernel by the body's address, so only without one can that be replaced. */
static bool targets_run_on_host(void)
{
    static atomic_bool is_noted;
    bool on_host = libgomp.get_num_devices() == 0;
    if (!is_noted && process_is_recording() && !atomic_exchange(&is_noted, true))
        source_note(OFFLOAD_SOURCE, on_host ? SOURCE_MEASURED : SOURCE_UNAVAILABLE,
                    on_host ? "libgomp found no device, so target regions ran on the host, and are "
                              "shown as tasks"
                            : "libgomp does not show its devices, so any wait for one counts as "
                              "the host's own time");
    return on_host;
}

/* A taskgroup's wait is at its end, and its place at its start. */
static void open_taskgroup(struct recorder *self, const void *return_address)
{
    if (self->taskgroup_depth < MOST_TASKGROUPS)
        self->taskgroups[self->taskgroup_depth] = return_address;
    self->taskgroup_depth++;
}

static void wait_for_taskgroup(struct recorder *self)
{
    uint32_t depth = --self->taskgroup_depth;
    const void *address = depth < MOST_TASKGROUPS ? self->taskgroups[depth] : NULL;
    wait_begin(self, CONSTRUCT_TASKGROUP, address, clock_ticks());
    gomp_place_by_body(self->top->record, address);
}

/* Both ways end in a jump, which leaves the arguments where they are. */
#define WRAP_TASK(call)                                                                            \
    int thunk = first_thunk_of(w0);                                                                \
    if (UNLIKELY(task_bodies[thunk].function != w0 ||                                              \
                 !record_untimed_creation(w0, (uint8_t)w5, (uint32_t)w6)))                         \
        return create_task(ARGUMENTS_10);                                                          \
    w0 = stand_in_for(w0, thunk);                                                                  \
    call
#define WRAP_TARGET(call)                                                                          \
    enum { NOWAIT = 1 };                                                                           \
    bool timed = false;                                                                            \
    if (targets_run_on_host())                                                                     \
        RECORD(timed = begin_creation(self, &w1, (w6 & NOWAIT), w7 ? HAS_DEPENDENCES : 0,          \
                                      (const word *)w7));                                          \
    call;                                                                                          \
    if (timed)                                                                                     \
    RECORD(end_creation(self))
#define WRAP_TASKLOOP(call)                                                                        \
    RECORD(begin_taskloop(self, &w0, (uint32_t)w5));                                               \
    call;                                                                                          \
    RECORD(wait_end(self, clock_ticks()))
#define WRAP_TASKWAIT(call)                                                                        \
    RECORD(                                                                                        \
        wait_begin(self, CONSTRUCT_TASKWAIT, gomp_address(self, RETURN_ADDRESS), clock_ticks()));  \
    call;                                                                                          \
    RECORD(wait_end(self, clock_ticks()))
#define WRAP_TASKGROUP(call)                                                                       \
    RECORD(open_taskgroup(self, RETURN_ADDRESS));                                                  \
    call
#define WRAP_TASKGROUP_END(call)                                                                   \
    RECORD(wait_for_taskgroup(self));                                                              \
    call;                                                                                          \
    RECORD(wait_end(self, clock_ticks()))

GOMP_TASK_ENTRIES(DEFINE_WRAPPER)
