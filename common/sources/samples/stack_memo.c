#include "common/sources/samples/stack_memo.h"

/* They bound the cost of a search. */
enum { MOST_SLOTS = 96, MOST_IN_BUCKET = 32 };

static size_t bucket_of(struct memo_key key)
{
    return table_hash((uintptr_t)key.subject + key.bottom + key.script) % MEMO_BUCKETS;
}

/* From the innermost, since each return address proves that the next frame is there. Out of the
 * sanitizers' sight: these words belong to other functions. */
__attribute__((no_sanitize("address", "thread"))) static bool
is_on_stack(const struct stack_memo *memo)
{
    for (const struct return_slot *slot = memo->slots; slot < memo->slots + memo->count; slot++)
        if (*slot->at != slot->value)
            return false;
    return true;
}

const struct stack_memo *stack_memos_find(const struct stack_memos *memos,
                                          const struct memo_key *key)
{
    const struct stack_memo *memo = memos->buckets[bucket_of(*key)];
    while (memo &&
           !(memo->key.subject == key->subject && memo->key.bottom == key->bottom &&
             memo->key.root == key->root && memo->key.script == key->script && is_on_stack(memo)))
        memo = memo->next;
    return memo;
}

static size_t memo_bytes(size_t slots)
{
    return sizeof(struct stack_memo) + slots * sizeof(struct return_slot);
}

static bool has_room(const struct stack_memos *memos, struct memo_key key)
{
    size_t in_bucket = 0;
    for (const struct stack_memo *memo = memos->buckets[bucket_of(key)]; memo; memo = memo->next)
        in_bucket++;
    return in_bucket < MOST_IN_BUCKET &&
           memos->used_bytes + memo_bytes(MOST_SLOTS) <= sizeof memos->pool;
}

static bool has_frame(const struct call_stack *stack, size_t index, struct walk_frame frame)
{
    return index < stack->outer && stack->frames[index].address == frame.address &&
           stack->frames[index].code == frame.code;
}

__attribute__((no_sanitize("address", "thread"))) struct stack_memo *
stack_memos_draft(struct stack_memos *memos, struct memo_key key, const struct call_stack *stack,
                  struct walk *walk)
{
    if (stack->outer > MOST_SLOTS || !has_room(memos, key))
        return NULL;
    struct stack_memo *memo = (void *)(memos->pool + memos->used_bytes);
    *memo = (struct stack_memo){.key = key};
    size_t index = 1;
    for (; walk_next(walk); index++) {
        if (index == MOST_SLOTS || !walk->return_slot ||
            !(key.script || has_frame(stack, index, walk->frame)))
            return NULL;
        /* The frames under the function that asks are gone when it next does. */
        if (walk->return_slot >= key.bottom) {
            const uint64_t *at = (const uint64_t *)walk->return_slot;
            memo->slots[memo->count++] = (struct return_slot){at, *at};
        } else if (memo->count) {
            return NULL;
        }
    }
    return memo->count && (key.script || index == stack->outer) ? memo : NULL;
}

void stack_memos_add(struct stack_memos *memos, struct stack_memo *memo)
{
    const struct stack_memo **bucket = &memos->buckets[bucket_of(memo->key)];
    memos->used_bytes += memo_bytes(memo->count);
    memo->next = *bucket;
    *bucket = memo;
}
