/* The path is found backwards from the rank that ends last. It stays on a thread until it meets the
 * end of a wait, and there goes over to the thread that came late. */
#include "common/sources/timeline/rows.h"
#include "report/base/figures.h"
#include "report/trace/path_parts.h"

#include <stdlib.h>

struct run_end {
    struct followed_thread *thread; /* NULL if no rank has events */
    int64_t path_ns;                /* where the last rank stopped working */
    int64_t run_ns;                 /* later than that if the job hung */
};

/* A rank ends on the thread that calls MPI_Finalize, or else on its first. */
static struct followed_thread *last_thread_of(const struct following *following, size_t rank_index)
{
    struct followed_thread *last = NULL;
    const struct thread_operations *threads = following->matching->parts->ranks[rank_index].threads;
    for (size_t at = 0; at < following->matching->trace->ranks[rank_index].thread_count; at++)
        if (!last || following->threads[threads[at].number].has_finalized)
            last = &following->threads[threads[at].number];
    return last;
}

/* The trace goes on while the report is written. */
static int64_t measured_end_ns(const struct following *following, size_t rank_index)
{
    const struct matching *matching = following->matching;
    int64_t end_ns = matching->trace->ranks[rank_index].end_ns;
    const struct timeline_clock_row *clock =
        profile_find(following->profile, ROWS_TIMELINE_CLOCKS,
                     &(struct timeline_clock_row){.rank = following->run->ranks[rank_index].rank});
    return matching_time_ns(matching, rank_index,
                            clock ? (int64_t)figure_min(end_ns, clock->end_ns) : end_ns);
}

static struct run_end find_end(const struct following *following)
{
    struct run_end end = {0};
    for (size_t index = 0; index < following->run->rank_count; index++) {
        struct followed_thread *thread = last_thread_of(following, index);
        if (!thread)
            continue;
        int64_t seen_ns = measured_end_ns(following, index);
        int64_t own_ns = thread->end_ns == NO_TIME ? seen_ns : thread->end_ns;
        end.run_ns = (int64_t)figure_max(end.run_ns, thread->has_finalized ? own_ns : seen_ns);
        if (own_ns > end.path_ns)
            end = (struct run_end){thread, own_ns, end.run_ns};
    }
    return end;
}

/* Where any rank's events are missing, so are the causes of the others' waits. Messages after that
 * are paired only if all ranks reached the end. */
static struct time_span find_gap(const struct matching *matching, int64_t end_ns)
{
    struct time_span all = {end_ns, 0};
    bool may_pair = true;
    for (size_t index = 0; index < matching->trace->rank_count; index++) {
        struct time_span gap = gap_of_rank(matching, index);
        may_pair &= matching->parts->ranks[index].has_finalized || !matching->operation_count;
        all.first_ns = gap.first_ns < all.first_ns ? gap.first_ns : all.first_ns;
        all.last_ns = gap.last_ns > all.last_ns ? gap.last_ns : all.last_ns;
    }
    all.first_ns = all.first_ns > 0 ? all.first_ns : 0;
    if (all.first_ns >= all.last_ns)
        return (struct time_span){end_ns, end_ns};
    return (struct time_span){all.first_ns,
                              may_pair && all.last_ns < end_ns ? all.last_ns : end_ns};
}

static int by_start(const void *left, const void *right)
{
    const struct dependence *a = left, *b = right;
    int order = figure_order(a->from_ns, b->from_ns);
    if (!order)
        order = figure_order(a->to_ns, b->to_ns);
    return order ? order : figure_order(a->thread_number, b->thread_number);
}

/* The thread's latest before that time, or NULL. A call may have sent what another waited for, and
 * then have waited itself. */
static const struct dependence *take_dependence(struct followed_thread *thread, int64_t now_ns)
{
    while (thread->dependence_count) {
        const struct dependence *wait = &thread->dependences[--thread->dependence_count];
        if (wait->from_ns < now_ns || wait->to_ns == now_ns)
            return wait;
    }
    return NULL;
}

/* Each step uses up a dependence, so it ends even where times are equal. */
static void walk_back(const struct following *following, struct followed_thread *thread,
                      int64_t now_ns)
{
    while (thread && now_ns > 0) {
        const struct dependence *wait = take_dependence(thread, now_ns);
        int64_t from_ns = !wait ? 0 : wait->to_ns < now_ns ? wait->to_ns : now_ns;
        if (!matching_make_room(following->matching->trace, (void *)&thread->spans,
                                &thread->span_capacity, thread->span_count, sizeof *thread->spans))
            return;
        thread->spans[thread->span_count++] = (struct time_span){from_ns, now_ns};
        now_ns = from_ns;
        thread = wait ? &following->threads[wait->thread_number] : NULL;
    }
}

void critical_path_find(struct following *following, const struct code *code)
{
    struct critical_path *path = &following->run->path;
    struct traced_scope scope = following->scope;
    struct run_end end = find_end(following);
    struct time_span gap = find_gap(following->matching, end.path_ns);
    path->run_ns = overlap_ns((struct time_span){scope.from_ns, scope.to_ns}, 0, end.run_ns);
    path->end_ns = end.path_ns;
    path->stuck_ns =
        overlap_ns((struct time_span){scope.from_ns, scope.to_ns}, end.path_ns, end.run_ns);
    if (overlap_ns(gap, scope.from_ns, scope.to_ns)) {
        path->gap_from_ns = gap.first_ns;
        path->gap_to_ns = gap.last_ns;
    }
    for (size_t index = 0; index < following->matching->parts->thread_count; index++) {
        struct followed_thread *thread = &following->threads[index];
        if (thread->dependence_count)
            qsort(thread->dependences, thread->dependence_count, sizeof *thread->dependences,
                  by_start);
    }
    walk_back(following, end.thread, end.path_ns);
    struct time_span covered[] = {{scope.from_ns, (int64_t)figure_min(gap.first_ns, scope.to_ns)},
                                  {(int64_t)figure_max(gap.last_ns, scope.from_ns),
                                   (int64_t)figure_min(end.path_ns, scope.to_ns)}};
    path_parts_sum(following, code, covered);
}
