#include "common/profile/state/state.h"

#include "common/profile/call_records.h"
#include "common/profile/counter_records.h"
#include "common/profile/heap_records.h"
#include "common/profile/mpi_records.h"
#include "common/profile/named_region_records.h"
#include "common/profile/openmp_records.h"
#include "common/profile/path_records.h"
#include "common/profile/sample_records.h"
#include "common/profile/state/state_reader.h"

#include <stdlib.h>
#include <string.h>

/* A reader may rely on a whole, aligned record whose texts end, but on none of its values. */
static const struct {
    void (*read)(struct state_reader *, const void *);
    size_t record_bytes;
} kinds[RECORD_KIND_COUNT] = {
    [RECORD_PROCESS] = {read_process, sizeof(struct process_record)},
    [RECORD_LAUNCH] = {NULL, sizeof(struct launch_record)},
    [RECORD_SOURCE] = {read_source, sizeof(struct source_record)},
    [RECORD_PATH_END] = {read_path_end, sizeof(struct path_end_record)},
    [RECORD_MODULE] = {read_module, sizeof(struct module_record)},
    [RECORD_THREAD] = {read_thread, sizeof(struct thread_record)},
    [RECORD_MPI_SITE] = {read_mpi_site, sizeof(struct mpi_site_record)},
    [RECORD_MPI_WAIT] = {read_mpi_wait, sizeof(struct mpi_wait_record)},
    [RECORD_MPI_PAIR] = {read_mpi_pair, sizeof(struct mpi_pair_record)},
    [RECORD_MPI_COMMUNICATOR] = {read_mpi_communicator, sizeof(struct mpi_communicator_record)},
    [RECORD_MPI_FILE] = {read_mpi_file, sizeof(struct mpi_file_record)},
    [RECORD_MEMBERSHIP] = {read_membership, sizeof(struct membership_record)},
    [RECORD_CONSTRUCT] = {read_construct, sizeof(struct construct_record)},
    [RECORD_OPENMP_HOLDER] = {read_holder, sizeof(struct holder_record)},
    [RECORD_OPENMP_THREAD] = {read_openmp_thread, sizeof(struct openmp_thread_record)},
    [RECORD_CALL_ARC] = {read_call_arc, sizeof(struct call_arc_record)},
    [RECORD_HEAP] = {read_heap, sizeof(struct heap_record)},
    [RECORD_HEAP_SITE] = {read_heap_site, sizeof(struct heap_site_record)},
    [RECORD_STATIC_DATA] = {read_static_data, sizeof(struct static_data_record)},
    [RECORD_COUNTER] = {read_counter, sizeof(struct counter_record)},
    [RECORD_SAMPLING] = {read_sampling, sizeof(struct sampling_record)},
    [RECORD_OTHER_THREAD] = {read_other_thread, sizeof(struct other_thread_record)},
    [RECORD_COUNT] = {read_count, sizeof(struct count_record)},
    [RECORD_FRAME] = {read_frame, sizeof(struct frame_record)},
    [RECORD_SAMPLE] = {read_sample, sizeof(struct sample_record)},
    [RECORD_MPI_CALLER] = {read_mpi_caller, sizeof(struct mpi_caller_record)},
    [RECORD_NAMED_PATH] = {read_named_path, sizeof(struct named_path_record)},
    [RECORD_NAMED_REGION] = {read_named_region, sizeof(struct named_region_record)},
};

bool state_block_is_sound(const struct block *block)
{
    return block->kind < RECORD_KIND_COUNT && block->record_bytes > 0 &&
           block->record_bytes == kinds[block->kind].record_bytes &&
           block->record_count <= sizeof block->records / block->record_bytes;
}

bool profile_add_state(struct profile *profile, const struct block *const *blocks, size_t count)
{
    if (count == 0 || blocks[0]->kind != RECORD_PROCESS ||
        memcmp(blocks[0]->records, STATE_MAGIC, sizeof STATE_MAGIC) != 0)
        return false;

    struct state_reader reader = {.profile = profile, .process = (const void *)blocks[0]->records};
    table_init(&reader.path_ends);
    table_init(&reader.modules);
    table_init(&reader.threads);
    table_init(&reader.other_threads);
    reader.numbers = thread_numbers_read(blocks, count);
    /* Kind by kind, so that modules are known before the sites that name them. */
    for (uint32_t kind = RECORD_PROCESS; kind < RECORD_KIND_COUNT; kind++) {
        for (size_t index = 0; kinds[kind].read && index < count; index++) {
            const struct block *block = blocks[index];
            reader.thread = thread_number_shown(&reader.numbers, block->thread);
            for (size_t n = 0; block->kind == kind && n < block->record_count; n++)
                kinds[kind].read(&reader, block->records + n * block->record_bytes);
        }
    }
    free(reader.numbers.shown);
    table_release(&reader.path_ends);
    table_release(&reader.modules);
    table_release(&reader.threads);
    table_release(&reader.other_threads);
    return true;
}
