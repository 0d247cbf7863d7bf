/* Finds whom a call waited for: the last of its partners to come while it lasted. */
#ifndef MPIPROF_REPORT_TRACE_CAUSES_H
#define MPIPROF_REPORT_TRACE_CAUSES_H

#include "report/trace/operations.h"
#include "report/trace/wait_list.h"

struct wait_cause {
    const struct operation *partner; /* NULL if there is none */
    int64_t came_ns;
    enum wait_kind kind;
};

/* Of one call. A zeroed structure has none. */
struct call_causes {
    struct wait_cause sure;     /* it may have come before the call */
    struct wait_cause possible; /* it may have come during the transfer by chance */
    uint64_t bytes;
    bool has_unpaired; /* so that the cause is not known */
};

/* For each event of the call that may have an operation. */
void causes_add(struct call_causes *causes, const struct matching *matching,
                const struct trace_event *event, const struct operation *operation);

/* Whether the possible cause held up a call, or a loop of polls, that lasted so long. */
bool causes_include_possible(const struct call_causes *causes, int64_t start_ns, int64_t end_ns);

/* Whether the event ends an operation whose other end is not in the trace. */
bool event_ends_unpaired(const struct trace_event *event, const struct operation *operation);

#endif
