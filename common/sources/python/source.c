/* Python measures nothing itself. It gives places to the other sources' stacks and sites. */
#include "common/core/source.h"
#include "common/core/thread.h"
#include "common/sources/python/places.h"

#include <pthread.h>

/* Python knows a thread by this, and the monitor must find another's frames. */
static void note_thread(void)
{
    if (this_thread) // NOLINTNEXTLINE(performance-no-int-to-ptr)
        __atomic_store_n(&SOURCE_DATA(this_thread, python), (void *)pthread_self(),
                         __ATOMIC_RELAXED);
}

static void open_python(void)
{
    note_thread();
    python_files_open();
    python_places_open();
    python_find();
}

const struct source python_source = {
    .open = open_python,
    .thread_attach = note_thread,
    .fork_child = python_forget,
};
