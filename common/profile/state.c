#include "common/profile/state.h"

#include "common/profile/state_reader.h"

#include <stdlib.h>
#include <string.h>

static void (*const readers[RECORD_KIND_COUNT])(struct state_reader *, const void *) = {
    [RECORD_PROCESS] = read_process,
    [RECORD_SOURCE] = read_source,
    [RECORD_MODULE] = read_module,
    [RECORD_THREAD] = read_thread,
    [RECORD_MPI_SITE] = read_mpi_site,
    [RECORD_MPI_PAIR] = read_mpi_pair,
    [RECORD_MPI_COMMUNICATOR] = read_mpi_communicator,
    [RECORD_MPI_FILE] = read_mpi_file,
    [RECORD_CONSTRUCT] = read_construct,
    [RECORD_OPENMP_HOLDER] = read_holder,
    [RECORD_OPENMP_THREAD] = read_openmp_thread,
};

bool profile_add_state(struct profile *profile, const struct block *const *blocks, size_t count)
{
    if (count == 0 || blocks[0]->kind != RECORD_PROCESS ||
        memcmp(blocks[0]->records, STATE_MAGIC, sizeof STATE_MAGIC) != 0)
        return false;

    struct state_reader reader = {.profile = profile, .process = (const void *)blocks[0]->records};
    table_init(&reader.modules);
    reader.numbers = thread_numbers_read(blocks, count);
    /* Kind by kind, so that modules are known before the sites that name them. */
    for (uint32_t kind = RECORD_PROCESS; kind < RECORD_KIND_COUNT; kind++) {
        for (size_t index = 0; index < count; index++) {
            const struct block *block = blocks[index];
            reader.thread = thread_number_shown(&reader.numbers, block->thread);
            for (size_t n = 0; block->kind == kind && n < block->record_count; n++)
                readers[kind](&reader, block->records + n * block->record_bytes);
        }
    }
    free(reader.numbers.shown);
    table_release(&reader.modules);
    return true;
}
