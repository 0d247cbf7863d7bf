#include "report/analysis/hang.h"

#include "report/base/figures.h"

#include <stdlib.h>

/* The ranks are not read at one instant, and any two may briefly seem to wait for each other. */
enum { LEAST_STUCK_NS = 100 * 1000 * 1000 };

static int by_rank(const void *rank, const void *item)
{
    return figure_order(*(const int64_t *)rank, ((const struct rank_position *)item)->rank);
}

/* NULL for a rank that is missing. */
static struct rank_position *position_of(const struct hang_analysis *all, int64_t rank)
{
    return all->ranks ? bsearch(&rank, all->ranks, all->count, sizeof *all->ranks, by_rank) : NULL;
}

static struct rank_position *if_stuck(const struct hang_analysis *all, int64_t number)
{
    struct rank_position *rank = position_of(all, number);
    return rank && rank->is_stuck ? rank : NULL;
}

/* MPI does not say which of a call's partners it has heard from, so a rank counts as stuck only if
 * none of them can act. */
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

/* Sets is_stuck, and the cycles. */
static void find_cycles(struct hang_analysis *all, const struct job_summary *job,
                        struct arena *arena)
{
    bool any_rank_can_act = job->missing_count > 0;
    for (size_t index = 0; index < all->count; index++) {
        struct rank_position *rank = &all->ranks[index];
        /* Only waits that were all under way at one moment can be for each other. */
        wide_int later_ns = figure_max(rank_run_ns(job->ranks[index].row) - job->common_ns, 0);
        rank->is_stuck = rank->awaited && rank->call->elapsed_ns >= LEAST_STUCK_NS + later_ns;
        any_rank_can_act |= !rank->is_stuck;
    }
    for (unsigned pass = 1; free_some(all, pass, &any_rank_can_act); pass++)
        ;
    follow_waits(all, arena);
}

struct search {
    const struct profile *profile;
    const struct job_summary *job;
    struct hang_analysis all;
    struct arena *arena;
    int64_t *collective_on; /* by position: the one communicator that a rank awaits, or 0 */
};

static bool is_in_mpi(const struct last_call_row *call)
{
    return call && strcmp(call->stance, "after") != 0;
}

static bool is_in(const struct rank_position *rank, const char *function)
{
    return is_in_mpi(rank->call) && strcmp(rank->call->name, function) == 0;
}

static bool describes_rank_better(const struct last_call_row *call,
                                  const struct last_call_row *other)
{
    if (!other || is_in_mpi(call) != is_in_mpi(other))
        return !other || is_in_mpi(call);
    return is_in_mpi(call) ? call->elapsed_ns > other->elapsed_ns
                           : call->elapsed_ns < other->elapsed_ns;
}

static struct awaited_ranks *new_awaited(struct arena *arena, size_t room)
{
    struct awaited_ranks *awaited = arena_array(arena, 1, sizeof *awaited);
    int64_t *ranks = arena_array(arena, room, sizeof *ranks);
    if (awaited)
        awaited->ranks = ranks;
    return ranks ? awaited : NULL;
}

/* `rows` are those of the rank's call. */
static void await_peers(struct search *search, struct rank_position *rank,
                        const struct awaited_row *rows, size_t count)
{
    struct awaited_ranks *awaited = rank->awaited = new_awaited(search->arena, count);
    for (size_t index = 0; awaited && index < count; index++) {
        const struct awaited_row *row = &rows[index];
        if (row->peer != UNKNOWN)
            awaited->ranks[awaited->count++] = row->peer;
        awaited->any_source |= row->any_source != 0;
        awaited->has_unnamed |= row->peer == UNKNOWN && !row->any_source;
    }
    if (count == 1 && rows->communicator > 0)
        search->collective_on[rank - search->all.ranks] = rows->communicator;
}

static void find_peers(struct search *search)
{
    const struct awaited_row *rows = search->profile->sets[ROWS_AWAITED].rows;
    size_t next = 0, total = search->profile->sets[ROWS_AWAITED].count;
    for (size_t index = 0; index < search->all.count; index++) {
        struct rank_position *rank = &search->all.ranks[index];
        if (!is_in_mpi(rank->call))
            continue;
        while (next < total &&
               (rows[next].rank < rank->rank ||
                (rows[next].rank == rank->rank && rows[next].thread < rank->call->thread)))
            next++;
        size_t count = 0;
        while (next + count < total && rows[next + count].rank == rank->rank &&
               rows[next + count].thread == rank->call->thread)
            count++;
        await_peers(search, rank, count ? &rows[next] : NULL, count);
    }
}

static struct rank_position *waiter_on(const struct search *search,
                                       const struct membership_row *member)
{
    struct rank_position *rank = position_of(&search->all, member->rank);
    return rank && rank->call &&
                   search->collective_on[rank - search->all.ranks] == member->communicator
               ? rank
               : NULL;
}

/* One call's members may be in MPI_Wait and MPI_Test, but not in two blocking collectives. */
static bool is_blocking_collective(const struct rank_position *rank)
{
    return rank && strncmp(rank->call->name, "MPI_Wait", 8) != 0 &&
           strncmp(rank->call->name, "MPI_Test", 8) != 0 &&
           strncmp(rank->call->name, "MPI_Request", 11) != 0;
}

/* It may have gone on since its snapshot. */
static bool is_behind(const struct search *search, int64_t number)
{
    const struct rank_position *rank = position_of(&search->all, number);
    return rank && rank_is_behind(search->job, search->job->ranks[rank - search->all.ranks].row);
}

/* The members that have begun fewer collectives than `own`, or another one in its place. */
static struct awaited_ranks *find_absent(const struct search *search,
                                         const struct membership_row *members, size_t count,
                                         const struct membership_row *own)
{
    const struct rank_position *rank = waiter_on(search, own);
    struct awaited_ranks *awaited = new_awaited(search->arena, count);
    if (!awaited)
        return NULL;
    awaited->is_collective = true;
    awaited->has_unnamed = (int64_t)count != own->size;
    awaited->needs_all = is_in(rank, "MPI_Barrier") || is_in(rank, "MPI_Allreduce");
    /* With more members than its size, two communicators were given one number. */
    for (size_t index = 0; (int64_t)count <= own->size && index < count; index++) {
        const struct rank_position *other = waiter_on(search, &members[index]);
        if (members[index].collectives < own->collectives && !is_behind(search, own->rank) &&
            is_behind(search, members[index].rank))
            awaited->has_unnamed = true;
        else if (members[index].collectives < own->collectives ||
                 (members[index].collectives == own->collectives && is_blocking_collective(rank) &&
                  is_blocking_collective(other) && other->call->name != rank->call->name))
            awaited->ranks[awaited->count++] = members[index].rank;
    }
    return awaited;
}

static void await_members(struct search *search, const struct membership_row *members, size_t count)
{
    struct table known; /* by the number of collectives and the function */
    table_init(&known);
    for (const struct membership_row *member = members; member < members + count; member++) {
        struct rank_position *rank = waiter_on(search, member);
        struct table_entry *entry = rank ? table_claim(&known, (uint64_t)member->collectives << 48 ^
                                                                   (uintptr_t)rank->call->name)
                                         : NULL;
        if (entry && !entry->value)
            entry->value = find_absent(search, members, count, member);
        if (entry)
            rank->awaited = entry->value;
    }
    table_release(&known);
}

static void find_collectives(struct search *search)
{
    const struct membership_row *rows = search->profile->sets[ROWS_MEMBERSHIPS].rows;
    size_t total = search->profile->sets[ROWS_MEMBERSHIPS].count;
    for (size_t first = 0, end = 0; first < total; first = end) {
        while (end < total && rows[end].communicator == rows[first].communicator)
            end++;
        await_members(search, rows + first, end - first);
    }
}

static void find_finalize(struct search *search, bool any_missing)
{
    struct awaited_ranks *awaited = new_awaited(search->arena, search->all.count);
    if (!awaited)
        return;
    awaited->is_collective = awaited->needs_all = true;
    awaited->has_unnamed = any_missing;
    for (size_t index = 0; index < search->all.count; index++)
        if (is_in(&search->all.ranks[index], "MPI_Finalize"))
            search->all.ranks[index].awaited = awaited;
        else
            awaited->ranks[awaited->count++] = search->all.ranks[index].rank;
}

/* A thread that polls may have been seen between two polls. */
static bool ends_in_call(const struct last_stack *stack, const struct rank_position *rank)
{
    return stack && stack->frames->count && !stack->row->is_old &&
           (stack->activity == LAST_MPI ||
            stack->frames->lines[0]->function->name == rank->place.function);
}

static void find_own_lines(struct rank_position *rank, const struct last_stack *stack)
{
    const struct call_path *path = stack->frames->path;
    rank->own = own_call_of(path);
    if (rank->own.step && rank->own.step != path) {
        rank->telling_line = rank->own.step->line;
        return;
    }
    rank->own = (struct own_call){0};
    rank->caller = path->caller ? code_own_line(path->caller) : NULL;
}

static void find_callers(struct hang_analysis *all, const struct last_stacks *stacks,
                         struct arena *arena)
{
    struct calling_function {
        const char *function, *file;
        const struct code_line *caller;
        bool has_other_callers;
    };
    struct catalogue functions = CATALOGUE_OF(struct calling_function, caller, arena);
    struct calling_function **function_of = arena_array(arena, all->count, sizeof(void *));
    for (size_t index = 0; function_of && index < all->count; index++) {
        struct rank_position *rank = &all->ranks[index];
        rank->stack = last_stack_find(stacks, rank->rank, 0);
        const struct last_stack *calling =
            is_in_mpi(rank->call) ? last_stack_find(stacks, rank->rank, rank->call->thread) : NULL;
        if (ends_in_call(calling, rank))
            find_own_lines(rank, calling);
        /* A wrapper may have a line for each kind of call, so its function is what counts. */
        if (rank->caller)
            function_of[index] = catalogue_item(
                &functions, &(struct calling_function){rank->place.function, rank->place.file,
                                                       rank->caller, false});
        if (function_of[index])
            function_of[index]->has_other_callers |= function_of[index]->caller != rank->caller;
    }
    for (size_t index = 0; function_of && index < all->count; index++)
        if (function_of[index] && function_of[index]->has_other_callers)
            all->ranks[index].telling_line = all->ranks[index].caller;
    catalogue_close(&functions, NULL);
}

struct hang_analysis hang_analyse(const struct profile *profile, const struct job_summary *job,
                                  const struct last_stacks *stacks, struct arena *arena)
{
    if (strcmp(job->row->end, END_INCOMPLETE) != 0 || job->folded_ranks)
        return (struct hang_analysis){0};
    size_t count = job->rank_count;
    struct search search = {profile,
                            job,
                            {arena_array(arena, count, sizeof *search.all.ranks), count, NULL, 0},
                            arena,
                            arena_array(arena, count, sizeof *search.collective_on)};
    if (arena->out_of_memory)
        return (struct hang_analysis){0};
    for (size_t index = 0; index < count; index++) {
        const struct rank_row *row = job->ranks[index].row;
        bool is_starting = row->init_ns == UNKNOWN && row->before_init_ns <= INT64_MAX;
        search.all.ranks[index] = (struct rank_position){
            .rank = row->rank,
            .place = UNKNOWN_PLACE,
            .before_init_ns = is_starting ? (int64_t)row->before_init_ns : UNKNOWN};
    }
    FOR_EACH_ROW (last_call_row, call, profile, ROWS_LAST_CALLS) {
        struct rank_position *rank = position_of(&search.all, call->rank);
        if (describes_rank_better(call, rank->call)) {
            rank->call = call;
            rank->place = place_of(profile, call->module, call->offset);
        }
    }
    find_callers(&search.all, stacks, arena);
    find_peers(&search);
    find_collectives(&search);
    find_finalize(&search, job->missing_count > 0);
    find_cycles(&search.all, job, arena);
    return search.all;
}
