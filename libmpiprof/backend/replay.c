#include "libmpiprof/backend/replay.h"

#include "common/core/alternate_stack.h"
#include "libmpiprof/backend/rules/point_to_point.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(TYPE_SIZE_BITS <= 16, "a cached size must fit in element_bytes");

_Atomic uint64_t replays_epoch;

static void add_slots(void *argument)
{
    const size_t bytes = sizeof(struct replay) << REPLAY_SLOT_BITS;
    struct thread *thread = argument;
    struct replay *slots = aligned_alloc(CACHE_LINE_BYTES, bytes);
    thread->mpi_replays = slots ? memset(slots, 0, bytes) : NULL;
}

static bool has_slots(struct thread *thread)
{
    if (!thread->mpi_replays)
        alternate_stack_run(add_slots, thread);
    return thread->mpi_replays != NULL;
}

struct replay *replay_begin(struct thread *thread, uint64_t site_key, enum replay_kind kind,
                            struct replay_arguments arguments)
{
    /* First, so that any change from here on voids the replay. */
    uint64_t epoch = replays_epoch;
    /* A derived type's handle may come back with another size. */
    bool knows_element = arguments.count > 0 && datatype_size_is_cached(arguments.type);
    if (!calls_may_be_quick || (arguments.type && !knows_element))
        return NULL;
    struct communicator *communicator = communicator_if_known(arguments.comm);
    if (!communicator || arguments.peer == MPI_PROC_NULL || !has_slots(thread))
        return NULL;
    struct replay *replay = replay_slot(thread, site_key, arguments);
    *replay = (struct replay){.arguments = arguments,
                              .named_region = thread->named_region,
                              .epoch = epoch,
                              .partner = PARTNER_UNKNOWN,
                              .collectives = &replay->uncounted_collectives,
                              .kind = kind};
    struct membership_record *membership = communicator->membership;
    if (kind != REPLAY_COLLECTIVE) {
        replay->partner = partner_of_peer(arguments.comm, arguments.peer);
    } else if (membership && membership->communicator) {
        replay->partner = membership->communicator;
        replay->collectives = &membership->collectives;
    }
    return replay;
}

void replay_complete(struct replay *replay, const struct call *call, struct transfer transfer)
{
    replay->site = call->site;
    replay->transfer = transfer;
    int count = replay->arguments.count;
    for (int direction = 0; count && direction < DIRECTION_COUNT; direction++)
        replay->element_bytes[direction] = (uint16_t)(transfer.bytes[direction] / (uint64_t)count);
    replay_set_count(replay, count);
    replay->traffic = channel_traffic(call->thread, transfer.channel);
    bool has_pair = transfer.world_peer != NO_WORLD_RANK;
    if (replay->kind == REPLAY_SEND)
        replay->pair = has_pair ? pair_of(call->thread, transfer.world_peer) : NULL;
    if (replay->traffic && (replay->kind != REPLAY_SEND || replay->pair))
        replay->site_key = call->site_key;
}

void replay_note_wait(const struct replay *replay, uint64_t ticks, const MPI_Status *status)
{
    struct call call = {.thread = this_thread, .site = replay->site, .ticks = ticks, .timed = true};
    if (status)
        note_receive(&call, abi_status_bytes(status), status->MPI_SOURCE, replay->arguments.comm);
    else
        transfer_follow(&call, &replay->transfer);
}
