/* What the searches for waits hand to the search for the critical path. */
#ifndef MPIPROF_REPORT_TRACE_FOLLOWING_H
#define MPIPROF_REPORT_TRACE_FOLLOWING_H

#include "report/trace/matching_parts.h"
#include "report/trace/traced_run.h"

/* Until `to_ns`, a thread could not go on without another. */
struct dependence {
    int64_t from_ns, to_ns;
    size_t thread_number;
};

struct followed_thread {
    size_t rank_index;
    int64_t thread;
    /* Where it entered MPI_Finalize, or a wait in MPI that never ended; otherwise NO_TIME. */
    int64_t end_ns;
    bool has_finalized;
    bool is_in_teams; /* of OpenMP */
    struct dependence *dependences;
    size_t dependence_count, dependence_capacity;
    struct time_span *spans; /* on the path, the latest first */
    size_t span_count, span_capacity;
};

struct following {
    struct traced_run *run;
    const struct profile *profile;
    const struct matching *matching;
    struct traced_scope scope;
    struct traced_site **sites;      /* as in the trace */
    struct followed_thread *threads; /* by their number */
    struct arena *arena;             /* for the results */
};

static inline int64_t rank_of_thread(const struct following *following,
                                     const struct followed_thread *thread)
{
    return following->matching->trace->ranks[thread->rank_index].rank;
}

static inline bool thread_is_wanted(const struct following *following,
                                    const struct followed_thread *thread)
{
    struct selection wanted = following->scope.selection;
    return (wanted.rank == UNKNOWN || wanted.rank == rank_of_thread(following, thread)) &&
           (wanted.thread == UNKNOWN || wanted.thread == thread->thread);
}

static inline int64_t overlap_ns(struct time_span span, int64_t from_ns, int64_t to_ns)
{
    from_ns = span.first_ns > from_ns ? span.first_ns : from_ns;
    to_ns = span.last_ns < to_ns ? span.last_ns : to_ns;
    return to_ns > from_ns ? to_ns - from_ns : 0;
}

/* How much of a thread's stretch is in the scope. */
static inline int64_t wanted_ns(const struct following *following,
                                const struct followed_thread *thread, int64_t from_ns,
                                int64_t to_ns)
{
    struct time_span scope = {following->scope.from_ns, following->scope.to_ns};
    return thread_is_wanted(following, thread) ? overlap_ns(scope, from_ns, to_ns) : 0;
}

/* All the rank's gaps lie within it, on the corrected clock. It is empty if there are none. */
static inline struct time_span gap_of_rank(const struct matching *matching, size_t rank_index)
{
    const struct matched_rank *rank = &matching->parts->ranks[rank_index];
    if (rank->gap_from_ns == INT64_MAX)
        return (struct time_span){INT64_MAX, INT64_MIN};
    return (struct time_span){matching_time_ns(matching, rank_index, rank->gap_from_ns),
                              matching_time_ns(matching, rank_index, rank->gap_to_ns)};
}

static inline int64_t end_of_rank_ns(const struct matching *matching, size_t rank_index)
{
    return matching_time_ns(matching, rank_index, matching->trace->ranks[rank_index].end_ns);
}

static inline void thread_depends(const struct following *following, struct followed_thread *thread,
                                  int64_t from_ns, int64_t to_ns, size_t rank_index,
                                  int64_t on_thread)
{
    const struct thread_operations *other =
        matching_thread(following->matching, rank_index, on_thread);
    if (other && matching_make_room(following->matching->trace, (void *)&thread->dependences,
                                    &thread->dependence_capacity, thread->dependence_count,
                                    sizeof *thread->dependences))
        thread->dependences[thread->dependence_count++] =
            (struct dependence){from_ns, to_ns, other->number};
}

/* Each fails with the trace's problem set, or with the arena out of memory. */
void message_waits_find(struct following *following, struct followed_thread *thread);
void thread_waits_find(struct following *following, size_t rank_index);
void critical_path_find(struct following *following, const struct code *code);

#endif
