/* Python measures nothing itself. It gives places to the other sources' stacks and sites. */
#include "common/core/source.h"
#include "common/sources/python/places.h"
#include "common/sources/python/recent_sites.h"

static void open_python(void)
{
    python_files_open();
    python_places_open();
    python_find();
}

static void leave_thread(struct thread *thread)
{
    (void)thread;
    python_forget_recent_sites();
}

static void detach_child(void)
{
    python_forget_recent_sites();
    python_forget();
}

const struct source python_source = {
    .open = open_python,
    .thread_exit = leave_thread,
    .fork_child = detach_child,
};
