/* The sample signal in sets of signals. */
#ifndef MPIPROF_SOURCES_SAMPLES_SIGNAL_SET_H
#define MPIPROF_SOURCES_SAMPLES_SIGNAL_SET_H

#include "common/base/surroundings.h"

#include <string.h>

#define SAMPLE_BIT SIGNAL_BIT(SAMPLE_SIGNAL)

/* Linux never sends this signal, so only a set that was filled wholesale holds it. In the kernel's
 * mask it stands for ours too, and so is saved and restored by handlers, jumps and contexts. */
#define WHOLESALE_BIT SIGNAL_BIT(SIGSTKFLT)

static inline uint64_t signals_word(const sigset_t *set)
{
    uint64_t word;
    memcpy(&word, set, sizeof word);
    return word;
}

#endif
