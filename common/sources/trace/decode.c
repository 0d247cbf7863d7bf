#include "common/sources/trace/decode.h"

/* 0 for a word that begins no record. */
static size_t length_of(uint64_t first)
{
    size_t fields = first >> OPERATION_LENGTH_SHIFT & OPERATION_LENGTH_MASK;
    switch (first & TYPE_MASK) {
    case TYPE_LEAVE:
        return 1;
    case TYPE_ENTER:
    case TYPE_CONTEXT:
    case TYPE_POLLS:
        return 2;
    case TYPE_SAMPLE:
        return 3;
    case TYPE_OPERATION:
        return fields <= FIELD_COUNT ? 1 + fields : 0;
    case TYPE_SHORT_OPERATION:
        return fields <= FIELD_COUNT ? 2 + fields / 2 : 0;
    default:
        return 0;
    }
}

static void decode_operation(const uint64_t *words, struct trace_item *item)
{
    size_t count = words[0] >> OPERATION_LENGTH_SHIFT & OPERATION_LENGTH_MASK;
    for (size_t field = 0; field < count; field++)
        item->fields[field] = item->type == TYPE_SHORT_OPERATION && field > 0
                                  ? (uint32_t)(words[2 + (field - 1) / 2] >> (field - 1) % 2 * 32)
                                  : words[1 + field];
    item->type = TYPE_OPERATION;
    item->number = words[0] >> NUMBER_SHIFT;
    item->operation = words[0] >> TYPE_BITS & OPERATION_KIND_MASK;
    item->peer = (int32_t)(uint32_t)item->fields[FIELD_PEER_AND_TAG];
    item->tag = (int32_t)(uint32_t)(item->fields[FIELD_PEER_AND_TAG] >> 32);
}

bool trace_decode(const struct trace_block *block, size_t *position, struct trace_item *item)
{
    size_t end = min_u64(block->word_count, TRACE_BLOCK_WORDS);
    size_t length = *position < end ? length_of(block->words[*position]) : 0;
    if (!length || *position + length > end)
        return false;
    const uint64_t *words = block->words + *position;
    *item = (struct trace_item){.type = words[0] & TYPE_MASK, .ticks = words[0] >> TYPE_BITS};
    if (item->type == TYPE_ENTER || item->type == TYPE_CONTEXT) {
        item->number = words[1] >> NUMBER_SHIFT;
        item->count = (words[1] & SITE_COUNTS) != 0;
        item->state = words[1] & SITE_STATE_MASK;
    } else if (item->type == TYPE_POLLS) {
        item->count = words[1];
    } else if (item->type == TYPE_SAMPLE) {
        item->number = words[1];
        item->count = words[2];
    } else if (item->type == TYPE_OPERATION || item->type == TYPE_SHORT_OPERATION) {
        decode_operation(words, item);
    }
    if (item->operation >= OPERATION_COUNT || (int)item->state >= TIME_STATE_COUNT)
        return false;
    *position += length;
    return true;
}

uint64_t trace_block_first_ticks(const struct trace_block *block)
{
    struct trace_item item;
    for (size_t position = 0; trace_decode(block, &position, &item);)
        if (item.type != TYPE_CONTEXT && item.type != TYPE_OPERATION)
            return item.ticks;
    return block->full_ticks & TRACE_TICKS_MASK;
}
