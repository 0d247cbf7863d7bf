/* Keeps each thread's latest call stack in the state file, for a job that hangs or dies. */
#include "common/core/source.h"
#include "common/sources/last_stacks/note.h"
#include "common/sources/last_stacks/snapshots.h"
#include "common/sources/mpi/source.h"

#include <stdlib.h>

static void add_thread(void)
{
    if (!this_thread)
        return;
    struct thread_snapshots *own = snapshots_of(this_thread);
    if (!own && (own = memory_own_lines(sizeof *own)) != NULL)
        *own = (struct thread_snapshots){0};
    if (!own)
        return;
    own->wrapper_frame_slot = mpi_wrapper_frame_slot();
    __atomic_store_n(&SOURCE_DATA(this_thread, last_stacks), own, __ATOMIC_RELEASE);
}

/* Exit handlers run on top of the program's call of exit(). */
static void handle_exit(int status, void *unused)
{
    (void)status, (void)unused;
    last_stack_note_exit();
}

static void open_last_stacks(void)
{
    add_thread();
    on_exit(handle_exit, NULL);
}

const struct source last_stacks_source = {.open = open_last_stacks, .thread_attach = add_thread};
