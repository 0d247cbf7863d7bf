#include "report/export/events/walk.h"

#include "report/export/events/names.h"
#include "report/trace/reader_files.h"

#include <stdlib.h>

/* An event that is open. It is held back until something shows that it reaches into the span. */
struct frame {
    struct exported_event enter;
    struct exported_event awaited[2]; /* its SENDING and RECEIVING */
    size_t awaited_count;
};

struct walk {
    struct exported_run *run;
    struct event_writer *writer;
    struct table paths;    /* legible ones, by the address of the reader's */
    bool *has_collectives; /* whether the run has all of each of the matching's */
    struct teams teams;
    struct frame *frames;
    size_t frame_capacity;

    size_t rank_index, thread_index;
    size_t depth, written_depth;
    bool has_started;
};

/* A message leaves as its call starts, and arrives as the call that receives it ends. */
static bool has_operation(const struct exported_run *run, const struct operation *operation)
{
    return run_has_thread(run, operation->thread) &&
           (operation->kind == RECEIVE_OPERATION || span_has(run->span, operation->start_ns)) &&
           (operation->kind == SEND_OPERATION ||
            (operation->end_ns != NO_TIME && span_has(run->span, operation->end_ns)));
}

static bool find_collectives(struct walk *walk)
{
    const struct matching *matching = walk->run->matching;
    walk->has_collectives = calloc((matching ? matching->collective_count : 0) + 1, sizeof(bool));
    if (!walk->has_collectives)
        return trace_fail_for_memory(walk->run->trace);
    for (size_t index = 0; matching && index < matching->collective_count; index++) {
        const struct collective *collective = &matching->collectives[index];
        bool has_all = true;
        for (uint32_t member = 0; member < collective->count; member++)
            has_all &= has_operation(walk->run, &matching->operations[collective->members[member]]);
        walk->has_collectives[index] = has_all;
    }
    return true;
}

static void describe_pairing(const struct walk *walk, struct exported_event *exported,
                             const struct operation *operation)
{
    const struct exported_run *run = walk->run;
    exported->can_be_paired = run->has_all_events;
    if (!operation || operation->partner == NO_OPERATION || operation->kind == PROBE_OPERATION)
        return;
    const struct operation *partner = matching_partner(run->matching, operation);
    bool is_whole = partner ? has_operation(run, operation) && has_operation(run, partner)
                            : walk->has_collectives[operation->partner];
    exported->can_be_paired |= is_whole;
    enum trace_event_kind end = operation->kind == SEND_OPERATION ? TRACE_SEND : TRACE_RECEIVE;
    if (is_whole && partner && exported->event.kind == end &&
        run_has_rank(run, run->trace->ranks[partner->rank_index].rank)) {
        exported->message = (uint64_t)matching_message_number(run->matching, operation) + 1;
        exported->sent_ns = (end == TRACE_SEND ? operation : partner)->start_ns;
    }
}

static const char *legible_path(struct walk *walk, const char *path)
{
    struct table_entry *entry = path ? table_claim(&walk->paths, (uintptr_t)path) : NULL;
    if (entry && !entry->value)
        entry->value = (void *)name_copy(&walk->run->arena, path);
    walk->run->arena.out_of_memory |= path && !entry;
    return entry ? entry->value : NULL;
}

static bool write_one(struct walk *walk, struct exported_event exported)
{
    const struct exported_run *run = walk->run;
    struct trace_event *event = &exported.event;
    int64_t time_ns = run_clamp_ns(run, event->time_ns);
    if (time_ns != event->time_ns && (event->kind == TRACE_ENTER || event->kind == TRACE_LEAVE) &&
        exported.cut != CUT_BY_TRACE_END)
        exported.cut = CUT_BY_SPAN;
    event->time_ns = time_ns;
    event->start_ns = run_clamp_ns(run, event->start_ns);
    event->end_ns = run_clamp_ns(run, event->end_ns);
    event->path = legible_path(walk, event->path);
    if (!walk->has_started &&
        !walk->writer->start_thread(walk->writer, run->trace->ranks[walk->rank_index].rank,
                                    event->thread))
        return false;
    walk->has_started = true;
    return walk->writer->write(walk->writer, &exported);
}

static bool write_open_frames(struct walk *walk)
{
    for (; walk->written_depth < walk->depth; walk->written_depth++) {
        const struct frame *frame = &walk->frames[walk->written_depth];
        if (!write_one(walk, frame->enter))
            return false;
        for (size_t index = 0; index < frame->awaited_count; index++)
            if (!write_one(walk, frame->awaited[index]))
                return false;
    }
    return true;
}

static bool enter(struct walk *walk, struct exported_event *exported)
{
    if (walk->depth == walk->frame_capacity) {
        size_t capacity = 2 * walk->depth + 4;
        void *frames = reallocarray(walk->frames, capacity, sizeof *walk->frames);
        if (!frames)
            return trace_fail_for_memory(walk->run->trace);
        walk->frames = frames;
        walk->frame_capacity = capacity;
    }
    exported->cut = exported->event.is_cut ? CUT_BY_GAP : NOT_CUT;
    exported->team = teams_next(&walk->teams, walk->thread_index, &exported->event);
    walk->frames[walk->depth].enter = *exported;
    walk->frames[walk->depth++].awaited_count = 0;
    return true;
}

static bool leave(struct walk *walk, struct exported_event *exported)
{
    const struct trace_event *event = &exported->event;
    if (event->is_cut) {
        bool is_last = event->time_ns == walk->run->rank_spans[walk->rank_index].to_ns;
        exported->cut = is_last ? CUT_BY_TRACE_END : CUT_BY_GAP;
    }
    exported->team = walk->frames[walk->depth - 1].enter.team;
    bool is_shown = walk->written_depth == walk->depth ||
                    run_overlaps(walk->run, event->start_ns, event->time_ns);
    if (is_shown && !(write_open_frames(walk) && write_one(walk, *exported)))
        return false;
    walk->written_depth = min_u64(walk->written_depth, --walk->depth);
    return true;
}

/* What is open when an event begins after the span. */
static bool leave_all(struct walk *walk)
{
    while (walk->depth) {
        struct exported_event last = walk->frames[walk->depth - 1].enter;
        last.event.kind = TRACE_LEAVE;
        last.event.time_ns = last.event.end_ns = walk->run->span.to_ns;
        last.event.is_cut = false;
        last.cut = CUT_BY_SPAN;
        if (!leave(walk, &last))
            return false;
    }
    return true;
}

static bool take(struct walk *walk, struct exported_event *exported)
{
    const struct trace_event *event = &exported->event;
    int64_t end_ns = event->end_ns;
    switch (event->kind) {
    case TRACE_ENTER:
        return enter(walk, exported);
    case TRACE_LEAVE:
        return !walk->depth || leave(walk, exported);
    case TRACE_SENDING:
    case TRACE_RECEIVING:
        if (walk->written_depth < walk->depth) {
            struct frame *frame = &walk->frames[walk->depth - 1];
            if (frame->awaited_count < COUNT_OF(frame->awaited))
                frame->awaited[frame->awaited_count++] = *exported;
            return true;
        }
        return write_one(walk, *exported);
    case TRACE_SAMPLE:
        end_ns = event->time_ns;
        break;
    default:
        break;
    }
    return !run_overlaps(walk->run, event->start_ns, end_ns) ||
           (write_open_frames(walk) && write_one(walk, *exported));
}

static bool walk_thread(struct walk *walk, int64_t thread)
{
    const struct exported_run *run = walk->run;
    struct matched_cursor *matched =
        run->matching ? matched_cursor_open(run->matching, walk->rank_index, thread) : NULL;
    struct trace_cursor *plain =
        run->matching ? NULL : trace_cursor_open(run->trace, walk->rank_index, thread);
    walk->depth = walk->written_depth = 0;
    walk->has_started = false;
    bool goes_on = matched || plain;
    while (goes_on) {
        struct exported_event exported = {.cut = NOT_CUT};
        const struct operation *operation = NULL;
        if (!(matched ? matched_cursor_next(matched, &exported.event, &operation)
                      : trace_cursor_next(plain, &exported.event)) ||
            exported.event.start_ns >= run->span.to_ns)
            break;
        if (exported.event.communicator)
            exported.communicator =
                trace_find_communicator(run->trace, exported.event.communicator);
        describe_pairing(walk, &exported, operation);
        goes_on = take(walk, &exported);
    }
    matched_cursor_close(matched);
    trace_cursor_close(plain);
    return goes_on && !run->trace->problem[0] && leave_all(walk);
}

static bool walk_rank(struct walk *walk)
{
    const struct exported_run *run = walk->run;
    const struct trace_rank *rank = &run->trace->ranks[walk->rank_index];
    bool goes_on = !walk->writer->wants_teams || run->selection.thread != UNKNOWN ||
                   teams_find(&walk->teams, run->trace, walk->rank_index);
    for (walk->thread_index = 0; goes_on && walk->thread_index < rank->thread_count;
         walk->thread_index++)
        if (run_has_thread(run, rank->threads[walk->thread_index]))
            goes_on = walk_thread(walk, rank->threads[walk->thread_index]);
    teams_release(&walk->teams);
    return goes_on;
}

bool events_walk(struct exported_run *run, struct event_writer *writer)
{
    struct walk walk = {run, .writer = writer};
    table_init(&walk.paths);
    bool goes_on = find_collectives(&walk);
    for (; goes_on && walk.rank_index < run->trace->rank_count; walk.rank_index++)
        if (run_has_rank(run, run->trace->ranks[walk.rank_index].rank))
            goes_on = walk_rank(&walk);
    table_release(&walk.paths);
    free(walk.frames);
    free(walk.has_collectives);
    return run->arena.out_of_memory ? trace_fail_for_memory(run->trace) : goes_on;
}
