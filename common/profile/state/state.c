#include "common/profile/state/state.h"

#include "common/profile/region_parts.h"
#include "common/profile/registry.h"
#include "common/profile/state/helper_threads.h"

#include <stdlib.h>
#include <string.h>

/* 0 for a kind that no source has. */
static size_t record_bytes_of(uint32_t kind)
{
    FOR_EACH_SOURCE_ROWS (source)
        for (size_t index = 0; index < COUNT_OF(source->records); index++)
            if (source->records[index].kind == kind)
                return source->records[index].bytes;
    return 0;
}

bool state_block_is_sound(const struct block *block)
{
    return block->record_bytes > 0 && block->record_bytes == record_bytes_of(block->kind) &&
           block->record_count <= sizeof block->records / block->record_bytes;
}

static void read_records(struct state_reader *reader, const struct record_type *type)
{
    for (size_t index = 0; type->read && index < reader->block_count; index++) {
        const struct block *block = reader->blocks[index];
        reader->thread = reader_thread_number(reader, block->thread);
        for (size_t n = 0; block->kind == type->kind && n < block->record_count; n++)
            type->read(reader, block->records + n * block->record_bytes);
    }
}

bool profile_add_state(struct profile *profile, const struct block *const *blocks, size_t count)
{
    if (count == 0 || blocks[0]->kind != RECORD_PROCESS ||
        memcmp(blocks[0]->records, STATE_MAGIC, sizeof STATE_MAGIC) != 0)
        return false;

    struct state_reader reader = {profile, blocks, count,
                                  .process = (const void *)blocks[0]->records};
    table_init(&reader.path_ends);
    table_init(&reader.modules);
    table_init(&reader.threads);
    table_init(&reader.other_threads);
    FOR_EACH_SOURCE_ROWS (source)
        if (source->prepare_reader)
            source->prepare_reader(&reader);
    /* Kind by kind, so that modules are known before the sites that name them. */
    FOR_EACH_SOURCE_ROWS (source) {
        memset(reader.kept, 0, sizeof reader.kept);
        for (size_t index = 0; index < COUNT_OF(source->records); index++)
            read_records(&reader, &source->records[index]);
    }
    helper_threads_set_apart(&reader);
    profile_divide_by_region(profile, ROWS_THREAD_STATES, &reader.region_states,
                             schema_of(ROWS_THREAD_STATES), NULL);
    FOR_EACH_SOURCE_ROWS (source)
        if (source->finish_reader)
            source->finish_reader(&reader);
    free(reader.region_states.rows);
    free(reader.thread_numbers);
    table_release(&reader.path_ends);
    table_release(&reader.modules);
    table_release(&reader.threads);
    table_release(&reader.other_threads);
    return true;
}
