/* A trace and its events, as reader.h gives them. */
#ifndef MPIPROF_REPORT_TRACE_READER_TYPES_H
#define MPIPROF_REPORT_TRACE_READER_TYPES_H

#include "common/profile/profile.h"
#include "common/sources/trace/rows.h"

enum { TRACE_PROBLEM_BYTES = 1024, TRACE_ALL_THREADS = -1 };

/* Several sites may have the same name and place. */
struct trace_site {
    uint64_t number;
    size_t index; /* in trace->sites */
    enum trace_site_kind kind;
    const char *name;   /* "MPI_Send", "parallel", "fwrite", or a named region's own; never NULL */
    const char *module; /* for place_of(); unknown for a named region */
    int64_t offset;
    int64_t region; /* the named region that it is; otherwise unknown */
};

struct trace_communicator {
    uint64_t number;  /* the same on all its members; never 0 */
    size_t index;     /* in trace->communicators */
    const char *name; /* "" if it has none */
    /* The second group is empty unless it is an intercommunicator. */
    int32_t sizes[2];
    /* World ranks, by rank in each group. TRACE_UNKNOWN_PEER for a process of another job, or one
     * that left no trace. */
    int32_t *members[2];
};

struct trace_rank {
    int64_t rank;
    int64_t *threads; /* that have events, in order, numbered as in the profile */
    size_t thread_count;
    int64_t start_ns, end_ns; /* no event lies outside these */
    bool has_gaps;
};

struct trace {
    struct trace_rank *ranks; /* in order; a rank that left no state, or was not traced, has none */
    size_t rank_count;
    struct trace_site *sites;
    size_t site_count;
    struct trace_communicator *communicators;
    size_t communicator_count;
    char problem[TRACE_PROBLEM_BYTES]; /* "" until something fails; a clause with no full stop */
    struct trace_files *files;         /* the reader's own */
};

enum trace_event_kind {
    TRACE_ENTER,
    TRACE_LEAVE,

    /* These have the time at which their call began, if no event came within it. MPI_PROC_NULL
     * gives none. A persistent request gives one at each start, with a new `request`. */
    TRACE_SEND,
    TRACE_POST_RECEIVE, /* a nonblocking receive, or a probe that has taken a message */
    TRACE_COLLECTIVE,   /* also the making of a communicator, on its parent, and MPI_File_open */
    TRACE_TRANSFER,     /* one-sided, MPI-IO, or a call of file I/O */

    /* These have the time at which their call ended. */
    TRACE_PROBE,     /* it found a message, which a later event receives */
    TRACE_RECEIVE,   /* with the actual peer, tag and bytes; it ends its request, if it has one */
    TRACE_COMPLETE,  /* the end of any other request */
    TRACE_CANCELLED, /* the end of a request whose message was never sent or received */
    TRACE_FREED,     /* the request was freed while active, so its end is not seen */

    /* Of a blocking call that never returned, or had other calls within it. No bytes are known. */
    TRACE_SENDING,
    TRACE_RECEIVING,

    TRACE_SAMPLE, /* taken in useful work */
    TRACE_GAP,    /* the thread's events from here to `end_ns` were dropped; `calls` of them */
};

struct trace_event {
    enum trace_event_kind kind;
    int64_t thread;
    int64_t time_ns;

    /* Of an ENTER, a LEAVE, and the call that an operation belongs to. */
    const struct trace_site *site;
    int64_t start_ns;
    int64_t end_ns; /* unknown in an ENTER, a SENDING and a RECEIVING */
    /* What the thread does there. An OpenMP construct in THREAD_OPENMP_WAIT is a wait: to enter it,
     * or at the barrier that closes it. A named region says nothing of the state. */
    enum thread_state state;
    /* What it adds to the profile's count. 0 for a worker's part in a parallel region, a closing
     * barrier, a lock's time held, and the rest of something that was interrupted. More than 1 for
     * a run of polls. */
    uint64_t calls;
    bool found_nothing; /* it is a poll, or a run of them with under 2 us between each two */
    bool is_cut;        /* this end of it lies in a gap, or it had not ended when the trace did */

    /* Of an operation. */
    uint64_t communicator; /* 0 if it has none; the end of a request has that of its start */
    int32_t peer;          /* a world rank, or TRACE_..._PEER; of a collective, its root */
    int32_t tag;           /* or TRACE_ANY_TAG */
    uint64_t bytes_sent, bytes_received; /* or written and read */
    uint64_t request; /* unique in the rank; 0 if the operation ended within its call */
    int32_t size;     /* of a collective: its members, in both groups */
    uint64_t
        instance;     /* of a collective: the same on its members, and unique on the communicator */
    const char *path; /* of a call of file I/O; may be NULL */

    /* Of a sample. The profile's stack rows may lack the stack, if they were cut to their bound. */
    int64_t stack; /* may be unknown */
    int64_t weight_ns;
};

#endif
