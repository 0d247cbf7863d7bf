/* The state machine of the profiler in one process. phase.c lists every transition. */
#ifndef MPIPROF_CORE_PROCESS_PHASE_H
#define MPIPROF_CORE_PROCESS_PHASE_H

#include "common/base/compiler.h"

#include <stdbool.h>

enum phase {
    PHASE_UNSTARTED,
    PHASE_FORKED, /* unstarted too, but with a copy of its parent's records */
    PHASE_STARTING,

    /* Recording. They differ in who writes the report. */
    PHASE_UNCLAIMED,   /* no one, so far */
    PHASE_AWAITS_MPI,  /* the same, but it has recorded from its load and is likely a rank */
    PHASE_RUN_COMMAND, /* this process at exit, unless it only started others: see run_command.h */
    PHASE_STANDALONE,  /* this process at exit */
    PHASE_IN_MPI_INIT, /* the MPI job */
    PHASE_IN_MPI,

    PHASE_ENDED_STANDALONE,
    PHASE_ENDED_MPI,
    PHASE_OFF, /* for good, and with nothing to report */
    PHASE_COUNT
};

enum phase_event {
    EVENT_START,
    EVENT_STARTED,
    EVENT_IS_COMMAND, /* of an `mpiprof run` */
    EVENT_AWAITS_MPI,
    EVENT_WANTS_REPORT,
    EVENT_ENTERS_MPI_INIT,
    EVENT_LEAVES_MPI_INIT,
    EVENT_END,
    EVENT_GIVE_UP,
    EVENT_FORK, /* in the child */
    EVENT_COUNT
};

enum phase phase_now(void);

/* Whether the event would change the phase. In most phases, most events mean nothing. */
bool phase_accepts(enum phase_event event);

/* Returns whether the phase changed. Of threads that race, only one sees that it did. */
bool phase_advance(enum phase_event event);

/* Not before the start, after a failure, in the child of a fork, or after the run. */
bool process_is_recording(void) CORE_SYMBOL(process_is_recording);

static inline bool phase_has_ended(enum phase phase)
{
    return phase == PHASE_ENDED_STANDALONE || phase == PHASE_ENDED_MPI;
}

/* Whether the process is, or was, one of an MPI job's ranks. */
static inline bool phase_is_of_rank(enum phase phase)
{
    return phase == PHASE_IN_MPI_INIT || phase == PHASE_IN_MPI || phase == PHASE_ENDED_MPI;
}

#endif
