#include "report/trace/matching.h"

#include "report/trace/matching_parts.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct matched_cursor {
    const struct matching *matching;
    size_t rank_index;
    struct trace_cursor *events;
    size_t positions[]; /* in each thread's operations */
};

size_t matching_default_limit_bytes(void)
{
    return (size_t)sysconf(_SC_PHYS_PAGES) / 2 * (size_t)sysconf(_SC_PAGESIZE);
}

static bool prepare(struct matching *matching, const struct profile *profile)
{
    struct trace *trace = matching->trace;
    struct matching_parts *parts = matching->parts = calloc(1, sizeof *parts);
    if (!parts)
        return trace_fail_for_memory(trace);
    parts->ranks = arena_array(&parts->arena, trace->rank_count, sizeof *parts->ranks);
    for (size_t index = 0; parts->ranks && index < trace->rank_count; index++) {
        const struct rank_row *row =
            profile_find(profile, ROWS_RANKS, &(struct rank_row){.rank = trace->ranks[index].rank});
        parts->ranks[index] = (struct matched_rank){
            .threads = arena_array(&parts->arena, trace->ranks[index].thread_count,
                                   sizeof(struct thread_operations)),
            .gap_from_ns = INT64_MAX,
            .gap_to_ns = INT64_MIN,
            .host = row ? row->host : NULL};
        struct thread_operations *threads = parts->ranks[index].threads;
        for (size_t thread = 0; threads && thread < trace->ranks[index].thread_count; thread++)
            threads[thread].number = parts->thread_count++;
    }
    FOR_EACH_ROW (rank_row, rank, profile, ROWS_RANKS)
        parts->was_stopped |= rank->unprofiled_ns > 0;
    return !parts->arena.out_of_memory || trace_fail_for_memory(trace);
}

bool matching_open(struct matching *matching, struct trace *trace, const struct profile *profile,
                   size_t limit_bytes)
{
    *matching = (struct matching){.trace = trace};
    if (!prepare(matching, profile) || !matching_gather(matching, limit_bytes) ||
        !matching_pair_messages(matching) || !matching_join_collectives(matching) ||
        !matching_correct_clocks(matching))
        return false;
    for (size_t index = 0; index < matching->operation_count; index++) {
        const struct operation *operation = &matching->operations[index];
        bool is_paired = operation->partner != NO_OPERATION;
        matching->message_count += is_paired && operation->kind == SEND_OPERATION;
        matching->unpaired_count += !is_paired && !operation->is_cancelled;
    }
    return true;
}

void matching_close(struct matching *matching)
{
    struct matching_parts *parts = matching->parts;
    for (size_t index = 0; parts && parts->ranks && index < matching->trace->rank_count; index++) {
        struct matched_rank *rank = &parts->ranks[index];
        for (size_t thread = 0;
             rank->threads && thread < matching->trace->ranks[index].thread_count; thread++) {
            free(rank->threads[thread].items);
            free(rank->threads[thread].absences);
        }
        free(rank->steps);
    }
    if (parts)
        arena_release(&parts->arena);
    free(parts);
    free(matching->operations);
    free(matching->collectives);
    *matching = (struct matching){0};
}

struct matched_cursor *matched_cursor_open(const struct matching *matching, size_t rank_index,
                                           int64_t thread)
{
    size_t threads = matching->trace->ranks[rank_index].thread_count;
    struct matched_cursor *cursor = calloc(1, sizeof *cursor + threads * sizeof(size_t));
    if (!cursor) {
        trace_fail_for_memory(matching->trace);
        return NULL;
    }
    cursor->matching = matching;
    cursor->rank_index = rank_index;
    cursor->events = trace_cursor_open(matching->trace, rank_index, thread);
    if (cursor->events)
        return cursor;
    free(cursor);
    return NULL;
}

static const struct operation *next_operation(struct matched_cursor *cursor, int64_t thread)
{
    const struct matching *matching = cursor->matching;
    const struct thread_operations *own = matching_thread(matching, cursor->rank_index, thread);
    if (!own)
        return NULL;
    size_t position = cursor->positions[own - matching->parts->ranks[cursor->rank_index].threads]++;
    return position < own->count && own->items[position] != NO_OPERATION
               ? &matching->operations[own->items[position]]
               : NULL;
}

bool matched_cursor_next(struct matched_cursor *cursor, struct trace_event *event,
                         const struct operation **operation)
{
    if (!trace_cursor_next(cursor->events, event))
        return false;
    *operation = event_has_operation(event) ? next_operation(cursor, event->thread) : NULL;
    event->time_ns = matching_time_ns(cursor->matching, cursor->rank_index, event->time_ns);
    event->start_ns = matching_time_ns(cursor->matching, cursor->rank_index, event->start_ns);
    if (event->kind == TRACE_GAP || (event->kind >= TRACE_LEAVE && event->kind <= TRACE_FREED))
        event->end_ns = matching_time_ns(cursor->matching, cursor->rank_index, event->end_ns);
    return true;
}

void matched_cursor_close(struct matched_cursor *cursor)
{
    if (cursor)
        trace_cursor_close(cursor->events);
    free(cursor);
}
