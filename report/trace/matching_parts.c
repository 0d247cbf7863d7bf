#include "report/trace/matching_parts.h"

#include "report/base/figures.h"

#include <stdlib.h>
#include <string.h>

bool matching_make_room(struct trace *trace, void *array_pointer, size_t *capacity, size_t count,
                        size_t item_bytes)
{
    if (count < *capacity)
        return true;
    void *items;
    memcpy((void *)&items, array_pointer, sizeof items);
    items = reallocarray(items, count + count / 4 + 16, item_bytes);
    if (!items)
        return trace_fail_for_memory(trace);
    memcpy(array_pointer, (void *)&items, sizeof items);
    *capacity = count + count / 4 + 16;
    return true;
}

static int by_number(const void *left, const void *right)
{
    return figure_order(*(const int64_t *)left, *(const int64_t *)right);
}

struct thread_operations *matching_thread(const struct matching *matching, size_t rank_index,
                                          int64_t thread)
{
    const struct trace_rank *rank = &matching->trace->ranks[rank_index];
    size_t index =
        first_not_before(&thread, rank->threads, rank->thread_count, sizeof thread, by_number);
    return index < rank->thread_count && rank->threads[index] == thread
               ? &matching->parts->ranks[rank_index].threads[index]
               : NULL;
}

static int by_key_and_time(const void *left, const void *right)
{
    const struct keyed_operation *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return figure_order(a->operation, b->operation);
}

void matching_sort(struct keyed_operation *items, size_t count)
{
    qsort(items, count, sizeof *items, by_key_and_time);
}

bool matching_ends_before(const struct matching *matching, const struct operation *ending,
                          const struct operation *starting)
{
    enum { WITHIN_HOST_NS = 2000, BETWEEN_HOSTS_NS = 1000000 };
    const struct matched_rank *ranks = matching->parts->ranks;
    const char *host = ranks[ending->rank_index].host;
    bool shares_host = host && host == ranks[starting->rank_index].host;
    return ending->end_ns != NO_TIME &&
           ending->end_ns < starting->start_ns - (shares_host ? WITHIN_HOST_NS : BETWEEN_HOSTS_NS);
}

int64_t matching_shift_ns(const struct matched_rank *rank, int64_t time_ns)
{
    size_t low = 0, high = rank->step_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (rank->steps[middle].from_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? rank->steps[low - 1].shift_ns : rank->offset_ns;
}

int64_t matching_time_ns(const struct matching *matching, size_t rank_index, int64_t time_ns)
{
    return time_ns + matching_shift_ns(&matching->parts->ranks[rank_index], time_ns);
}
