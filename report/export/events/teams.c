#include "report/export/events/teams.h"

#include "common/base/hash.h"
#include "report/base/figures.h"
#include "report/trace/reader_files.h"

#include <stdlib.h>
#include <string.h>

/* The team's number for each of a thread's parts in parallel regions, or 0. */
struct thread_teams {
    uint32_t *numbers;
    size_t count, next;
};

struct member {
    size_t thread_index, part;
};

struct open_region {
    const struct trace_site *site;
    int64_t start_ns;
    struct member *members; /* the opener is the first */
    size_t count;
    bool is_in_doubt;
};

struct search {
    struct teams *teams;
    const struct trace_rank *rank;
    struct open_region *regions; /* those after the open ones keep their arrays */
    size_t open_count, region_count;
    int64_t doubt_until_ns;
};

static bool is_parallel_region(const struct trace_event *event)
{
    return event->site->kind == TRACED_OPENMP && event->state != THREAD_OPENMP_WAIT &&
           strcmp(event->site->name, "parallel") == 0;
}

static int by_number(const void *left, const void *right)
{
    return figure_order(*(const int64_t *)left, *(const int64_t *)right);
}

static int by_thread(const void *left, const void *right)
{
    return figure_order(((const struct member *)left)->thread_index,
                        ((const struct member *)right)->thread_index);
}

static size_t thread_index_of(const struct search *search, int64_t thread)
{
    const int64_t *found = bsearch(&thread, search->rank->threads, search->rank->thread_count,
                                   sizeof thread, by_number);
    return found ? (size_t)(found - search->rank->threads) : 0;
}

static void open_region(struct search *search, const struct trace_event *event,
                        struct member opener)
{
    struct arena *arena = &search->teams->arena;
    if (search->open_count == search->region_count)
        ARENA_APPEND(arena, search->regions, search->region_count,
                     (struct open_region){.members = arena_array(arena, search->rank->thread_count,
                                                                 sizeof(struct member))});
    if (arena->out_of_memory || !search->regions)
        return;
    struct open_region *region = &search->regions[search->open_count++];
    *region = (struct open_region){event->site, event->time_ns, region->members, 1,
                                   event->time_ns <= search->doubt_until_ns};
    region->members[0] = opener;
}

/* Nested teams may have one site. A worker's part then usually begins just as its own opener's. */
static void join_region(struct search *search, const struct trace_event *event,
                        struct member worker)
{
    struct open_region *found[2] = {NULL}, *end = search->regions + search->open_count;
    size_t counts[2] = {0};
    for (struct open_region *region = search->regions; region < end; region++)
        if (region->site == event->site) {
            bool is_exact = region->start_ns == event->time_ns;
            found[is_exact] = region;
            counts[is_exact]++;
        }
    bool is_exact = counts[1] > 0;
    if (counts[is_exact] == 1 && found[is_exact]->count < search->rank->thread_count) {
        found[is_exact]->members[found[is_exact]->count++] = worker;
        return;
    }
    for (struct open_region *region = search->regions; region < end; region++)
        region->is_in_doubt |= region->site == event->site;
    if (event->time_ns > search->doubt_until_ns)
        search->doubt_until_ns = event->time_ns;
}

static void keep_team(struct search *search, struct open_region *region)
{
    struct teams *teams = search->teams;
    struct member *members = region->members;
    qsort(members + 1, region->count - 1, sizeof *members, by_thread);
    uint64_t hash = hash_add(0, (uint64_t)search->rank->rank);
    for (size_t index = 0; index < region->count; index++) {
        size_t thread = members[index].thread_index;
        if (index &&
            (thread == members[0].thread_index || thread == members[index - 1].thread_index))
            return;
        hash = hash_add(hash, thread);
    }
    struct team *team = catalogue_item(&teams->distinct, &(struct team){.hash = hash});
    if (team && !team->threads) {
        *team = (struct team){hash, arena_array(&teams->arena, region->count, sizeof(int64_t)),
                              region->count, (uint32_t)teams->distinct.count};
        for (size_t index = 0; team->threads && index < region->count; index++)
            team->threads[index] = search->rank->threads[members[index].thread_index];
    }
    for (size_t index = 0; team && index < region->count; index++)
        teams->threads[members[index].thread_index].numbers[members[index].part] = team->number;
}

static void close_region(struct search *search, const struct trace_event *event)
{
    size_t thread_index = thread_index_of(search, event->thread);
    for (size_t index = search->open_count; index-- > 0;) {
        struct open_region region = search->regions[index];
        if (region.members[0].thread_index != thread_index || region.start_ns != event->start_ns)
            continue;
        if (!region.is_in_doubt)
            keep_team(search, &region);
        search->regions[index] = search->regions[--search->open_count];
        search->regions[search->open_count] = region;
        return;
    }
}

static void take_event(struct search *search, const struct trace_event *event)
{
    if (event->kind == TRACE_GAP) {
        for (size_t index = 0; index < search->open_count; index++)
            search->regions[index].is_in_doubt = true;
        if (event->end_ns > search->doubt_until_ns)
            search->doubt_until_ns = event->end_ns;
    } else if (event->kind == TRACE_LEAVE && event->calls && is_parallel_region(event)) {
        close_region(search, event);
    } else if (event->kind == TRACE_ENTER && is_parallel_region(event)) {
        size_t thread_index = thread_index_of(search, event->thread);
        struct thread_teams *own = &search->teams->threads[thread_index];
        struct member member = {thread_index, own->count};
        ARENA_APPEND(&search->teams->arena, own->numbers, own->count, 0);
        (event->calls ? open_region : join_region)(search, event, member);
    }
}

bool teams_find(struct teams *teams, struct trace *trace, size_t rank_index)
{
    bool has_openmp = false;
    for (size_t index = 0; index < trace->site_count; index++)
        has_openmp |= trace->sites[index].kind == TRACED_OPENMP;
    if (!has_openmp)
        return true;
    struct search search = {teams, &trace->ranks[rank_index], .doubt_until_ns = INT64_MIN};
    teams->distinct = CATALOGUE_OF(struct team, threads, &teams->arena);
    teams->threads = arena_array(&teams->arena, search.rank->thread_count, sizeof *teams->threads);
    if (!teams->threads)
        return trace_fail_for_memory(trace);
    teams->thread_count = search.rank->thread_count;
    struct trace_cursor *cursor = trace_cursor_open(trace, rank_index, TRACE_ALL_THREADS);
    for (struct trace_event event;
         cursor && !teams->arena.out_of_memory && trace_cursor_next(cursor, &event);)
        take_event(&search, &event);
    trace_cursor_close(cursor);
    catalogue_close(&teams->distinct, NULL);
    return teams->arena.out_of_memory ? trace_fail_for_memory(trace) : !trace->problem[0];
}

void teams_release(struct teams *teams)
{
    arena_release(&teams->arena);
    *teams = (struct teams){.thread_count = 0};
}

const struct team *teams_next(struct teams *teams, size_t thread_index,
                              const struct trace_event *enter)
{
    if (thread_index >= teams->thread_count || !is_parallel_region(enter))
        return NULL;
    struct thread_teams *own = &teams->threads[thread_index];
    uint32_t number = own->next < own->count ? own->numbers[own->next++] : 0;
    return number ? teams->distinct.items[number - 1] : NULL;
}
