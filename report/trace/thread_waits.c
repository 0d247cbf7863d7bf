/* Finds whom a rank's threads waited for in OpenMP. Events name neither teams nor locks, so these
 * are told by what the other threads were doing at the time. */
#include "common/base/text.h"
#include "report/analysis/openmp.h"
#include "report/base/figures.h"
#include "report/trace/following.h"
#include "report/trace/matching.h"

#include <stdlib.h>

/* Taking a free lock or a ready task may last this long. */
enum { LEAST_WAIT_NS = 1000 };

struct open_construct {
    const struct traced_site *wait; /* NULL if it is no wait */
    enum wait_kind kind;
    uint64_t team; /* a number for each visit to a parallel region */
};

struct teammate {
    struct followed_thread *thread;
    struct open_construct *open;
    size_t depth, capacity;
    int64_t since_ns;              /* when it last entered or left anything */
    struct open_construct barrier; /* that it waits at, until the last thread is known */
    int64_t arrived_ns;
    const char *lock_kind; /* of the latest that it took or released */
    int64_t lock_ns;
    size_t holds;
    int64_t task_end_ns;
};

struct rank_search {
    struct following *following;
    struct teammate *threads, *end;
    struct time_span gap;
    const struct teammate *opener; /* of the latest region */
    uint64_t team_count;
    /* A thread has left this team's barrier. Another may still be seen to arrive at that time. */
    bool has_leaver;
    uint64_t leaving_team;
    int64_t left_ns;
};

static bool is_one_of(const char *names, const char *name)
{
    return text_has_word(names, name, strlen(name));
}

static bool is_mutex(const char *kind)
{
    return is_one_of("critical lock ordered atomic", kind);
}

static enum wait_kind kind_of_wait(const char *kind)
{
    return is_mutex(kind) ? HELD_LOCK : text_starts_with(kind, "task") ? LATE_TASK : LATE_THREAD;
}

static struct open_construct innermost(const struct teammate *mate)
{
    return mate->depth ? mate->open[mate->depth - 1] : (struct open_construct){0};
}

/* `late` is NULL if it is not known. */
static void add_wait(const struct rank_search *search, const struct teammate *waiter,
                     struct open_construct at, struct time_span span, const struct teammate *late)
{
    struct following *following = search->following;
    struct followed_thread *thread = waiter->thread;
    bool meets_gap = span.first_ns <= search->gap.last_ns && span.last_ns >= search->gap.first_ns;
    if (span.last_ns <= span.first_ns || meets_gap)
        return;
    wait_list_add(&following->run->openmp, at.wait, at.kind, rank_of_thread(following, thread),
                  late ? late->thread->thread : UNKNOWN,
                  wanted_ns(following, thread, span.first_ns, span.last_ns));
    if (late)
        thread_depends(following, thread, span.first_ns, span.last_ns, thread->rank_index,
                       late->thread->thread);
}

static bool is_leaving(const struct rank_search *search, const struct teammate *mate)
{
    return mate->barrier.wait && mate->barrier.team == search->leaving_team;
}

static void release_barrier(struct rank_search *search)
{
    if (!search->has_leaver)
        return;
    search->has_leaver = false;
    const struct teammate *last = NULL;
    for (const struct teammate *mate = search->threads; mate < search->end; mate++)
        if (is_leaving(search, mate) && (!last || mate->arrived_ns > last->arrived_ns))
            last = mate;
    for (struct teammate *mate = search->threads; last && mate < search->end; mate++)
        if (is_leaving(search, mate)) {
            add_wait(search, mate, mate->barrier,
                     (struct time_span){mate->arrived_ns, last->arrived_ns}, last);
            mate->barrier.wait = NULL;
        }
}

/* A thread arrives at a barrier anew after each task that it runs there. */
static void note_arrival(struct rank_search *search, struct teammate *mate)
{
    struct open_construct top = innermost(mate);
    if (!top.wait || top.kind != LATE_THREAD)
        return;
    if (mate->barrier.wait)
        release_barrier(search);
    mate->barrier = top;
    mate->arrived_ns = mate->since_ns;
}

static void leave_barrier(struct rank_search *search, const struct teammate *mate, int64_t now_ns)
{
    if (!mate->barrier.wait)
        return;
    if (search->leaving_team != mate->barrier.team)
        release_barrier(search);
    search->has_leaver = true;
    search->leaving_team = mate->barrier.team;
    search->left_ns = now_ns;
}

/* A release is reported after it has happened, so the last holder may seem to hold on. */
static void leave_lock_wait(const struct rank_search *search, const struct teammate *waiter,
                            struct open_construct at, int64_t now_ns)
{
    const struct teammate *holder = NULL;
    for (const struct teammate *mate = search->threads; mate < search->end; mate++)
        if (mate != waiter && name_order(mate->lock_kind, at.wait->name) == 0 &&
            (mate->holds || mate->lock_ns > waiter->since_ns) &&
            (!holder || mate->lock_ns > holder->lock_ns))
            holder = mate;
    if (holder)
        add_wait(search, waiter, at,
                 (struct time_span){waiter->since_ns, holder->holds ? now_ns : holder->lock_ns},
                 holder);
}

static void leave_task_wait(const struct rank_search *search, const struct teammate *waiter,
                            struct open_construct at)
{
    const struct teammate *last = NULL;
    for (const struct teammate *mate = search->threads; mate < search->end; mate++)
        if (mate != waiter && (!last || mate->task_end_ns > last->task_end_ns))
            last = mate;
    if (last)
        add_wait(search, waiter, at, (struct time_span){waiter->since_ns, last->task_end_ns}, last);
}

/* Events do not say who made a task ready, which is certain only if one thread was at work. */
static void begin_task_in_wait(const struct rank_search *search, const struct teammate *waiter,
                               struct open_construct at, int64_t now_ns)
{
    const struct teammate *worker = NULL;
    size_t workers = 0;
    for (const struct teammate *mate = search->threads; mate < search->end; mate++)
        if (mate->depth && innermost(mate).team == at.team && !innermost(mate).wait) {
            worker = mate;
            workers++;
        }
    at.kind = LATE_TASK;
    add_wait(search, waiter, at, (struct time_span){waiter->since_ns, now_ns},
             workers == 1 ? worker : NULL);
}

static void enter_region(struct rank_search *search, struct teammate *mate,
                         const struct trace_event *event)
{
    if (event->calls) {
        search->opener = mate;
        search->team_count++;
    } else if (search->opener && search->opener != mate && !event->is_cut) {
        thread_depends(search->following, mate->thread, event->time_ns, event->time_ns,
                       mate->thread->rank_index, search->opener->thread->thread);
    }
}

static void enter(struct rank_search *search, struct teammate *mate,
                  const struct trace_event *event)
{
    const struct traced_site *site = search->following->sites[event->site->index];
    struct open_construct outer = innermost(mate), own = {.team = outer.team};
    if (outer.wait) {
        mate->barrier.wait = NULL;
        if (event->time_ns - mate->since_ns >= LEAST_WAIT_NS)
            begin_task_in_wait(search, mate, outer, event->time_ns);
    }
    if (event->state == THREAD_OPENMP_WAIT) {
        own = (struct open_construct){site, kind_of_wait(site->name), outer.team};
    } else if (construct_is_region(site->name)) {
        enter_region(search, mate, event);
        own.team = search->team_count;
    } else if (is_mutex(site->name)) {
        mate->lock_kind = site->name;
        mate->lock_ns = event->time_ns;
        mate->holds++;
    }
    if (matching_make_room(search->following->matching->trace, (void *)&mate->open, &mate->capacity,
                           mate->depth, sizeof *mate->open))
        mate->open[mate->depth++] = own;
}

static void leave(struct rank_search *search, struct teammate *mate,
                  const struct trace_event *event)
{
    const char *kind = event->site->name;
    struct open_construct own = innermost(mate);
    bool is_long = event->time_ns - mate->since_ns >= LEAST_WAIT_NS;
    mate->depth -= mate->depth > 0;
    if (!own.wait && is_mutex(kind)) {
        mate->lock_kind = kind;
        mate->lock_ns = event->time_ns;
        mate->holds -= mate->holds > 0;
    } else if (!own.wait) {
        mate->task_end_ns = strcmp(kind, "task") == 0 ? event->time_ns : mate->task_end_ns;
    } else if (event->is_cut) {
        mate->barrier.wait = NULL;
    } else if (own.kind == LATE_THREAD) {
        leave_barrier(search, mate, event->time_ns);
    } else if (is_long && own.kind == HELD_LOCK) {
        leave_lock_wait(search, mate, own, event->time_ns);
    } else if (is_long) {
        leave_task_wait(search, mate, own);
    }
}

static void take_event(struct rank_search *search, struct teammate *mate,
                       const struct trace_event *event)
{
    if (event->time_ns > search->left_ns)
        release_barrier(search);
    if (innermost(mate).wait && !event->is_cut)
        search->following->run->openmp.whole_ns +=
            wanted_ns(search->following, mate->thread, mate->since_ns, event->time_ns);
    if (event->kind == TRACE_ENTER)
        enter(search, mate, event);
    else
        leave(search, mate, event);
    mate->thread->is_in_teams = true;
    mate->since_ns = event->time_ns;
    note_arrival(search, mate);
}

static void read_rank(struct rank_search *search, size_t rank_index, int64_t end_ns)
{
    const struct matching *matching = search->following->matching;
    const struct thread_operations *first = matching->parts->ranks[rank_index].threads;
    struct matched_cursor *cursor = matched_cursor_open(matching, rank_index, TRACE_ALL_THREADS);
    struct trace_event event;
    const struct operation *operation;
    while (cursor && matched_cursor_next(cursor, &event, &operation) && event.time_ns <= end_ns) {
        bool is_construct = (event.kind == TRACE_ENTER || event.kind == TRACE_LEAVE) &&
                            event.site->kind == TRACED_OPENMP;
        const struct thread_operations *own =
            is_construct ? matching_thread(matching, rank_index, event.thread) : NULL;
        if (own)
            take_event(search, &search->threads[own - first], &event);
    }
    matched_cursor_close(cursor);
    release_barrier(search);
}

void thread_waits_find(struct following *following, size_t rank_index)
{
    const struct matching *matching = following->matching;
    size_t count = matching->trace->ranks[rank_index].thread_count;
    if (count < 2)
        return;
    struct teammate *threads = calloc(count, sizeof *threads);
    if (!threads) {
        trace_fail_for_memory(matching->trace);
        return;
    }
    int64_t end_ns = INT64_MAX;
    for (size_t index = 0; index < count; index++) {
        struct followed_thread *thread =
            &following->threads[matching->parts->ranks[rank_index].threads[index].number];
        threads[index] = (struct teammate){.thread = thread, .task_end_ns = NO_TIME};
        end_ns = thread->has_finalized ? thread->end_ns : end_ns;
    }
    struct rank_search search = {following, threads, threads + count,
                                 .gap = gap_of_rank(matching, rank_index)};
    read_rank(&search, rank_index, end_ns);
    for (size_t index = 0; index < count; index++)
        free(threads[index].open);
    free(threads);
}
