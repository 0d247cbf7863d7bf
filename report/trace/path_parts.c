#include "report/trace/path_parts.h"

#include "report/analysis/own_code.h"
#include "report/base/figures.h"
#include "report/trace/causes.h"
#include "report/trace/matching.h"

#include <math.h>
#include <stdlib.h>

/* A thread's time between calls, on the path or in all. */
struct work {
    int64_t clock_ns;
    wide_int sampled_ns;
    double samples, pieces;
    struct catalogue parts; /* of path_part, with their samples' time as all_threads_ns */
};

struct open_part {
    const struct traced_site *site; /* NULL in useful work */
    enum path_activity activity;
};

struct path_reading {
    struct following *following;
    const struct code *code;
    const struct time_span *covered;
    struct followed_thread *thread;
    struct open_part *open;
    size_t depth, capacity;
    int64_t charged_ns; /* up to this time */
    bool is_unjudged;   /* the innermost call, so the path may have left the thread there */
    struct work on_path, all;
};

static int64_t covered_ns(const struct path_reading *reading, int64_t from_ns, int64_t to_ns)
{
    return overlap_ns(reading->covered[0], from_ns, to_ns) +
           overlap_ns(reading->covered[1], from_ns, to_ns);
}

/* Stretches must come in order. */
static int64_t on_path_ns(const struct path_reading *reading, int64_t from_ns, int64_t to_ns)
{
    const struct followed_thread *thread = reading->thread;
    int64_t sum_ns = 0;
    for (size_t index = thread->span_count; index-- > 0 && thread->spans[index].first_ns < to_ns;) {
        struct time_span span = thread->spans[index];
        sum_ns += covered_ns(reading, span.first_ns > from_ns ? span.first_ns : from_ns,
                             span.last_ns < to_ns ? span.last_ns : to_ns);
    }
    return sum_ns;
}

static struct path_part *sum_of(struct catalogue *sums, struct path_part part,
                                const struct code_line *line, int64_t rank)
{
    return catalogue_item(
        sums, &(struct path_part){part.activity, part.function, part.site, line, .rank = rank});
}

static void add_to_path(const struct path_reading *reading, struct path_part part, int64_t time_ns)
{
    struct traced_run *run = reading->following->run;
    run->path.time_ns += time_ns;
    if (time_ns <= 0 || !thread_is_wanted(reading->following, reading->thread))
        return;
    struct traced_rank *rank = &run->ranks[reading->thread->rank_index];
    struct path_part *sum = sum_of(&run->path.functions, part, NULL, UNKNOWN);
    struct path_part *of_rank = sum_of(&run->path.function_ranks, part, NULL, rank->rank);
    struct path_part *of_line = sum_of(&run->path.lines, part, part.line, UNKNOWN);
    if (!sum || !of_rank || !of_line)
        return;
    rank->path_ns += time_ns;
    sum->time_ns += time_ns;
    of_rank->time_ns += time_ns;
    of_line->time_ns += time_ns;
    main_share_offer(&sum->main_rank, rank->rank, of_rank->time_ns);
    if (!sum->main_line || of_line->time_ns > sum->main_line->time_ns)
        sum->main_line = of_line;
}

static void add_to_mean(const struct path_reading *reading, struct path_part part, int64_t time_ns)
{
    struct critical_path *path = &reading->following->run->path;
    if (time_ns <= 0)
        return;
    struct path_part *sum = sum_of(&path->functions, part, NULL, UNKNOWN);
    struct path_part *of_line = sum_of(&path->lines, part, part.line, UNKNOWN);
    if (sum && of_line) {
        sum->all_threads_ns += time_ns;
        of_line->all_threads_ns += time_ns;
    }
}

static void add_work(struct work *work, int64_t time_ns)
{
    work->clock_ns += time_ns;
    work->pieces += time_ns > 0;
}

static void charge(struct path_reading *reading, int64_t to_ns)
{
    struct followed_thread *thread = reading->thread;
    int64_t path_ns = on_path_ns(reading, reading->charged_ns, to_ns);
    int64_t all_ns = covered_ns(reading, reading->charged_ns, to_ns);
    const struct open_part *top = reading->depth ? &reading->open[reading->depth - 1] : NULL;
    if (!top || !top->site) {
        add_work(&reading->on_path, path_ns);
        bool is_idle_worker = !top && thread->thread != 0 && thread->is_in_teams;
        add_work(&reading->all, is_idle_worker ? 0 : all_ns);
    } else {
        struct path_part part = {top->activity, .site = top->site};
        add_to_path(reading, part, reading->is_unjudged ? 0 : path_ns);
        add_to_mean(reading, part, all_ns);
        if (reading->is_unjudged || top->site->hides_partners)
            reading->following->run->path.unjudged_ns += path_ns;
    }
    reading->charged_ns = to_ns;
    reading->is_unjudged = false;
    while (thread->span_count && thread->spans[thread->span_count - 1].last_ns <= to_ns)
        thread->span_count--;
}

static void add_sample(struct work *work, const struct path_part *key, int64_t weight_ns)
{
    struct path_part *part = catalogue_item(&work->parts, key);
    if (!part)
        return;
    part->all_threads_ns += weight_ns;
    work->sampled_ns += weight_ns;
    work->samples++;
}

static void take_sample(struct path_reading *reading, const struct trace_event *sample)
{
    if (!covered_ns(reading, sample->time_ns, sample->time_ns + 1))
        return;
    struct own_call call = own_call_of(code_listed_path(reading->code, sample->stack));
    struct path_part key = {PATH_WORK, call.step ? own_call_function(call) : NULL,
                            .line = call.step ? call.step->line : NULL};
    add_sample(&reading->all, &key, sample->weight_ns);
    if (on_path_ns(reading, sample->time_ns, sample->time_ns + 1))
        add_sample(&reading->on_path, &key, sample->weight_ns);
}

static void enter(struct path_reading *reading, const struct trace_event *event)
{
    const struct following *following = reading->following;
    const struct traced_site *site = following->sites[event->site->index];
    /* A parallel region begins as overhead, but its body is work. So is what lies between polls,
     * unless the loop only polls. */
    bool is_work = event->state == THREAD_USEFUL || event->state == THREAD_OPENMP_OVERHEAD ||
                   (event->found_nothing && event->calls > 1 && !site->only_polls);
    if (matching_make_room(following->matching->trace, (void *)&reading->open, &reading->capacity,
                           reading->depth, sizeof *reading->open))
        reading->open[reading->depth++] =
            (struct open_part){is_work ? NULL : site,
                               event->state == THREAD_OPENMP_WAIT ? PATH_OPENMP_WAIT : PATH_CALL};
}

static void take_event(struct path_reading *reading, const struct trace_event *event,
                       const struct operation *operation)
{
    if (event->kind == TRACE_SAMPLE)
        take_sample(reading, event);
    if (event_has_operation(event))
        reading->is_unjudged |= event_ends_unpaired(event, operation);
    if ((event->kind != TRACE_ENTER && event->kind != TRACE_LEAVE) ||
        event->site->kind == TRACED_REGION)
        return;
    reading->is_unjudged |= event->kind == TRACE_LEAVE && event->is_cut &&
                            (event->state == THREAD_MPI || event->state == THREAD_OPENMP_WAIT);
    charge(reading, event->time_ns);
    if (event->kind == TRACE_ENTER)
        enter(reading, event);
    else
        reading->depth -= reading->depth > 0;
}

/* Samples stand for CPU time, so what they leave of the clock's time was spent otherwise. But each
 * piece of work may get a sample too few or too many, by chance. */
static wide_int sampled_whole_ns(const struct work *work)
{
    double period_ns = work->samples > 0 ? (double)work->sampled_ns / work->samples : 0;
    double chance_ns = 2 * sqrt(fmin(work->samples, work->pieces)) * period_ns;
    return (double)(work->clock_ns - work->sampled_ns) > chance_ns ? work->clock_ns
                                                                   : work->sampled_ns;
}

static void divide_work(const struct path_reading *reading, struct work *work,
                        void (*add)(const struct path_reading *, struct path_part, int64_t))
{
    wide_int whole_ns = sampled_whole_ns(work), weights_ns = 0;
    int64_t given_ns = 0;
    for (size_t index = 0; whole_ns && index < work->parts.count; index++) {
        const struct path_part *part = work->parts.items[index];
        weights_ns += part->all_threads_ns;
        int64_t until_ns = (int64_t)llroundl((long double)weights_ns / (long double)whole_ns *
                                             (long double)work->clock_ns);
        add(reading, *part, until_ns - given_ns);
        given_ns = until_ns;
    }
    /* A stop cannot be told from that. */
    if (!reading->following->run->was_stopped)
        add(reading, (struct path_part){.activity = PATH_UNSAMPLED}, work->clock_ns - given_ns);
    catalogue_close(&work->parts, NULL);
}

static void read_thread(struct path_reading reading)
{
    struct arena arena = {0};
    const struct followed_thread *thread = reading.thread;
    const struct matching *matching = reading.following->matching;
    reading.on_path.parts = reading.all.parts = CATALOGUE_OF(struct path_part, time_ns, &arena);
    int64_t end_ns =
        thread->has_finalized ? thread->end_ns : end_of_rank_ns(matching, thread->rank_index);
    struct matched_cursor *cursor =
        matched_cursor_open(matching, thread->rank_index, thread->thread);
    struct trace_event event;
    const struct operation *operation;
    if (thread->span_count && thread->spans[0].last_ns > end_ns)
        end_ns = thread->spans[0].last_ns;
    while (cursor && matched_cursor_next(cursor, &event, &operation) && event.time_ns <= end_ns)
        take_event(&reading, &event, operation);
    matched_cursor_close(cursor);
    charge(&reading, end_ns);
    divide_work(&reading, &reading.on_path, add_to_path);
    divide_work(&reading, &reading.all, add_to_mean);
    reading.following->arena->out_of_memory |= arena.out_of_memory;
    arena_release(&arena);
    free(reading.open);
}

static int longest_first(const void *left, const void *right)
{
    const struct path_part *a = left, *b = right;
    int order = figure_order(b->time_ns, a->time_ns);
    if (!order)
        order = figure_order(a->activity, b->activity);
    if (!order)
        order = code_function_order(a->function, b->function);
    if (!order)
        order = code_line_order(a->line, b->line);
    if (!order)
        order = traced_site_order(a->site, b->site);
    return order ? order : figure_order(a->rank, b->rank);
}

/* Leaves out what only the mean has. */
static void close_parts(struct catalogue *parts)
{
    catalogue_close(parts, longest_first);
    while (parts->count && !((const struct path_part *)parts->items[parts->count - 1])->time_ns)
        parts->count--;
}

void path_parts_sum(struct following *following, const struct code *code,
                    const struct time_span covered[2])
{
    struct critical_path *path = &following->run->path;
    path->functions = path->lines = path->function_ranks =
        CATALOGUE_OF(struct path_part, time_ns, following->arena);
    for (size_t index = 0; index < following->matching->parts->thread_count; index++) {
        struct followed_thread *thread = &following->threads[index];
        if (!thread->span_count && thread->thread != 0 && !thread->is_in_teams)
            continue;
        path->thread_count++;
        read_thread((struct path_reading){following, code, covered, .thread = thread});
    }
    close_parts(&path->functions);
    close_parts(&path->lines);
    close_parts(&path->function_ranks);
}
