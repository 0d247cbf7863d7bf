/* A hot call mostly repeats an earlier one: the same site, communicator, type and peer. Each thread
 * remembers what the rule made of a few such calls, and which counters it added to, so that a
 * repeat needs one look-up in place of six. Only for rules whose bytes follow the count. */
#ifndef MPIPROF_BACKEND_REPLAY_H
#define MPIPROF_BACKEND_REPLAY_H

#include "libmpiprof/backend/partners.h"
#include "libmpiprof/backend/quick_call.h"

enum { REPLAY_SLOT_BITS = 7 };

enum replay_kind { REPLAY_SEND, REPLAY_RECEIVE, REPLAY_COLLECTIVE };

/* Those that a rule reads; the others are 0. */
struct replay_arguments {
    MPI_Comm comm;
    MPI_Datatype type;
    int peer;
    int count;
};

struct replay {
    alignas(CACHE_LINE_BYTES) uint64_t site_key; /* 0 until it is complete */
    struct replay_arguments arguments;
    uint64_t named_region;
    uint64_t epoch;
    struct mpi_site_record *site;
    uint64_t partner;

    struct transfer transfer; /* for that count, as is size_bar */
    struct traffic *traffic;
    union {
        struct mpi_pair_record *pair;
        uint64_t *collectives; /* begun on its communicator */
    };
    uint64_t uncounted_collectives; /* stands in where there is no such count */
    uint16_t element_bytes[DIRECTION_COUNT];
    uint8_t size_bar;
    uint8_t kind;
};

/* Only the replays of this epoch hold. */
extern _Atomic uint64_t replays_epoch __attribute__((visibility("hidden")));

/* Call once a communicator has changed, or calls may no longer be quick. */
static inline void replays_forget(void)
{
    replays_epoch++;
}

ALWAYS_INLINE struct replay *replay_slot(const struct thread *thread, uint64_t site_key,
                                         struct replay_arguments arguments)
{
    uint64_t sum = site_key + HANDLE_KEY(arguments.comm) + ((uint64_t)arguments.peer << 32);
    return thread->mpi_replays + (sum * GOLDEN_MULTIPLIER >> (64 - REPLAY_SLOT_BITS));
}

ALWAYS_INLINE bool replay_matches(const struct replay *replay, const struct call *call,
                                  struct replay_arguments arguments)
{
    const struct replay_arguments *had = &replay->arguments;
    return LIKELY(replay->site_key == call->site_key) && LIKELY(had->comm == arguments.comm) &&
           LIKELY(had->type == arguments.type) && LIKELY(had->peer == arguments.peer) &&
           LIKELY(replay->named_region == call->thread->named_region) &&
           LIKELY(replay->epoch == atomic_load_explicit(&replays_epoch, memory_order_relaxed));
}

ALWAYS_INLINE void replay_set_count(struct replay *replay, int count)
{
    uint64_t *bytes = replay->transfer.bytes;
    replay->arguments.count = count;
    bytes[SENT] = replay->element_bytes[SENT] * (uint64_t)(count > 0 ? count : 0);
    bytes[RECEIVED] = replay->element_bytes[RECEIVED] * (uint64_t)(count > 0 ? count : 0);
    replay->size_bar = (uint8_t)size_bar(max_u64(bytes[SENT], bytes[RECEIVED]));
}

/* As quick_call_enter(), for a repeat. Only a call outside all others changes a thread's replays,
 * so the result lasts for the call. */
ALWAYS_INLINE const struct replay *replay_enter(struct call *call, struct call_frame *frame,
                                                enum mpi_function function,
                                                enum call_class call_class, enum replay_kind kind,
                                                struct replay_arguments arguments, bool is_inside,
                                                const void *return_address, uint64_t counter)
{
    if (UNLIKELY(!quick_call_identify(call, function, is_inside, return_address) ||
                 !call->thread->mpi_replays))
        return NULL;
    struct replay *replay = replay_slot(call->thread, call->site_key, arguments);
    if (UNLIKELY(!replay_matches(replay, call, arguments)))
        return NULL;
    call->site = replay->site;
    if (UNLIKELY(!quick_call_begin(call, frame, call_class, counter)))
        return NULL;
    if (UNLIKELY(arguments.count != replay->arguments.count))
        replay_set_count(replay, arguments.count);
    if (kind == REPLAY_COLLECTIVE)
        ++*replay->collectives;
    if (replay->partner == PARTNER_NONE)
        __builtin_unreachable();
    if (call_class == CLASS_BLOCKING)
        await_partner(call, replay->partner);
    return replay;
}

/* `status` is a blocking receive's, or NULL. */
void replay_note_wait(const struct replay *replay, uint64_t ticks, const MPI_Status *status);

/* These two stand for the rule of a call that has succeeded. */
ALWAYS_INLINE void replay_rule(struct call *call, const struct replay *replay,
                               enum replay_kind kind)
{
    const struct transfer *transfer = &replay->transfer;
    traffic_count_call(replay->traffic, call->ticks);
    if (kind == REPLAY_SEND)
        pair_count_message(replay->pair, transfer->bytes[SENT]);
    if (kind == REPLAY_COLLECTIVE)
        count_bytes(call->site, replay->traffic, RECEIVED, transfer->bytes[RECEIVED], false);
    if (kind != REPLAY_RECEIVE) {
        count_bytes(call->site, replay->traffic, SENT, transfer->bytes[SENT], false);
        call->site->messages[replay->size_bar] += transfer->sized != 0;
    }
    call->site_key = replay->site_key;
    call->partner = replay->partner;
    if (!call->timed)
        transfer_follow(call, transfer);
    else if (call_may_have_waited(call))
        replay_note_wait(replay, call->ticks, NULL);
}

ALWAYS_INLINE void replay_receive(const struct call *call, const struct replay *replay,
                                  const MPI_Status *status)
{
    traffic_count_call(replay->traffic, call->ticks);
    count_bytes(call->site, replay->traffic, RECEIVED, abi_status_bytes(status), true);
    if (call_may_have_waited(call))
        replay_note_wait(replay, call->ticks, status);
}

/* NULL for a call that a replay cannot stand for. */
COLD struct replay *replay_begin(struct thread *thread, uint64_t site_key, enum replay_kind kind,
                                 struct replay_arguments arguments);

/* Before a quick call that is no repeat. The rule of one in 64 leaves a replay, at intervals that
 * follow no loop's. */
ALWAYS_INLINE void replay_consider(struct call *call, enum replay_kind kind,
                                   struct replay_arguments arguments)
{
    if (UNLIKELY(call->site->timing.calls * GOLDEN_MULTIPLIER >> 58 == 0))
        call->replay = replay_begin(call->thread, call->site_key, kind, arguments);
}

#endif
