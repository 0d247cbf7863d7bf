#include "common/profile/state/state_image.h"

#include "common/base/text.h"
#include "common/profile/checks/invariants.h"
#include "common/profile/registry.h"
#include "common/profile/rows/job_rows.h"
#include "common/profile/state/selective.h"
#include "common/profile/state/state.h"

#include <stdlib.h>
#include <string.h>

/* With the zeros after it, a text in a record of any kind ends, even if its own zero is lost. */
struct padded_block {
    struct block block;
    char zeros[CACHE_LINE_BYTES];
};

#define TERMINATE(text) ((text)[sizeof(text) - 1] = '\0')

static const char *version_problem(const char *magic)
{
    if (!text_starts_with(magic, STATE_MAGIC_STEM))
        return "it is not an mpiprof state file";
    int order = strncmp(magic, STATE_MAGIC, sizeof STATE_MAGIC);
    if (order > 0)
        return "it was written by a newer mpiprof, which must be the one to read it";
    return order < 0 ? "it was written by an older mpiprof, which must be the one to read it"
                     : NULL;
}

static const char *header_problem(const void *bytes, size_t size, size_t file_bytes)
{
    static const char truncated[] = "it is truncated";
    struct block first = {0};
    if (size == 0)
        return "it is empty";
    memcpy(&first, bytes, min_u64(size, sizeof first));
    const struct process_record *process = (const void *)first.records;
    if (size < offsetof(struct block, records) + sizeof process->magic &&
        first.kind == RECORD_PROCESS)
        return truncated;
    const char *problem = version_problem(process->magic);
    if (problem)
        return problem;
    if (file_bytes > MOST_STATE_BYTES)
        return "it is larger than 1 GiB";
    if (size < sizeof first || file_bytes < process->file_bytes)
        return truncated;
    bool is_sound =
        first.kind == RECORD_PROCESS && state_block_is_sound(&first) && first.record_count == 1 &&
        process->rank >= 0 && process->rank < process->ranks && process->ranks < INT32_MAX &&
        process->pid >= 0 && process->started_unix_s >= 0 && process->peak_rss_bytes >= UNKNOWN &&
        process->first_mark.ticks < process->last_mark.ticks &&
        process->first_mark.monotonic_ns < process->last_mark.monotonic_ns;
    return is_sound ? NULL : "its first record is damaged";
}

static void take_blocks(struct state_image *image, const char *bytes, size_t count)
{
    struct padded_block *copies = image->memory;
    for (size_t index = 0; index < count; index++) {
        struct padded_block *copy = &copies[image->block_count];
        struct block *block = memcpy(&copy->block, bytes + index * sizeof *block, sizeof *block);
        memset(copy->zeros, 0, sizeof copy->zeros);
        if (block->kind == RECORD_NONE)
            continue;
        if (state_block_is_sound(block) && (block->kind == RECORD_PROCESS) == (index == 0))
            image->blocks[image->block_count++] = block;
        else
            image->lost_blocks = true;
    }
}

static void find_process(struct state_image *image, struct padded_block *spare)
{
    struct process_record *process = (void *)image->blocks[0]->records;
    struct launch_record *launch = memset(spare, 0, sizeof *spare);
    FOR_EACH_RECORD (launch_record, found, image, RECORD_LAUNCH)
        launch = found;
    TERMINATE(process->end);
    TERMINATE(process->host);
    TERMINATE(process->command);
    TERMINATE(launch->job);
    TERMINATE(launch->identity.boot);
    TERMINATE(launch->program);
    TERMINATE(launch->batch_job);
    TERMINATE(launch->output);
    TERMINATE(launch->start_folder);
    image->process = process;
    image->launch = launch;
}

const char *state_image_open(struct state_image *image, const void *bytes, size_t size,
                             size_t file_bytes)
{
    *image = (struct state_image){0};
    const char *problem = header_problem(bytes, size, file_bytes);
    if (problem)
        return problem;
    size_t count = size / STATE_BLOCK_BYTES;
    image->memory = aligned_alloc(CACHE_LINE_BYTES, (count + 1) * sizeof(struct padded_block));
    image->blocks = calloc(count, sizeof(struct block *));
    bool has_memory = image->memory && image->blocks;
    if (has_memory)
        take_blocks(image, bytes, count);
    if (!has_memory || !image->blocks[0]) {
        state_image_release(image);
        return "it does not fit in memory";
    }
    find_process(image, (struct padded_block *)image->memory + count);
    return NULL;
}

void state_image_release(struct state_image *image)
{
    free(image->memory);
    free(image->blocks);
    *image = (struct state_image){0};
}

uint64_t state_image_seen_ticks(const struct state_image *image)
{
    const struct process_record *process = image->process;
    uint64_t ticks = max_u64(process->seen_ticks, process->last_mark.ticks);
    FOR_EACH_RECORD (thread_record, thread, image, RECORD_THREAD)
        ticks = max_u64(ticks, max_u64(thread->seen_ticks, thread->ledger.since_ticks) +
                                   process->halts.lost_ticks);
    return ticks;
}

static void close_ledger(struct thread_record *thread, uint64_t open_ticks, uint64_t end_ticks)
{
    /* Nothing has looked whether it was on a CPU since its last check. */
    if (thread->ledger.state == THREAD_USEFUL && thread->ledger.off_cpu.is_measuring)
        thread->ledger.ticks[THREAD_UNKNOWN] +=
            min_u64(open_ticks, excess_u64(end_ticks, thread->ledger.off_cpu.checked_ticks));
    for (int state = 0; state < THREAD_STATE_COUNT; state++)
        thread->at_run_end_ticks[state] =
            thread->ledger.ticks[state] +
            (thread->ledger.state == (uint64_t)state ? open_ticks : 0);
    for (int field = 0; field < USAGE_FIELD_COUNT; field++)
        thread->usage[field] = UNKNOWN;
}

/* Does what the process would have done at the end of its run. False when out of memory. */
static bool end_run(struct state_image *image, uint64_t real_end_ticks)
{
    struct process_record *process = image->process;
    struct unfinished_state state = {image->blocks, image->block_count, process,
                                     profiled_ticks_at(process, real_end_ticks)};
    bool has_memory = true;
    FOR_EACH_SOURCE_ROWS (source)
        has_memory &= !source->end_run || source->end_run(&state);
    if (process->run_is_closed)
        return has_memory;
    FOR_EACH_RECORD (thread_record, thread, image, RECORD_THREAD)
        close_ledger(thread, thread_open_ticks(thread, state.end_ticks), state.end_ticks);
    process->run_end_ticks = state.end_ticks;
    process->real_end_ticks = real_end_ticks;
    return has_memory;
}

static void note_loss(struct profile *profile, const char *reason)
{
    profile_add(profile, ROWS_SOURCES, &(struct source_row){"state", "truncated", reason, 1});
}

void state_image_add_to(struct state_image *image, uint64_t end_ticks, const char *end,
                        struct profile *profile)
{
    struct profile own;
    profile_init(&own);
    text_copy(image->process->end, sizeof image->process->end, end);
    image->process->seen_ticks = max_u64(image->process->seen_ticks, end_ticks);
    own.out_of_memory = !end_run(image, end_ticks);
    profile_add_state(&own, (const struct block *const *)image->blocks, image->block_count);
    bool lost_rows = profile_drop_faulty_rows(&own);
    if (image->process->outgrew_file)
        note_loss(&own, "its file could not grow, so sites and threads that came later are lost");
    else if (lost_rows || image->lost_blocks)
        note_loss(&own, "some records were damaged or half written, and are left out");

    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        profile_add_all(profile, kind, &own);
    profile_release(&own);
}
