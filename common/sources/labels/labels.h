/* Labels that a program carries for other tools, as named regions. They were not written for us, so
 * no mistake with them gets a warning. Every function keeps errno. */
#ifndef MPIPROF_SOURCES_LABELS_LABELS_H
#define MPIPROF_SOURCES_LABELS_LABELS_H

#include "common/sources/labels/names.h"

/* Reads the setting, whether or not the profiler has started. Needs a large stack. */
bool labels_are_wanted(void) CORE_SYMBOL(labels_are_wanted);

enum label_family { KOKKOS_KERNELS, KOKKOS_REGIONS, NVTX_STACKS, NVTX_RANGES, PCONTROL_NAMES };

/* An end belongs to the latest begin of its key. Never API_VISIT. */
static inline uint64_t label_key(enum label_family family, uint64_t member)
{
    enum { FAMILY_BITS = 3 };
    return member << FAMILY_BITS | (family + 1);
}

/* The calling thread, or NULL if its labels do not count now. Those of a library that MPI calls are
 * not the program's. */
struct thread *labels_thread(void);

/* The label may be NULL, and then still takes one end. */
void label_push(const struct label *label, uint64_t key);
void label_pop(uint64_t key);

/* The same for a key that is used once, and whose end may come on another thread. */
void label_start_range(const struct label *label, uint64_t key);
void label_end_range(uint64_t key);

#endif
