/* A thread takes its teams from batches, and looks for those that are free again only when it has
 * none left. That spares the workers from handing a team back, which would be a shared write. */
#include "libompprof/model/team.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(struct team) == CACHE_LINE_BYTES, "a team must fit in a cache line");

enum { BATCH_ALIGNMENT = BATCH_TEAMS * sizeof(struct team) };

/* Aligned so that a team's address gives its batch's. */
struct team_batch {
    alignas(BATCH_ALIGNMENT) struct team teams[BATCH_TEAMS];
    struct team_end ends[BATCH_TEAMS];
    struct frame_record opened_by[BATCH_TEAMS];
    const struct named_path *named_paths[BATCH_TEAMS];
    uint64_t free; /* a bit for each team */
    struct team_batch *next;
};

static void find_free_teams(struct team_batch *batch)
{
    for (int index = 0; index < BATCH_TEAMS; index++)
        if (!team_is_running(&batch->teams[index]))
            batch->free |= UINT64_C(1) << index;
    for (const struct recorder *other = recorders_first(); other; other = other->next) {
        uintptr_t index =
            ((uintptr_t)other->worker_of - (uintptr_t)batch->teams) / sizeof(struct team);
        if (index < BATCH_TEAMS)
            batch->free &= ~(UINT64_C(1) << index);
    }
}

static struct team_batch *add_batch(struct recorder *self)
{
    int program_errno = errno;
    struct team_batch *batch = aligned_alloc(BATCH_ALIGNMENT, sizeof *batch);
    errno = program_errno;
    if (!batch) {
        recorder_run_out_of_memory(self);
        return NULL;
    }
    memset(batch, 0, sizeof *batch);
    batch->free = UINT64_MAX;
    batch->next = self->team_batches;
    self->team_batches = batch;
    return batch;
}

static struct team_batch *batch_with_room(const struct recorder *self)
{
    struct team_batch *batch = self->team_batches;
    while (batch && !batch->free)
        batch = batch->next;
    return batch;
}

COLD static struct team_batch *make_room(struct recorder *self)
{
    for (struct team_batch *batch = self->team_batches; batch; batch = batch->next)
        find_free_teams(batch);
    struct team_batch *batch = batch_with_room(self);
    return batch ? batch : add_batch(self);
}

/* In no regular order, or a worker's processor would fetch ahead the lines that the opener is about
 * to write. Any team will do for a batch that has none free. */
static unsigned choose_team(uint64_t free)
{
    unsigned first = table_hash(free) % BATCH_TEAMS;
    uint64_t later = free >> first << first;
    return free ? (unsigned)__builtin_ctzll(later ? later : free) : 0;
}

struct team *team_take(struct recorder *self)
{
    struct team_batch *batch = batch_with_room(self);
    if (UNLIKELY(!batch))
        batch = make_room(self);
    if (!batch)
        return NULL;
    unsigned index = choose_team(batch->free);
    batch->free &= ~(UINT64_C(1) << index);
    struct team *team = &batch->teams[index];
    *team = (struct team){.following = &batch->teams[choose_team(batch->free)]};
    atomic_store_explicit(&team_end_of(team)->ticks, TEAM_RUNNING, memory_order_relaxed);
    team_note_work(team, 0);
    return team;
}

static void prefetch_for_writing(const void *line)
{
#if defined(__x86_64__)
    /* The builtin gives this only for -mprfchw. Processors that lack it ignore it. */
    __asm__("prefetchw (%0)" : : "r"(line));
#else
    __builtin_prefetch(line, 1);
#endif
}

void team_prepare_following(const struct team *team)
{
    prefetch_for_writing(team->following);
    prefetch_for_writing(team_end_of(team->following));
}

static struct team_batch *batch_of(struct team *team)
{
    return (struct team_batch *)(team - (uintptr_t)team % BATCH_ALIGNMENT / sizeof *team);
}

struct frame_record *team_opened_by(struct team *team)
{
    struct team_batch *batch = batch_of(team);
    return &batch->opened_by[team - batch->teams];
}

const struct named_path **team_named_path(struct team *team)
{
    struct team_batch *batch = batch_of(team);
    return &batch->named_paths[team - batch->teams];
}
