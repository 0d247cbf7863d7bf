/* The exclusive states that a thread's time is divided into. */
#ifndef MPIPROF_PROFILE_THREAD_STATES_H
#define MPIPROF_PROFILE_THREAD_STATES_H

#include "common/base/compiler.h"

#include <stdbool.h>

/* The one list. Each entry has the constant, then the members of struct state_names but for
 * `field`. IDLE stays last, since named regions keep only the states before it. */
#define THREAD_STATES(STATE)                                                                       \
    STATE(USEFUL, "useful", "Useful work", "Useful", "Useful work, sampled on a CPU", NULL)        \
    STATE(MPI, "mpi", "MPI", "MPI", "Waiting or working in MPI", "[MPI]")                          \
    STATE(OPENMP_WAIT, "openmp_wait", "OpenMP wait", "OMP wait", "Waiting in OpenMP",              \
          "[OpenMP wait]")                                                                         \
    STATE(OPENMP_OVERHEAD, "openmp_overhead", "OpenMP overhead", "OMP overhead",                   \
          "OpenMP overhead", "[OpenMP overhead]")                                                  \
    STATE(IO, "io", "File I/O", "I/O", "In file I/O", "[file I/O]")                                \
    STATE(OFFLOAD, "offload", "Offload", "Offload", "Waiting for a device", "[offload]")           \
    STATE(BLOCKED, "blocked", "Blocked", "Blocked", "Asleep", "[blocked]")                         \
    STATE(CPU_WAIT, "cpu_wait", "Waiting for core", "No core", "Waiting for a core", "[no core]")  \
    STATE(UNKNOWN, "unknown", "Unknown", "Unknown", "Off the CPU, for no known reason",            \
          "[unknown]")                                                                             \
    STATE(IDLE, "idle", "Idle", "Idle", "Waiting for an OpenMP region", "[OpenMP idle]")

#define THREAD_CONSTANT(state, ...) THREAD_##state,
#define SAMPLE_CONSTANT(state, ...) SAMPLE_##state,

enum thread_state {
    THREAD_STATES(THREAD_CONSTANT)
    /* It has exited, and no new thread has taken over its record yet. That time is not measured. */
    THREAD_ABSENT,
    THREAD_STATE_COUNT
};

/* The states whose time is measured. */
enum { TIME_STATE_COUNT = THREAD_ABSENT };

/* No ledger switches to these. There they are parts of useful work, and only rows set them apart.
 */
enum { OFF_CPU_STATE_COUNT = THREAD_UNKNOWN + 1 - THREAD_BLOCKED };

static inline bool state_is_off_cpu(int state)
{
    return state >= THREAD_BLOCKED && state <= THREAD_UNKNOWN;
}

/* Takes those parts out of useful work, in a ledger's times. */
static inline void states_make_exclusive(uint64_t ticks[])
{
    for (int state = THREAD_BLOCKED; state_is_off_cpu(state); state++) {
        ticks[state] = min_u64(ticks[state], ticks[THREAD_USEFUL]);
        ticks[THREAD_USEFUL] -= ticks[state];
    }
}

/* When a ledger with these times was last switched, if it began at `origin_ticks`. */
static inline uint64_t states_end_ticks(const uint64_t ticks[THREAD_STATE_COUNT],
                                        uint64_t origin_ticks)
{
    for (int state = 0; state < THREAD_STATE_COUNT; state++)
        origin_ticks += state_is_off_cpu(state) ? 0 : ticks[state];
    return origin_ticks;
}

/* A sample may also find a thread in the profiler's own code. */
enum sample_state { THREAD_STATES(SAMPLE_CONSTANT) SAMPLE_PROFILER, SAMPLE_STATE_COUNT };

struct state_names {
    const char *name;         /* in a saved profile and in JSON */
    const char *field;        /* of its seconds in JSON and CSV */
    const char *label;        /* for people */
    const char *heading;      /* of a narrow column */
    const char *sample_label; /* of the samples that were taken in it */
    const char *leaf;         /* ends the stack of such a sample */
};

/* By thread state or by sample state. */
extern const struct state_names state_names[SAMPLE_STATE_COUNT] CORE_SYMBOL(state_names);

/* SAMPLE_STATE_COUNT if there is none of that name. */
int state_named(const char *name) CORE_SYMBOL(state_named);

#endif
