#include "report/trace/reader_index.h"

#include "common/profile/rows/job_rows.h"
#include "common/sources/timeline/rows.h"
#include "common/sources/trace/decode.h"

#include <stdlib.h>
#include <string.h>

/* A communicator may also hold processes of other jobs. */
enum { MOST_STRANGERS = 1 << 16 };

struct indexing {
    struct trace *trace;
    struct trace_rank *rank;
    struct rank_file *file;
    size_t capacity;
};

static struct trace_communicator *
add_communicator(struct trace *trace, const struct trace_group *group, const int32_t sizes[2])
{
    struct arena *arena = &trace->files->arena;
    char name[sizeof group->name + 1] = "";
    memcpy(name, group->name, sizeof group->name);
    struct trace_communicator communicator = {group->communicator, trace->communicator_count,
                                              arena_copy_text(arena, name),
                                              .sizes = {sizes[0], sizes[1]}};
    for (int side = 0; side < 2; side++) {
        communicator.members[side] = arena_array(arena, (size_t)sizes[side], sizeof(int32_t));
        for (int32_t rank = 0; communicator.members[side] && rank < sizes[side]; rank++)
            communicator.members[side][rank] = TRACE_UNKNOWN_PEER;
    }
    ARENA_APPEND(arena, trace->communicators, trace->communicator_count, communicator);
    struct table_entry *entry = table_claim(&trace->files->communicators, group->communicator);
    if (!entry || arena->out_of_memory)
        return NULL;
    entry->value = (void *)(uintptr_t)trace->communicator_count;
    return &trace->communicators[communicator.index];
}

/* A record that makes no sense was half written when its process died. */
static bool take_group(struct indexing *indexing, const struct trace_block *block)
{
    struct trace *trace = indexing->trace;
    const struct job_row *job = trace->files->profile->sets[ROWS_JOB].rows;
    struct trace_group group = {0};
    memcpy(&group, block->words, min_u64(sizeof group, block->word_count * sizeof *block->words));
    int side = group.is_second != 0;
    int32_t sizes[2];
    sizes[side] = group.size;
    sizes[!side] = group.remote_size;
    if (!group.communicator || group.rank < 0 || group.rank >= group.size ||
        group.remote_size < 0 ||
        (int64_t)group.size + group.remote_size > 2 * job->ranks + MOST_STRANGERS)
        return true;
    uintptr_t known = (uintptr_t)table_find(&trace->files->communicators, group.communicator);
    struct trace_communicator *communicator =
        known ? &trace->communicators[known - 1] : add_communicator(trace, &group, sizes);
    if (!communicator)
        return trace_fail_for_memory(trace);
    if (group.rank < communicator->sizes[side])
        communicator->members[side][group.rank] = (int32_t)indexing->rank->rank;
    return true;
}

static bool take_path(struct indexing *indexing, const struct trace_block *block)
{
    if (!block->sequence)
        return true;
    size_t bytes = block->word_count * sizeof *block->words;
    char *path = arena_array(&indexing->trace->files->arena, bytes + 1, 1);
    struct table_entry *entry = path ? table_claim(&indexing->file->paths, block->sequence) : NULL;
    if (!entry)
        return trace_fail_for_memory(indexing->trace);
    entry->value = memcpy(path, block->words, bytes);
    return true;
}

static void widen_span(struct indexing *indexing, uint64_t ticks)
{
    struct trace_rank *rank = indexing->rank;
    int64_t ns = trace_clock_ns(&indexing->file->clock, ticks);
    rank->start_ns = ns < rank->start_ns ? ns : rank->start_ns;
    rank->end_ns = ns > rank->end_ns ? ns : rank->end_ns;
}

static uint32_t thread_in_profile(const struct indexing *indexing, uint32_t recorded)
{
    const struct trace_thread_row *row = profile_find(
        indexing->trace->files->profile, ROWS_TRACE_THREADS,
        &(struct trace_thread_row){.rank = indexing->rank->rank, .recorded = recorded});
    return row ? (uint32_t)row->reported : recorded;
}

static bool take_records(struct indexing *indexing, const struct trace_block *block,
                         uint64_t offset)
{
    struct trace_item item;
    size_t position = 0;
    uint64_t last_ticks = 0;
    while (trace_decode(block, &position, &item))
        last_ticks = item.type == TYPE_OPERATION ? last_ticks : max_u64(last_ticks, item.ticks);
    if (position != block->word_count)
        return trace_fail_for_damage(indexing->trace, indexing->rank->rank);
    if (last_ticks)
        widen_span(indexing, last_ticks);

    struct rank_file *file = indexing->file;
    if (file->block_count == indexing->capacity) {
        indexing->capacity = 2 * indexing->capacity + 4;
        void *blocks = reallocarray(file->blocks, indexing->capacity, sizeof *file->blocks);
        if (!blocks)
            return trace_fail_for_memory(indexing->trace);
        file->blocks = blocks;
    }
    file->blocks[file->block_count++] =
        (struct block_place){thread_in_profile(indexing, block->thread), block->content,
                             block->word_count, block->sequence, offset};
    return true;
}

/* Returns the block's size, or 0 on a failure. */
static size_t take_block(struct indexing *indexing, uint64_t offset, uint64_t end_offset)
{
    struct trace_block block;
    size_t size = min_u64(sizeof block, end_offset - offset);
    if (!trace_read_bytes(indexing->trace, indexing->rank->rank, offset, &block, size))
        return 0;
    if (size < TRACE_BLOCK_HEAD_BYTES || trace_block_bytes(&block) > size ||
        block.content > CONTENT_PATH || block.checksum != trace_block_checksum(&block))
        return trace_fail_for_damage(indexing->trace, indexing->rank->rank);
    bool is_taken = block.content == CONTENT_GROUP  ? take_group(indexing, &block)
                    : block.content == CONTENT_PATH ? take_path(indexing, &block)
                                                    : take_records(indexing, &block, offset);
    return is_taken ? trace_block_bytes(&block) : 0;
}

static int place_order(const void *left, const void *right)
{
    const struct block_place *a = left, *b = right;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    if (a->content != b->content)
        return a->content < b->content ? -1 : 1;
    return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

/* A process that died just after a write has those blocks in its tail too. */
static void order_blocks(struct indexing *indexing)
{
    struct rank_file *file = indexing->file;
    struct trace_rank *rank = indexing->rank;
    if (file->block_count)
        qsort(file->blocks, file->block_count, sizeof *file->blocks, place_order);
    size_t kept = 0;
    for (size_t index = 0; index < file->block_count; index++) {
        struct block_place place = file->blocks[index];
        const struct block_place *before = kept ? &file->blocks[kept - 1] : NULL;
        if (before && place_order(before, &place) == 0)
            continue;
        bool is_new_thread = !before || before->thread != place.thread;
        if (is_new_thread)
            ARENA_APPEND(&indexing->trace->files->arena, rank->threads, rank->thread_count,
                         place.thread);
        if (place.content == CONTENT_EVENTS)
            rank->has_gaps |= place.sequence != (is_new_thread ? 0 : before->sequence + 1);
        file->blocks[kept++] = place;
    }
    file->block_count = kept;
}

/* The profile's mapping has the last word, but a folded rank has none there. */
static struct trace_clock clock_of(const struct profile *profile, const struct trace_header *header)
{
    const struct timeline_clock_row *row = profile_find(
        profile, ROWS_TIMELINE_CLOCKS, &(struct timeline_clock_row){.rank = header->rank});
    if (!row || row->zero_ticks == UNKNOWN || row->span_ticks <= 0 || row->span_ns <= 0)
        return header->clock;
    return (struct trace_clock){(uint64_t)row->zero_ticks, (uint64_t)row->span_ticks,
                                (uint64_t)row->span_ns};
}

bool trace_index_rank(struct trace *trace, size_t rank_index, const struct trace_header *header)
{
    struct indexing indexing = {trace, &trace->ranks[rank_index], &trace->files->ranks[rank_index],
                                0};
    indexing.file->clock = clock_of(trace->files->profile, header);
    indexing.rank->start_ns = indexing.rank->end_ns =
        trace_clock_ns(&indexing.file->clock, header->start_ticks);
    widen_span(&indexing, header->end_ticks);
    for (uint64_t slot = 0; slot < header->slot_count; slot++)
        if (slot - header->torn_slot >= header->torn_count &&
            !take_block(&indexing, trace_slot_offset(slot), header->file_bytes))
            return false;
    uint64_t offset = trace_slot_offset(header->slot_count);
    for (size_t size = 1; size && offset < header->file_bytes; offset += size)
        size = take_block(&indexing, offset, header->file_bytes);
    order_blocks(&indexing);
    return trace->files->arena.out_of_memory ? trace_fail_for_memory(trace) : !trace->problem[0];
}
