/* What other sources may ask the OpenMP tool about the calling thread. */
#ifndef MPIPROF_SOURCES_OPENMP_SOURCE_H
#define MPIPROF_SOURCES_OPENMP_SOURCE_H

#include "common/sources/samples/rows.h"

struct openmp_context {
    bool is_recording;  /* the tool is in the middle of an event */
    bool is_idle;       /* its region has ended, which its ledger does not know yet */
    bool is_offloading; /* it drives a device or runs a kernel, whatever its ledger says */
    bool is_waiting;    /* in a wait that is not timed, and so unknown to its ledger */
    struct place region;
    struct frame_record opened_by; /* on a worker */
};

/* Set by the plug-in. It runs in signal handlers too. */
extern void (*_Atomic openmp_query)(struct openmp_context *context) CORE_SYMBOL(openmp_query);

/* Set by the plug-in too. Any thread may ask it about one that sleeps. */
struct thread;
extern struct frame_record (*_Atomic openmp_opener_query)(const struct thread *thread)
    CORE_SYMBOL(openmp_opener_query);

/* And this, for the handler of a sample that is in the runtime while the ledger is at useful work.
 * It gets the program's call. True if it has moved the sample's time to overhead. Changes errno. */
extern bool (*_Atomic openmp_sample_listener)(const void *return_address, uint64_t time_ns)
    CORE_SYMBOL(openmp_sample_listener);

/* As `opened_by` above. */
static inline struct frame_record openmp_opened_by(const struct thread *thread)
{
    return openmp_opener_query ? openmp_opener_query(thread) : (struct frame_record){0};
}

/* All zeros for a thread that does not use OpenMP. */
struct openmp_context openmp_context_now(void);

#endif
