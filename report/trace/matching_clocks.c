/* Replays the arrivals of data in an order that causes allow. Where one lies before its source, the
 * receiver's clock is put forward by just enough, from then on. Clocks that differ by a constant
 * settle that way, and their last shifts then serve from the start, so that no interval changes. */
#include "report/base/figures.h"
#include "report/trace/matching_parts.h"

#include <stdlib.h>

struct replayed_rank {
    size_t next, end; /* in the arrivals */
    int64_t goal_ns;  /* it is to be replayed up to here */
    bool is_active;
};

/* How far a collective's members have been looked at, and the latest start among them. */
struct scan {
    uint32_t next;
    int64_t latest_ns;
};

struct replay {
    struct matching *matching;
    struct keyed_operation *arrivals; /* by rank and end */
    size_t arrival_count;
    struct replayed_rank *ranks;
    uint32_t *stack; /* of ranks: each one's next arrival needs the one above it */
    size_t depth;
    struct scan *scans;
    size_t step_count;
};

static bool is_arrival(const struct matching *matching, const struct operation *operation)
{
    if (operation->end_ns == NO_TIME || operation->partner == NO_OPERATION)
        return false;
    return operation->kind == COLLECTIVE_OPERATION
               ? matching_needed_members(matching, operation) != NEEDS_NONE
               : operation->kind != SEND_OPERATION;
}

static bool has_arrival_by(const struct replay *replay, uint32_t rank_index, int64_t time_ns)
{
    const struct replayed_rank *rank = &replay->ranks[rank_index];
    return rank->next < rank->end && replay->arrivals[rank->next].time_ns <= time_ns;
}

static void activate(struct replay *replay, uint32_t rank_index, int64_t goal_ns)
{
    replay->ranks[rank_index].goal_ns = goal_ns;
    replay->ranks[rank_index].is_active = true;
    replay->stack[replay->depth++] = rank_index;
}

/* Raises *latest_ns to the source's corrected start. False if its rank must be replayed first. Only
 * a wrong pairing, or a tie, makes a circle; that is cut here. */
static bool take_source(struct replay *replay, uint32_t operation, int64_t *latest_ns)
{
    const struct operation *source = &replay->matching->operations[operation];
    if (!replay->ranks[source->rank_index].is_active &&
        has_arrival_by(replay, source->rank_index, source->start_ns)) {
        activate(replay, source->rank_index, source->start_ns);
        return false;
    }
    int64_t start_ns = matching_time_ns(replay->matching, source->rank_index, source->start_ns);
    *latest_ns = start_ns > *latest_ns ? start_ns : *latest_ns;
    return true;
}

static bool take_sources(struct replay *replay, const struct operation *arrival, int64_t *latest_ns)
{
    if (arrival->kind != COLLECTIVE_OPERATION)
        return take_source(replay, arrival->partner, latest_ns);
    const struct collective *collective = &replay->matching->collectives[arrival->partner];
    if (matching_needed_members(replay->matching, arrival) == NEEDS_ROOT)
        return take_source(replay, collective->root, latest_ns);
    struct scan *scan = &replay->scans[arrival->partner];
    for (; scan->next < collective->count; scan->next++)
        if (!take_source(replay, collective->members[scan->next], &scan->latest_ns))
            return false;
    *latest_ns = scan->latest_ns;
    return true;
}

static void replay_one(struct replay *replay)
{
    struct matching *matching = replay->matching;
    uint32_t rank_index = replay->stack[replay->depth - 1];
    struct replayed_rank *progress = &replay->ranks[rank_index];
    if (!has_arrival_by(replay, rank_index, progress->goal_ns)) {
        progress->is_active = false;
        replay->depth--;
        return;
    }
    const struct operation *arrival =
        &matching->operations[replay->arrivals[progress->next].operation];
    int64_t source_ns = NO_TIME;
    if (!take_sources(replay, arrival, &source_ns))
        return;
    progress->next++;
    struct matched_rank *rank = &matching->parts->ranks[rank_index];
    if (matching_time_ns(matching, rank_index, arrival->end_ns) < source_ns &&
        matching_make_room(matching->trace, (void *)&rank->steps, &rank->step_capacity,
                           rank->step_count, sizeof *rank->steps)) {
        rank->steps[rank->step_count++] =
            (struct clock_step){arrival->end_ns, source_ns - arrival->end_ns};
        replay->step_count++;
    }
}

/* With `keeps_shifts`, each rank starts with the shift that it ended the last replay with. */
static void replay_all(struct replay *replay, bool keeps_shifts)
{
    struct matching *matching = replay->matching;
    size_t next = 0;
    for (uint32_t index = 0; index < matching->trace->rank_count; index++) {
        struct matched_rank *rank = &matching->parts->ranks[index];
        rank->offset_ns = keeps_shifts ? matching_shift_ns(rank, INT64_MAX) : 0;
        rank->step_count = 0;
        replay->ranks[index].next = next;
        while (next < replay->arrival_count && replay->arrivals[next].key == index)
            next++;
        replay->ranks[index].end = next;
    }
    for (size_t index = 0; index < matching->collective_count; index++)
        replay->scans[index] = (struct scan){0, NO_TIME};
    replay->step_count = 0;
    for (uint32_t index = 0; index < matching->trace->rank_count; index++)
        for (activate(replay, index, INT64_MAX); replay->depth;)
            replay_one(replay);
}

static void find_shifts(struct replay *replay)
{
    /* Each replay passes a shift on by at least one rank. */
    enum { MOST_REPLAYS = 4 };
    replay_all(replay, false);
    for (int round = 1; replay->step_count && round < MOST_REPLAYS; round++)
        replay_all(replay, true);
    if (replay->step_count)
        replay_all(replay, false);
}

static int by_start(const void *left, const void *right, void *operations)
{
    const struct operation *all = operations;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = figure_order(all[a].start_ns, all[b].start_ns);
    return order ? order : figure_order(a, b);
}

static void shift_absences(const struct matching *matching, size_t rank_index)
{
    for (size_t thread = 0; thread < matching->trace->ranks[rank_index].thread_count; thread++) {
        const struct thread_operations *own = &matching->parts->ranks[rank_index].threads[thread];
        for (size_t index = 0; index < own->absence_count; index++) {
            struct time_span *span = &own->absences[index];
            *span = (struct time_span){matching_time_ns(matching, rank_index, span->first_ns),
                                       matching_time_ns(matching, rank_index, span->last_ns)};
        }
    }
}

static void apply_shifts(struct matching *matching)
{
    struct operation *all = matching->operations;
    for (size_t index = 0; index < matching->trace->rank_count; index++)
        matching->most_shift_ns = (int64_t)figure_max(
            matching->most_shift_ns, matching_shift_ns(&matching->parts->ranks[index], INT64_MAX));
    if (!matching->most_shift_ns)
        return;
    for (size_t index = 0; index < matching->trace->rank_count; index++)
        shift_absences(matching, index);
    for (struct operation *one = all; one < all + matching->operation_count; one++) {
        one->start_ns = matching_time_ns(matching, one->rank_index, one->start_ns);
        if (one->end_ns != NO_TIME)
            one->end_ns = matching_time_ns(matching, one->rank_index, one->end_ns);
    }
    for (size_t index = 0; index < matching->collective_count; index++)
        qsort_r(matching->collectives[index].members, matching->collectives[index].count,
                sizeof(uint32_t), by_start, all);
}

/* Those of a circle. */
static void unpair_impossible(const struct replay *replay)
{
    struct operation *all = replay->matching->operations;
    for (size_t index = 0; index < replay->arrival_count; index++) {
        struct operation *arrival = &all[replay->arrivals[index].operation];
        if (arrival->kind == COLLECTIVE_OPERATION ||
            arrival->end_ns >= all[arrival->partner].start_ns)
            continue;
        if (arrival->kind == RECEIVE_OPERATION)
            all[arrival->partner].partner = NO_OPERATION;
        arrival->partner = NO_OPERATION;
    }
}

bool matching_correct_clocks(struct matching *matching)
{
    struct arena arena = {0};
    size_t ranks = matching->trace->rank_count;
    struct replay replay = {
        matching, arena_array(&arena, matching->operation_count, sizeof *replay.arrivals),
        .ranks = arena_array(&arena, ranks, sizeof *replay.ranks),
        .stack = arena_array(&arena, ranks, sizeof *replay.stack),
        .scans = arena_array(&arena, matching->collective_count, sizeof *replay.scans)};
    if (arena.out_of_memory) {
        arena_release(&arena);
        return trace_fail_for_memory(matching->trace);
    }
    for (uint32_t index = 0; index < matching->operation_count; index++) {
        const struct operation *operation = &matching->operations[index];
        if (is_arrival(matching, operation))
            replay.arrivals[replay.arrival_count++] =
                (struct keyed_operation){operation->rank_index, operation->end_ns, index};
    }
    matching_sort(replay.arrivals, replay.arrival_count);
    find_shifts(&replay);
    apply_shifts(matching);
    unpair_impossible(&replay);
    arena_release(&arena);
    return !matching->trace->problem[0];
}
