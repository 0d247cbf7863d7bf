#include "common/profile/state/state.h"

#include "common/profile/region_parts.h"
#include "common/profile/registry.h"
#include "common/profile/rows/job_rows.h"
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

/* Time off the CPU may be found only after its region has ended, so a region can claim more of one
 * of these states than its thread has. It then gets that time in the others, and keeps its length.
 */
static void divide_states_by_region(struct state_reader *reader)
{
    static const enum thread_state alike[] = {THREAD_USEFUL, THREAD_CPU_WAIT, THREAD_BLOCKED,
                                              THREAD_UNKNOWN};
    struct row_set *parts = &reader->region_states;
    const struct schema *schema = schema_of(ROWS_THREAD_STATES);
    profile_divide_by_region(reader->profile, ROWS_THREAD_STATES, parts, schema, NULL);
    for (size_t other = 0; other < COUNT_OF(alike); other++) {
        struct thread_state_row *rows = parts->rows;
        size_t left = 0;
        for (size_t index = 0; index < parts->count; index++) {
            int state = state_named(rows[index].state);
            if (rows[index].time_ns <= 0 || (state != THREAD_USEFUL && !state_is_off_cpu(state)))
                continue;
            rows[left] = rows[index];
            rows[left++].state = state_names[alike[other]].name;
        }
        parts->count = left;
        profile_divide_by_region(reader->profile, ROWS_THREAD_STATES, parts, schema, NULL);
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
    divide_states_by_region(&reader);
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
