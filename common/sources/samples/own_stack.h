/* The stack of the call that a thread is in, as the thread itself finds it.
 *
 * A walk takes microseconds. So each is remembered with the addresses where its return addresses
 * lay, and a later call with the same stack pointer only compares those words. */
#ifndef MPIPROF_SOURCES_SAMPLES_OWN_STACK_H
#define MPIPROF_SOURCES_SAMPLES_OWN_STACK_H

#include "common/sources/samples/rows.h"

/* With --stacks: the stack is taken at every timed call, and not only at a few. */
extern bool callers_are_exact CORE_SYMBOL(callers_are_exact);

/* These are for an attached thread. They keep errno, and are async-signal-safe. */

struct site_stack {
    struct caller_record *record; /* NULL if there is no room */
    bool was_new;                 /* so what it cost to find will not come again */
};

/* The record for the call of a site that the thread is in, or is just leaving. */
struct site_stack own_stack_of_site(const struct site_label *site, enum site_kind kind);

/* Finds the innermost frame of the program's call that opens a parallel region. `root` is that of
 * the region which the thread works for. Empty if it is unknown, as when walks would cost too much.
 */
void own_stack_of_region(const void *address, const struct frame_record *root,
                         struct frame_record *frame) CORE_SYMBOL(own_stack_of_region);

/* What was spent since then, but for any long time without a core. */
uint64_t own_stack_cost_ticks(uint64_t start_ticks);

#endif
