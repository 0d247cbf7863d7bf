/* What the steps of matching share. Each step fails only with trace->problem set. */
#ifndef MPIPROF_REPORT_TRACE_MATCHING_PARTS_H
#define MPIPROF_REPORT_TRACE_MATCHING_PARTS_H

#include "report/trace/operations.h"
#include "report/trace/reader_files.h"

struct time_span {
    int64_t first_ns, last_ns;
};

/* Shorter times outside MPI are not kept. */
enum { LEAST_ABSENCE_NS = 10000 };

struct thread_operations {
    size_t number;   /* among all the trace's threads */
    uint32_t *items; /* the operation of each of its events that may have one, in order */
    size_t count, capacity;
    /* Its times between calls that communicate or poll, in which MPI may move none of its data. */
    struct time_span *absences;
    size_t absence_count, absence_capacity;
    int64_t left_mpi_ns;
};

/* Times from `from_ns` on are `shift_ns` later. */
struct clock_step {
    int64_t from_ns, shift_ns;
};

struct matched_rank {
    uint32_t first_operation, end_operation;
    struct thread_operations *threads; /* as in its trace_rank */
    int64_t gap_from_ns, gap_to_ns;    /* all its gaps lie within; INT64_MAX and MIN with none */
    bool has_finalized;
    const char *host; /* NULL if unknown */
    int64_t offset_ns;
    struct clock_step *steps;
    size_t step_count, step_capacity;
};

struct matching_parts {
    struct matched_rank *ranks;
    size_t thread_count, operation_capacity;
    uint32_t *members; /* of all collectives */
    bool was_stopped;  /* or reset, so that events are missing where no gap shows */
    struct arena arena;
};

static inline bool event_has_operation(const struct trace_event *event)
{
    return event->kind >= TRACE_SEND && event->kind <= TRACE_FREED && event->kind != TRACE_TRANSFER;
}

/* Makes room in an array from malloc() for an item after `count`. */
bool matching_make_room(struct trace *trace, void *array_pointer, size_t *capacity, size_t count,
                        size_t item_bytes);

/* NULL for a thread that the rank does not list. */
struct thread_operations *matching_thread(const struct matching *matching, size_t rank_index,
                                          int64_t thread);

/* By how much a time of the rank is corrected. */
int64_t matching_shift_ns(const struct matched_rank *rank, int64_t time_ns);

bool matching_gather(struct matching *matching, size_t limit_bytes);
bool matching_pair_messages(struct matching *matching);
bool matching_join_collectives(struct matching *matching);
bool matching_correct_clocks(struct matching *matching);

/* Whether one ended before the other began, by more than their clocks can differ. */
bool matching_ends_before(const struct matching *matching, const struct operation *ending,
                          const struct operation *starting);

/* The members of its collective that an operation cannot end without. */
enum needed_members { NEEDS_NONE, NEEDS_ROOT, NEEDS_ALL };
enum needed_members matching_needed_members(const struct matching *matching,
                                            const struct operation *operation);

/* For sorting operations into groups. */
struct keyed_operation {
    uint64_t key;
    int64_t time_ns;
    uint32_t operation;
};

void matching_sort(struct keyed_operation *items, size_t count);

#endif
