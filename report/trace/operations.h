/* A trace's messages and collectives, as matching.h pairs them. */
#ifndef MPIPROF_REPORT_TRACE_OPERATIONS_H
#define MPIPROF_REPORT_TRACE_OPERATIONS_H

#include "report/trace/reader.h"

#define NO_TIME INT64_MIN
#define NO_OPERATION UINT32_MAX

enum operation_kind { SEND_OPERATION, RECEIVE_OPERATION, PROBE_OPERATION, COLLECTIVE_OPERATION };

/* One rank's part in a message or a collective. */
struct operation {
    int64_t start_ns; /* of the call that began it */
    int64_t end_ns;   /* of the call that ended it; NO_TIME if that was not seen */
    uint64_t communicator;
    union {
        uint64_t bytes;    /* of a message */
        uint64_t instance; /* of a collective, as in its event */
    };
    uint32_t rank_index; /* in trace->ranks */
    uint32_t thread;     /* that began it */
    uint32_t site_index;
    int32_t peer, tag; /* as in the events; a collective has its size for a tag */
    /* The other end in matching->operations, or a collective's place in matching->collectives. A
     * probe has the send that it found. NO_OPERATION if it was not paired. */
    uint32_t partner;
    uint8_t kind;
    bool is_cancelled;
    bool has_data; /* a collective that is a barrier, or brought this rank any */
};

/* Who needs whose data. */
enum collective_flow { ALL_TO_ALL, ROOT_TO_ALL, ALL_TO_ROOT, LOWER_TO_HIGHER, SOME_TO_SOME };

/* An instance of which the trace has every member. */
struct collective {
    uint32_t *members; /* operations, in the order of their start */
    uint32_t count;
    uint32_t root; /* an operation, or NO_OPERATION */
    enum collective_flow flow;
};

struct matching {
    struct trace *trace;
    struct operation *operations; /* by rank; their times are corrected */
    size_t operation_count;
    struct collective *collectives;
    size_t collective_count;
    size_t message_count;  /* that were paired */
    size_t unpaired_count; /* of the operations, but for cancelled ones */
    int64_t most_shift_ns; /* by which any time was corrected */
    struct matching_parts *parts;
};

/* Corrects a time of trace->ranks[rank_index]. */
int64_t matching_time_ns(const struct matching *matching, size_t rank_index, int64_t time_ns);

/* The other end of a message, or NULL. Takes NULL too. */
static inline const struct operation *matching_partner(const struct matching *matching,
                                                       const struct operation *operation)
{
    return operation && operation->kind != COLLECTIVE_OPERATION &&
                   operation->partner != NO_OPERATION
               ? &matching->operations[operation->partner]
               : NULL;
}

/* The same number for both ends of a paired message, and for no other message. */
static inline uint32_t matching_message_number(const struct matching *matching,
                                               const struct operation *operation)
{
    return operation->kind == SEND_OPERATION ? (uint32_t)(operation - matching->operations)
                                             : operation->partner;
}

#endif
