/* Merges the streams of a rank's threads by time. */
#include "report/trace/reader_stream.h"

#include <stdlib.h>

struct head {
    struct event_stream stream;
    struct trace_event event; /* its next */
};

struct trace_cursor {
    struct trace *trace;
    struct head *heads;
    size_t head_count;
    struct head **heap; /* of those that have an event; the earliest is first */
    size_t heap_count;
};

static bool is_earlier(const struct head *a, const struct head *b)
{
    return a->event.time_ns != b->event.time_ns ? a->event.time_ns < b->event.time_ns : a < b;
}

static void sift_down(struct trace_cursor *cursor, size_t index)
{
    struct head **heap = cursor->heap;
    for (size_t child; (child = 2 * index + 1) < cursor->heap_count; index = child) {
        child += child + 1 < cursor->heap_count && is_earlier(heap[child + 1], heap[child]);
        if (!is_earlier(heap[child], heap[index]))
            return;
        struct head *later = heap[index];
        heap[index] = heap[child];
        heap[child] = later;
    }
}

static bool advance(struct head *head)
{
    bool has_event = event_stream_next(&head->stream, &head->event);
    if (!has_event)
        event_stream_release(&head->stream);
    return has_event;
}

static const struct block_place *first_place_from(const struct rank_file *file, int64_t thread)
{
    size_t low = 0, high = file->block_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (file->blocks[middle].thread < thread)
            low = middle + 1;
        else
            high = middle;
    }
    return file->blocks + low;
}

static void add_streams(struct trace_cursor *cursor, size_t rank_index, int64_t thread)
{
    const struct rank_file *file = &cursor->trace->files->ranks[rank_index];
    if (!file->block_count)
        return;
    const struct block_place *end =
        first_place_from(file, thread == TRACE_ALL_THREADS ? INT64_MAX : thread + 1);
    for (const struct block_place *first = first_place_from(file, thread), *next = first;
         first < end; first = next) {
        while (next < end && next->thread == first->thread && next->content == first->content)
            next++;
        struct head *head = &cursor->heads[cursor->head_count++];
        head->stream = (struct event_stream){cursor->trace, rank_index, first, .end_place = next};
        if (advance(head))
            cursor->heap[cursor->heap_count++] = head;
    }
    for (size_t index = cursor->heap_count / 2; index-- > 0;)
        sift_down(cursor, index);
}

struct trace_cursor *trace_cursor_open(struct trace *trace, size_t rank_index, int64_t thread)
{
    /* Each thread has events and samples. */
    size_t most = 2 * (thread == TRACE_ALL_THREADS ? trace->ranks[rank_index].thread_count + 1 : 1);
    struct trace_cursor *cursor = calloc(1, sizeof *cursor);
    if (cursor)
        *cursor = (struct trace_cursor){trace, calloc(most, sizeof *cursor->heads),
                                        .heap = calloc(most, sizeof(struct head *))};
    if (!cursor || !cursor->heads || !cursor->heap) {
        trace_cursor_close(cursor);
        trace_fail_for_memory(trace);
        return NULL;
    }
    add_streams(cursor, rank_index, thread);
    return cursor;
}

bool trace_cursor_next(struct trace_cursor *cursor, struct trace_event *event)
{
    if (!cursor->heap_count || cursor->trace->problem[0])
        return false;
    *event = cursor->heap[0]->event;
    if (!advance(cursor->heap[0]))
        cursor->heap[0] = cursor->heap[--cursor->heap_count];
    sift_down(cursor, 0);
    return true;
}

void trace_cursor_close(struct trace_cursor *cursor)
{
    if (!cursor)
        return;
    for (size_t index = 0; index < cursor->head_count; index++)
        event_stream_release(&cursor->heads[index].stream);
    free(cursor->heads);
    free(cursor->heap);
    free(cursor);
}
