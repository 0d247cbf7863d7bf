/* A thread's earlier stacks, each of which can be told again without a walk. Memos never change or
 * go, so a signal handler may add one while they are being searched. */
#ifndef MPIPROF_SOURCES_SAMPLES_STACK_MEMO_H
#define MPIPROF_SOURCES_SAMPLES_STACK_MEMO_H

#include "common/sources/samples/call_stack.h"

enum { MEMO_BUCKETS = 256, MEMO_POOL_BYTES = 96 * 1024 };

struct memo_key {
    const void *subject; /* a site or a region; NULL for a sleep */
    uintptr_t bottom;    /* the frame address of the function that asks */
    uint64_t root;       /* the stack that this one hangs under */
    uint64_t script; /* a hash of the Python frames, which return addresses do not decide; or 0 */
};

struct stack_memo {
    const struct stack_memo *next;
    struct memo_key key;
    union {
        struct frame_record frame;
        struct caller_record *record;
        struct sleep_record *sleep;
    };
    size_t count;
    struct return_slot {
        const uint64_t *at;
        uint64_t value;
    } slots[];
};

/* Zeroed, it is empty. */
struct stack_memos {
    const struct stack_memo *buckets[MEMO_BUCKETS];
    size_t used_bytes;
    alignas(struct stack_memo) char pool[MEMO_POOL_BYTES];
};

/* NULL if the thread's stack is none of them. */
const struct stack_memo *stack_memos_find(const struct stack_memos *memos,
                                          const struct memo_key *key);

/* Makes a memo of the frames by a second walk, which has begun where theirs did. NULL if there is
 * no room, or if they have a script's and the key has no hash. The caller gives it its value and
 * then adds it, with signals blocked throughout. */
struct stack_memo *stack_memos_draft(struct stack_memos *memos, struct memo_key key,
                                     const struct call_stack *stack, struct walk *walk);
void stack_memos_add(struct stack_memos *memos, struct stack_memo *memo);

#endif
