/* MPI does not say which of a call's partners it has heard from, so a rank counts as stuck only if
 * none of them can act. */
#include "report/analysis/cycles.h"

#include "report/base/figures.h"

#include <stdlib.h>

/* The ranks are not read at one instant, and any two may briefly seem to wait for each other. */
enum { LEAST_STUCK_NS = 100 * 1000 * 1000 };

static int by_rank(const void *rank, const void *item)
{
    return figure_order(*(const int64_t *)rank, ((const struct rank_position *)item)->rank);
}

struct rank_position *hang_position_of(const struct hang_analysis *all, int64_t rank)
{
    return all->ranks ? bsearch(&rank, all->ranks, all->count, sizeof *all->ranks, by_rank) : NULL;
}

static struct rank_position *if_stuck(const struct hang_analysis *all, int64_t number)
{
    struct rank_position *rank = hang_position_of(all, number);
    return rank && rank->is_stuck ? rank : NULL;
}

static bool may_end(const struct hang_analysis *all, const struct awaited_ranks *awaited,
                    bool any_rank_can_act)
{
    size_t stuck = 0;
    for (size_t index = 0; index < awaited->count; index++)
        stuck += if_stuck(all, awaited->ranks[index]) != NULL;
    if (awaited->needs_all)
        return stuck == 0;
    return awaited->has_unnamed || stuck < awaited->count ||
           (awaited->any_source ? any_rank_can_act : awaited->count == 0);
}

/* Passes alternate in direction, so that a chain of neighbours is freed in one. */
static bool free_some(struct hang_analysis *all, unsigned pass, bool *any_rank_can_act)
{
    bool changed = false;
    for (size_t step = 0; step < all->count; step++) {
        struct rank_position *rank = &all->ranks[pass % 2 ? step : all->count - 1 - step];
        if (!rank->is_stuck)
            continue;
        if (rank->awaited->judged_in_pass != pass)
            rank->awaited->may_end = may_end(all, rank->awaited, *any_rank_can_act);
        rank->awaited->judged_in_pass = pass;
        if (rank->awaited->may_end) {
            rank->is_stuck = false;
            changed = *any_rank_can_act = true;
        }
    }
    return changed;
}

static struct rank_position *next_stuck(const struct hang_analysis *all,
                                        const struct rank_position *rank)
{
    struct rank_position *next = NULL;
    for (size_t index = 0; !next && index < rank->awaited->count; index++)
        next = if_stuck(all, rank->awaited->ranks[index]);
    return next;
}

/* Each cycle takes its ranks from `room`. */
static void add_cycle(struct hang_analysis *all, const struct rank_position *first, int64_t **room)
{
    struct wait_cycle *cycle = &all->cycles[all->cycle_count++];
    *cycle = (struct wait_cycle){*room, 0, first->call->elapsed_ns};
    const struct rank_position *rank = first;
    do {
        cycle->ranks[cycle->count++] = rank->rank;
        cycle->elapsed_ns = (int64_t)figure_min(cycle->elapsed_ns, rank->call->elapsed_ns);
        rank = next_stuck(all, rank);
    } while (rank && rank != first);
    *room += cycle->count;
}

static void follow_waits(struct hang_analysis *all, struct arena *arena)
{
    size_t *walk_of = arena_array(arena, all->count, sizeof *walk_of);
    int64_t *room = arena_array(arena, all->count, sizeof *room);
    all->cycles = arena_array(arena, all->count, sizeof *all->cycles);
    for (size_t walk = 1; !arena->out_of_memory && walk <= all->count; walk++) {
        const struct rank_position *rank = if_stuck(all, all->ranks[walk - 1].rank);
        for (; rank && !walk_of[rank - all->ranks]; rank = next_stuck(all, rank))
            walk_of[rank - all->ranks] = walk;
        if (rank && walk_of[rank - all->ranks] == walk)
            add_cycle(all, rank, &room);
    }
}

void hang_find_cycles(struct hang_analysis *all, bool any_missing, struct arena *arena)
{
    bool any_rank_can_act = any_missing;
    for (size_t index = 0; index < all->count; index++) {
        struct rank_position *rank = &all->ranks[index];
        rank->is_stuck = rank->awaited && rank->call->elapsed_ns >= LEAST_STUCK_NS;
        any_rank_can_act |= !rank->is_stuck;
    }
    for (unsigned pass = 1; free_some(all, pass, &any_rank_can_act); pass++)
        ;
    follow_waits(all, arena);
}
