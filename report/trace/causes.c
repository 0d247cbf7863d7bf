#include "report/trace/causes.h"

#include "report/base/figures.h"
#include "report/trace/matching_parts.h"

/* Of a slow copy. */
enum { NS_PER_BYTE = 1 };

static bool ends_operation(const struct trace_event *event)
{
    if (event->kind == TRACE_SEND || event->kind == TRACE_COLLECTIVE)
        return !event->request;
    return event->kind >= TRACE_PROBE && event->kind <= TRACE_COMPLETE;
}

bool event_ends_unpaired(const struct trace_event *event, const struct operation *operation)
{
    /* A request of MPI-IO, or a one-sided one, has no communicator. */
    return ends_operation(event) &&
           (operation ? operation->partner == NO_OPERATION : event->communicator != 0);
}

/* A partner that sends and receives in one call is a late sender. */
static void keep_later(struct wait_cause *kept, struct wait_cause cause)
{
    if (!kept->partner || cause.came_ns > kept->came_ns ||
        (cause.came_ns == kept->came_ns && cause.kind < kept->kind))
        *kept = cause;
}

static int time_against_absence(const void *time_ns, const void *absence)
{
    return *(const int64_t *)time_ns >= ((const struct time_span *)absence)->last_ns ? 1 : -1;
}

/* Most MPIs move a long message only while both its ranks are in some call. */
static void add_return(struct call_causes *causes, const struct matching *matching,
                       const struct operation *partner, int64_t end_ns)
{
    const struct thread_operations *thread =
        matching_thread(matching, partner->rank_index, partner->thread);
    size_t count = first_not_before(&end_ns, thread->absences, thread->absence_count,
                                    sizeof *thread->absences, time_against_absence);
    const struct time_span *absence = count ? &thread->absences[count - 1] : NULL;
    if (absence && partner->start_ns <= absence->first_ns &&
        (partner->end_ns == NO_TIME || partner->end_ns >= absence->last_ns) &&
        absence->last_ns - absence->first_ns > end_ns - absence->last_ns)
        keep_later(&causes->possible,
                   (struct wait_cause){partner, absence->last_ns, LATE_PROGRESS});
}

static void add_message(struct call_causes *causes, const struct matching *matching,
                        const struct operation *own, int64_t end_ns)
{
    const struct operation *partner = matching_partner(matching, own);
    causes->bytes += own->bytes;
    /* A short message leaves before its receiver comes. */
    if (partner->start_ns > end_ns)
        return;
    keep_later(&causes->sure,
               (struct wait_cause){partner, partner->start_ns,
                                   own->kind == SEND_OPERATION ? LATE_RECEIVER : LATE_SENDER});
    if (partner->rank_index != own->rank_index)
        add_return(causes, matching, partner, end_ns);
}

/* NULL if none had come by then. */
static const struct operation *last_member_by(const struct matching *matching,
                                              const struct collective *collective, int64_t time_ns)
{
    uint32_t low = 0, high = collective->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (matching->operations[collective->members[middle]].start_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &matching->operations[collective->members[low - 1]] : NULL;
}

static void add_collective(struct call_causes *causes, const struct matching *matching,
                           const struct operation *own, int64_t end_ns)
{
    const struct collective *collective = &matching->collectives[own->partner];
    const struct operation *last = last_member_by(matching, collective, end_ns);
    const struct operation *root =
        collective->root == NO_OPERATION ? NULL : &matching->operations[collective->root];
    if (!last)
        return;
    if (collective->flow == ROOT_TO_ALL && root && root->start_ns <= end_ns)
        keep_later(&causes->sure, (struct wait_cause){root, root->start_ns, LATE_ROOT});
    bool gathers = collective->flow == ALL_TO_ROOT && own == root;
    /* Where the data alone does not need a member, MPI's trees and handshakes still may. */
    keep_later(collective->flow == ALL_TO_ALL || gathers ? &causes->sure : &causes->possible,
               (struct wait_cause){last, last->start_ns,
                                   gathers        ? EARLY_ROOT
                                   : last == root ? LATE_ROOT
                                                  : LATE_MEMBER});
    if (last->rank_index != own->rank_index)
        add_return(causes, matching, last, end_ns);
}

void causes_add(struct call_causes *causes, const struct matching *matching,
                const struct trace_event *event, const struct operation *operation)
{
    if (event_ends_unpaired(event, operation))
        causes->has_unpaired = true;
    else if (!operation || !ends_operation(event))
        return;
    else if (operation->kind == COLLECTIVE_OPERATION)
        add_collective(causes, matching, operation, event->end_ns);
    else
        add_message(causes, matching, operation, event->end_ns);
}

bool causes_include_possible(const struct call_causes *causes, int64_t start_ns, int64_t end_ns)
{
    const struct wait_cause *sure = &causes->sure, *possible = &causes->possible;
    if (!possible->partner)
        return false;
    /* It held the call up if that ended soon after, and had stood still for longer before. */
    wide_int stalled_ns =
        possible->came_ns - figure_max(start_ns, sure->partner ? sure->came_ns : start_ns);
    wide_int least_ns = end_ns - possible->came_ns;
    if (possible->kind == LATE_PROGRESS)
        least_ns = figure_max(least_ns, LEAST_ABSENCE_NS + (wide_int)causes->bytes * NS_PER_BYTE);
    return stalled_ns > least_ns;
}
