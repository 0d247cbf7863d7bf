/* An MPI call waits from its start until its last partner comes. So does a loop that only polls, up
 * to the call that finds what it was looking for. */
#include "common/base/text.h"
#include "report/base/figures.h"
#include "report/trace/causes.h"
#include "report/trace/following.h"
#include "report/trace/matching.h"

/* Between two polls of one event; and the part of a loop that is too little to be of use. */
enum { MOST_GAP_IN_RUN_NS = 2000, LOOP_PER_WORK = 4 };

/* Failed polls, with nothing between them but calls that do not communicate. */
struct poll_loop {
    const struct traced_site *site; /* of the latest; NULL if there is no loop */
    int64_t end_ns;                 /* of that poll */
    int64_t idle_ns;                /* in them and between them, less sampled work */
    int64_t between_ns;             /* the part of that between them */
    int64_t work_ns;                /* sampled since the latest */
    int64_t most_work_ns;           /* that is not known to have been inside a poll */
};

struct wait_search {
    struct following *following;
    struct followed_thread *thread;
    struct call_causes causes;
    bool communicates; /* the call that is about to end */
    struct poll_loop loop;
    size_t mpi_depth;
    bool has_begun;
};

static int64_t counted_ns(const struct wait_search *search, int64_t from_ns, int64_t to_ns)
{
    return wanted_ns(search->following, search->thread, from_ns, to_ns);
}

static void add_wait(struct wait_search *search, const struct traced_site *site,
                     struct wait_cause cause, int64_t from_ns, int64_t to_ns)
{
    int64_t wait_ns = counted_ns(search, from_ns, to_ns);
    struct traced_run *run = search->following->run;
    struct traced_rank *own = &run->ranks[search->thread->rank_index];
    struct traced_rank *late = &run->ranks[cause.partner->rank_index];
    own->wait_ns += wait_ns;
    own->kind_ns[cause.kind] += wait_ns;
    late->caused_ns += wait_ns;
    wait_list_add(&run->mpi, site, cause.kind, own->rank, late->rank, wait_ns);
}

/* Where the profile has not found that a loop only polls, the trace must show it. */
static void drop_if_working(struct poll_loop *loop)
{
    if (loop->site && !loop->site->only_polls && loop->most_work_ns > loop->idle_ns / LOOP_PER_WORK)
        *loop = (struct poll_loop){0};
}

static void extend_loop(struct poll_loop *loop, int64_t to_ns)
{
    if (loop->site) {
        int64_t idle_ns = (int64_t)figure_max(to_ns - loop->end_ns - loop->work_ns, 0);
        loop->idle_ns += idle_ns;
        loop->between_ns += idle_ns;
        loop->most_work_ns += to_ns - loop->end_ns;
    }
    loop->work_ns = 0;
    drop_if_working(loop);
}

static void take_failed_poll(struct wait_search *search, const struct trace_event *poll)
{
    const struct traced_site *site = search->following->sites[poll->site->index];
    struct poll_loop *loop = &search->loop;
    int64_t time_ns = poll->end_ns - poll->start_ns;
    extend_loop(loop, poll->start_ns);
    if (!loop->site || site->only_polls)
        loop->site = site;
    loop->idle_ns += time_ns;
    loop->most_work_ns +=
        (int64_t)figure_min(time_ns, (wide_int)excess_u64(poll->calls, 1) * MOST_GAP_IN_RUN_NS);
    loop->end_ns = poll->end_ns;
    drop_if_working(loop);
}

/* Returns when the waiting began, for a call that starts now. */
static int64_t end_loop(struct wait_search *search, int64_t now_ns)
{
    struct poll_loop loop = search->loop;
    search->loop = (struct poll_loop){0};
    extend_loop(&loop, now_ns);
    search->following->run->mpi.whole_ns += counted_ns(search, now_ns - loop.between_ns, now_ns);
    return now_ns - loop.idle_ns;
}

/* For a loop whose end the trace lacks. Returns when it began. */
static int64_t abandon_loop(struct wait_search *search)
{
    int64_t end_ns = search->loop.end_ns, start_ns = end_loop(search, end_ns);
    search->following->run->unjudged_ns += counted_ns(search, start_ns, end_ns);
    return start_ns;
}

/* `polled` is the site of the loop that the call ended, or NULL. Returns when the cause came, or
 * `from_ns` if that is later. */
static int64_t wait_for(struct wait_search *search, const struct trace_event *call,
                        const struct traced_site *polled, struct wait_cause cause, int64_t from_ns)
{
    if (!cause.partner || cause.came_ns <= from_ns)
        return from_ns;
    const struct traced_site *site = search->following->sites[call->site->index];
    int64_t own_ns = from_ns;
    if (polled && polled != site && from_ns < call->start_ns) {
        own_ns = (int64_t)figure_min(cause.came_ns, call->start_ns);
        add_wait(search, polled, cause, from_ns, own_ns);
    }
    add_wait(search, site, cause, own_ns, cause.came_ns);
    thread_depends(search->following, search->thread, from_ns, cause.came_ns,
                   cause.partner->rank_index, cause.partner->thread);
    return cause.came_ns;
}

/* Returns when it began to wait. */
static int64_t judge_call(struct wait_search *search, const struct trace_event *call)
{
    const struct call_causes *causes = &search->causes;
    const struct traced_site *polled = search->loop.site;
    int64_t start_ns = end_loop(search, call->start_ns);
    if (causes->has_unpaired || call->is_cut || !search->communicates) {
        search->following->run->unjudged_ns += counted_ns(search, start_ns, call->end_ns);
        return start_ns;
    }
    int64_t came_ns = wait_for(search, call, polled, causes->sure, start_ns);
    if (causes_include_possible(causes, start_ns, call->end_ns))
        wait_for(search, call, polled, causes->possible, came_ns);
    return start_ns;
}

static void leave_call(struct wait_search *search, const struct trace_event *call)
{
    const struct following *following = search->following;
    if (text_starts_with(call->site->name, "MPI_Init") && !search->mpi_depth)
        return;
    if (!search->mpi_depth)
        following->run->mpi.whole_ns += counted_ns(search, call->start_ns, call->end_ns);
    if (call->found_nothing) {
        take_failed_poll(search, call);
    } else if (search->communicates || call->is_cut ||
               following->sites[call->site->index]->hides_partners) {
        int64_t start_ns = judge_call(search, call);
        if (call->is_cut &&
            call->end_ns == end_of_rank_ns(following->matching, search->thread->rank_index))
            search->thread->end_ns = start_ns;
    }
}

static bool is_mpi_call(const struct trace_event *event)
{
    return event->site->kind == TRACED_MPI && event->state == THREAD_MPI;
}

static void enter(struct wait_search *search, const struct trace_event *event)
{
    struct followed_thread *thread = search->thread;
    /* The main thread is taken to have started the others. */
    if (thread->thread != 0 && !search->has_begun)
        thread_depends(search->following, thread, event->time_ns, event->time_ns,
                       thread->rank_index, 0);
    search->has_begun = true;
    search->mpi_depth += is_mpi_call(event);
    if (event->site->kind == TRACED_OPENMP || event->site->kind == TRACED_IO)
        abandon_loop(search);
    if (is_mpi_call(event) && strcmp(event->site->name, "MPI_Finalize") == 0) {
        thread->has_finalized = true;
        thread->end_ns = event->time_ns;
    }
}

static void take_event(struct wait_search *search, const struct trace_event *event,
                       const struct operation *operation)
{
    if (event_has_operation(event)) {
        search->communicates = true;
        causes_add(&search->causes, search->following->matching, event, operation);
    } else if (event->kind == TRACE_ENTER) {
        enter(search, event);
    } else if (event->kind == TRACE_LEAVE) {
        search->mpi_depth -= is_mpi_call(event);
        if (is_mpi_call(event))
            leave_call(search, event);
        search->causes = (struct call_causes){0};
        search->communicates = false;
    } else if (event->kind == TRACE_SAMPLE) {
        search->loop.work_ns =
            (int64_t)figure_min((wide_int)search->loop.work_ns + event->weight_ns, INT64_MAX / 4);
    } else if (event->kind == TRACE_GAP) {
        abandon_loop(search);
    }
}

void message_waits_find(struct following *following, struct followed_thread *thread)
{
    struct wait_search search = {.following = following, .thread = thread};
    struct matched_cursor *cursor =
        matched_cursor_open(following->matching, thread->rank_index, thread->thread);
    struct trace_event event;
    const struct operation *operation;
    while (cursor && !thread->has_finalized && matched_cursor_next(cursor, &event, &operation))
        take_event(&search, &event, operation);
    matched_cursor_close(cursor);
    /* It was still polling at the end, unless it had gone on to other things for longer. */
    int64_t after_ns = end_of_rank_ns(following->matching, thread->rank_index) - search.loop.end_ns;
    bool still_polls = search.loop.site && !thread->has_finalized && after_ns < search.loop.idle_ns;
    int64_t start_ns = abandon_loop(&search);
    if (still_polls)
        thread->end_ns = start_ns;
}
