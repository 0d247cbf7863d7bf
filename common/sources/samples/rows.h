/* The rows that say which code a job's threads ran. */
#ifndef MPIPROF_SOURCES_SAMPLES_ROWS_H
#define MPIPROF_SOURCES_SAMPLES_ROWS_H

#include "common/profile/records.h"
#include "common/profile/schema.h"
#include "common/profile/thread_states.h"

/* The most frames in a stack. */
enum { STACK_DEPTH_LIMIT = 2048 };

/* How the samples were taken. */
struct sampling_row {
    int64_t period_ns;         /* of CPU time between samples, at first */
    const char *clock;         /* "cpu", or "user" where time in the kernel is not sampled */
    int64_t stacks;            /* 1 if stacks are whole, as they are but in old profiles */
    const char *event;         /* that was sampled too, such as "page-faults" */
    int64_t event_period;      /* events between samples */
    int64_t exact_callers;     /* 1 with --stacks. Where it is unknown, `stacks` says that too. */
    int64_t longest_period_ns; /* in a long run; unknown if the period is fixed */
};

/* A call stack: its innermost frame, and the stack that called it. A frame's place is the sampled
 * instruction, or a byte in a call instruction.
 *
 * Frames of the profiler and of the OpenMP runtime are left out, and an OpenMP worker's stack hangs
 * under the call that opened its region. A frame with no place stands for any that could not be
 * followed, or that were left out for want of room. Where stacks are not whole, a stack is the
 * sampled instruction alone or, if that is in a system library, that under the nearest call in
 * other code. */
struct stack_row {
    int64_t stack;  /* a 53-bit hash of its places, so the same on every rank */
    int64_t caller; /* unknown for an outermost frame */
    const char *module;
    int64_t offset;
};

/* One thread's samples with one stack, in one state and one parallel region. Outside useful work,
 * a stack ends at the program's call. In MPI and OpenMP it is unknown unless stacks are whole. */
struct sample_row {
    int64_t stack;
    const char *state;         /* the name of an enum sample_state */
    const char *region_module; /* the innermost region, placed as its construct row is */
    int64_t region_offset;
    int64_t rank;
    int64_t thread;
    wide_int samples;
    wide_int time_ns; /* the CPU time that they stand for */
    wide_int event_samples;
    wide_int events;
    int64_t named_region; /* the innermost; unknown outside any */
};

/* The row's sums alone, of which a report keeps many. */
struct sample_figures {
    wide_int samples, time_ns, event_samples, events;
};
_Static_assert(offsetof(struct sample_row, samples) + sizeof(struct sample_figures) ==
                   offsetof(struct sample_row, named_region),
               "struct sample_figures must have each sum of the row");

/* A rank's samples with one stack before the run: those of thread 0's useful work before MPI's
 * init, or those inside that. There a stack is the sampled instruction alone. */
struct startup_sample_row {
    const char *stage;
    int64_t stack;
    int64_t rank;
    wide_int samples;
    wide_int time_ns;
};

/* One rank's calls at a site of MPI or of file I/O that came by one stack, whose innermost frame is
 * the site's call. A site's rows add up to its time. With --stacks, a call that was not timed is
 * put with the next that was. Without it, the counts are unknown and the times are estimates. */
struct caller_row {
    const char *name;
    const char *module;
    int64_t offset;
    int64_t stack;
    int64_t rank;
    wide_int calls;
    wide_int timed_calls; /* fewer than calls: calls and time_ns are estimates */
    wide_int time_ns;
    wide_int before_init_ns; /* as in struct io_site_row */
};

/* The records in which a thread keeps its samples and call stacks. */

/* One for the process. */
struct sampling_record {
    uint64_t period_ns, longest_period_ns;
    uint64_t event_period;
    uint32_t epoch; /* samples of earlier epochs lie before the measured time */
    uint32_t exact_callers;
    char clock[8];
    char event[32];
};

enum { NO_STACK = 0 };

static inline int64_t known_stack(uint64_t stack)
{
    return stack == NO_STACK ? UNKNOWN : (int64_t)stack;
}

struct frame_record {
    uint64_t stack;
    uint64_t caller;
    struct place place;
};

/* Marks the number of a thread that has no ledger, since it uses neither MPI nor OpenMP. */
#define OTHER_THREAD (UINT32_C(1) << 31)

struct sample_weight {
    uint64_t samples;
    uint64_t time_ns;
    uint64_t event_samples;
    uint64_t events;
};

static inline void sample_weight_add(struct sample_weight *sum, struct sample_weight part)
{
    sum->samples += part.samples;
    /* The timeline reads a record's time from other threads, and then its key. */
    __atomic_store_n(&sum->time_ns, sum->time_ns + part.time_ns, __ATOMIC_RELEASE);
    sum->event_samples += part.event_samples;
    sum->events += part.events;
}

struct sample_record {
    struct frame_record frame; /* the innermost */
    struct place region;
    uint64_t named_region;
    uint32_t thread;
    uint16_t state; /* an enum sample_state */
    uint16_t epoch;
    struct sample_weight weight;
    uint64_t binned[1]; /* see timeline/items.h */
};

struct other_thread_record {
    uint32_t thread;
    uint32_t epoch;
    struct sample_weight weight;
};

enum site_kind { SITE_MPI, SITE_IO, SITE_KIND_COUNT };

/* The counts are kept only with --stacks. Without it, the ticks are weights. */
struct caller_record {
    struct site_label label;
    uint64_t stack;
    uint64_t kind;
    uint64_t calls;
    uint64_t timed_calls;
    uint64_t ticks;
    uint64_t before_init_ticks;
};

#endif
