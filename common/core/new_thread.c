#include "common/core/new_thread.h"

#include "common/base/surroundings.h"
#include "common/core/control/control_thread.h"
#include "common/core/process/phase.h"
#include "common/core/source.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

/* What a new thread is handed. These are reused, since a call of free() would make glibc set up an
 * arena for the thread. */
struct handover {
    struct handover *next;
    atomic_bool is_taken;
    bool is_measured, is_hidden;
    void *(*routine)(void *);
    void *argument;
    uintptr_t inherited[MOST_SOURCES];
};

FAST_THREAD_LOCAL bool thread_is_hidden;

static struct handover *_Atomic handovers;

/* NULL when out of memory. */
static struct handover *take_handover(void)
{
    for (struct handover *old = handovers; old; old = old->next)
        if (!old->is_taken && !atomic_exchange(&old->is_taken, true))
            return old;
    struct handover *added = malloc(sizeof *added);
    if (!added)
        return NULL;
    *added = (struct handover){.next = handovers, .is_taken = true};
    while (!atomic_compare_exchange_weak(&handovers, &added->next, added))
        continue;
    return added;
}

static void *start_thread(void *taken)
{
    struct handover *handover = taken;
    void *(*routine)(void *) = handover->routine, *argument = handover->argument;
    thread_is_hidden = handover->is_hidden;
    if (handover->is_measured)
        CALL_SOURCES(thread_start, (handover->inherited[source_index]));
    handover->is_taken = false;
    errno = 0;
    return routine(argument);
}

static bool makes_hidden_thread(void)
{
    for (const struct source *_Atomic *source = registered_sources; *source; source++)
        if ((*source)->hides_new_thread && (*source)->hides_new_thread())
            return true;
    return surroundings_depth > 0;
}

int new_thread_create(thread_creator *create, pthread_t *thread, const pthread_attr_t *attributes,
                      void *(*routine)(void *), void *argument)
{
    int program_errno = errno;
    /* With both front libraries loaded, the call comes by twice. */
    bool is_recording = phase_now() == PHASE_STARTING || process_is_recording();
    struct handover *handover = routine != start_thread && is_recording ? take_handover() : NULL;
    errno = program_errno;
    if (!handover)
        return create(thread, attributes, routine, argument);
    handover->routine = routine;
    handover->argument = argument;
    bool is_measured = handover->is_measured = !makes_hidden_thread();
    handover->is_hidden = !handover->is_measured || thread_is_hidden;
    for (size_t index = 0; handover->is_measured && registered_sources[index]; index++)
        if (registered_sources[index]->thread_create)
            handover->inherited[index] = registered_sources[index]->thread_create();
    int failure = create(thread, attributes, start_thread, handover);
    if (failure)
        handover->is_taken = false;
    else if (is_measured)
        control_thread_note_threads();
    return failure;
}
