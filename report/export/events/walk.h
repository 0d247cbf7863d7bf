/* Gives a writer the events of an exported run, one thread after another.
 *
 * They are as in report/trace/reader.h, with corrected clocks and legible paths. What reaches
 * beyond the run's span is cut at its edge, so ENTERs and LEAVEs still nest and pair up. */
#ifndef MPIPROF_REPORT_EXPORT_EVENTS_WALK_H
#define MPIPROF_REPORT_EXPORT_EVENTS_WALK_H

#include "report/export/events/run.h"
#include "report/export/events/teams.h"

/* Why one end of an event is not its real one. */
enum cut { NOT_CUT, CUT_BY_SPAN, CUT_BY_GAP, CUT_BY_TRACE_END, CUT_COUNT };

static inline const char *cut_text(enum cut cut)
{
    static const char *const texts[CUT_COUNT] = {NULL, "outside the exported stretch",
                                                 "among the dropped events",
                                                 "not ended when the trace did"};
    return texts[cut];
}

struct exported_event {
    struct trace_event event;
    enum cut cut;                                  /* of an ENTER or a LEAVE */
    const struct team *team;                       /* the same, of a parallel region; or NULL */
    const struct trace_communicator *communicator; /* NULL if it has none, or that is unknown */

    /* Of a message or a collective. A viewer that pairs them by their order will pair this one
     * rightly, given only those that are so marked. */
    bool can_be_paired;
    /* Of a SEND and its RECEIVE, if both are exported: a number from 1 up, and when it was sent. */
    uint64_t message;
    int64_t sent_ns;
};

/* Each function returns false to end the walk. */
struct event_writer {
    /* Before the first event of each thread that has any. */
    bool (*start_thread)(struct event_writer *writer, int64_t rank, int64_t thread);
    bool (*write)(struct event_writer *writer, const struct exported_event *event);
    bool wants_teams;
};

/* False if the writer ended it, or if the trace failed, which run->trace->problem then says. */
bool events_walk(struct exported_run *run, struct event_writer *writer);

#endif
