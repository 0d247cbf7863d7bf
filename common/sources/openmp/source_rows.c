/* The schemas of OpenMP, and the readers that turn records into rows. */
#include "common/profile/source_rows.h"
#include "common/profile/state/state_reader.h"
#include "common/sources/openmp/rows.h"

#include <stdlib.h>

/* The numbers under which a process's threads are shown. Threads are recorded in the order in which
 * they come, which for a team's workers is chance. They are shown as the program knows them: the
 * first thread, then the workers by their OpenMP thread numbers, then others, and
 * last the runtime's helpers. */

struct ordered_thread {
    uint32_t order;
    uint32_t recorded;
};

static int by_order(const void *left, const void *right)
{
    const struct ordered_thread *a = left, *b = right;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return (a->recorded > b->recorded) - (a->recorded < b->recorded);
}

static void order_threads(const struct state_reader *reader, struct ordered_thread *threads,
                          size_t count)
{
    for (uint32_t recorded = 0; recorded < count; recorded++)
        threads[recorded] = (struct ordered_thread){recorded ? UINT32_MAX - 1 : 0, recorded};
    FOR_EACH_RECORD (thread_record, thread, reader, RECORD_THREAD)
        if (thread->role == ROLE_HELPER && thread->number < count)
            threads[thread->number].order = UINT32_MAX;
    for (size_t index = 0; index < reader->block_count; index++) {
        const struct block *block = reader->blocks[index];
        const struct openmp_thread_record *record = (const void *)block->records;
        if (block->kind == RECORD_OPENMP_THREAD && block->record_count && block->thread < count &&
            record->order)
            threads[block->thread].order = record->order;
    }
    qsort(threads, count, sizeof *threads, by_order);
}

/* Leaves the threads as they were recorded when out of memory. */
static void number_threads_by_team(struct state_reader *reader)
{
    size_t count = 0;
    FOR_EACH_RECORD (thread_record, thread, reader, RECORD_THREAD)
        count++;
    struct ordered_thread *threads = count ? calloc(count, sizeof *threads) : NULL;
    reader->thread_numbers = threads ? calloc(count, sizeof *reader->thread_numbers) : NULL;
    if (reader->thread_numbers) {
        order_threads(reader, threads, count);
        for (uint32_t number = 0; number < count; number++)
            reader->thread_numbers[threads[number].recorded] = number;
        reader->thread_count = count;
    }
    free(threads);
}

#define KIND_AND_PLACE REQUIRED(kind, KEY, ROLE(NAME)), PLACE_KEY

#define ROW struct construct_row
DEFINE_SCHEMA(openmp_constructs, KIND_AND_PLACE, RANK_KEY, THREAD_KEY,
              OPTIONAL(before_body, MAX, UNIT(FLAG), ROLE(BEFORE_BODY)),
              OPTIONAL(in_region, KEY, UNIT(FLAG)),
              PLACE_COLUMNS(region_module, region_offset, KEY),
              OPTIONAL(before_init, KEY, UNIT(FLAG)), REQUIRED(count, SUM, UNIT(COUNT)),
              REQUIRED(time_ns, SUM, UNIT(NS)), REQUIRED(work_ns, SUM, UNIT(NS)),
              REQUIRED(wait_ns, SUM, UNIT(NS)), OPTIONAL(closing_wait_ns, SUM, UNIT(NS)),
              OPTIONAL(startup_ns, SUM, UNIT(NS)), OPTIONAL(shutdown_ns, SUM, UNIT(NS)),
              OPTIONAL(estimated, MAX, UNIT(FLAG)), REGION_KEY,
              OPTIONAL(scheduling_ns, SUM, UNIT(NS)));
#undef ROW

#define ROW struct region_row
DEFINE_SCHEMA(openmp_regions, KIND_AND_PLACE, RANK_KEY, REQUIRED(count, SUM, UNIT(COUNT)),
              REQUIRED(elapsed_ns, SUM, UNIT(NS)), OPTIONAL(least_threads, MIN, UNIT(COUNT)),
              OPTIONAL(most_threads, MAX, UNIT(COUNT)), REQUIRED(work_ns, SUM, UNIT(NS)),
              REQUIRED(synchronisation_ns, SUM, UNIT(NS)), REQUIRED(imbalance_ns, SUM, UNIT(NS)),
              REQUIRED(limited_ns, SUM, UNIT(NS)), REQUIRED(management_ns, SUM, UNIT(NS)),
              REQUIRED(mpi_ns, SUM, UNIT(NS)), OPTIONAL(io_ns, SUM, UNIT(NS)),
              OPTIONAL(offload_ns, SUM, UNIT(NS)));
#undef ROW

#define ROW struct task_row
DEFINE_SCHEMA(openmp_tasks, KIND_AND_PLACE, RANK_KEY, REQUIRED(runs, SUM, UNIT(COUNT)),
              OPTIONAL(least_run_ns, MIN, UNIT(NS)), OPTIONAL(most_run_ns, MAX, UNIT(NS)),
              REQUIRED(timed_creations, SUM, UNIT(COUNT)), REQUIRED(creation_ns, SUM, UNIT(NS)),
              REQUIRED(creation_estimated, MAX, UNIT(FLAG)), REQUIRED(undeferred, SUM, UNIT(COUNT)),
              REQUIRED(untied, SUM, UNIT(COUNT)), REQUIRED(detached, SUM, UNIT(COUNT)),
              REQUIRED(dependences, SUM, UNIT(COUNT)));
#undef ROW

#define ROW struct holder_row
DEFINE_SCHEMA(openmp_holders, KIND_AND_PLACE, PLACE_COLUMNS(holder_module, holder_offset, KEY),
              REQUIRED(wait_ns, SUM, UNIT(NS)));
#undef ROW

#define ROW struct openmp_thread_row
DEFINE_SCHEMA(openmp_threads, RANK_KEY, THREAD_KEY, REQUIRED(synchronisation_ns, SUM, UNIT(NS)),
              REQUIRED(imbalance_ns, SUM, UNIT(NS)), REQUIRED(limited_ns, SUM, UNIT(NS)),
              REQUIRED(in_regions_ns, SUM, UNIT(NS)));
#undef ROW

#define ROW struct target_row
DEFINE_SCHEMA(openmp_targets, KIND_AND_PLACE, RANK_KEY, THREAD_KEY, REGION_KEY,
              OPTIONAL(line, KEY, ROLE(QUALIFIER)), REQUIRED(count, SUM, UNIT(COUNT)),
              OPTIONAL(time_ns, SUM, UNIT(NS)), OPTIONAL(wait_ns, SUM, UNIT(NS)),
              OPTIONAL(before_init_ns, SUM, UNIT(NS)), REQUIRED(kernels, SUM, UNIT(COUNT)),
              OPTIONAL(kernel_ns, SUM, UNIT(NS)), REQUIRED(copies, SUM, UNIT(COUNT)),
              OPTIONAL(copy_ns, SUM, UNIT(NS)), REQUIRED(bytes_to_device, SUM, UNIT(BYTES)),
              REQUIRED(bytes_from_device, SUM, UNIT(BYTES)),

              REQUIRED(allocations, SUM, UNIT(COUNT)), REQUIRED(bytes_allocated, SUM, UNIT(BYTES)));
#undef ROW

/* Takes a class's part of a region's time, which cannot be more than is left. */
static wide_int take_ns(wide_int *left_ns, wide_int part_ns)
{
    wide_int taken_ns = part_ns < *left_ns ? part_ns : *left_ns;
    *left_ns -= taken_ns;
    return taken_ns;
}

static void read_region(struct state_reader *reader, const struct region_counts *counts,
                        const struct construct_row *construct)
{
    struct region_row row = {
        .kind = construct->kind,
        .module = construct->module,
        .offset = construct->offset,
        .rank = construct->rank,
        .count = construct->count,
        .elapsed_ns = reader_ns(reader, counts->elapsed_ticks),
        .least_threads = counts->least_threads ? counts->least_threads : UNKNOWN,
        .most_threads = counts->most_threads ? counts->most_threads : UNKNOWN,
    };
    wide_int left_ns = construct->time_ns;
    const uint64_t *waited_ticks = counts->waited_ticks;
    row.work_ns = take_ns(&left_ns, construct->work_ns);
    row.synchronisation_ns =
        take_ns(&left_ns, reader_ns(reader, waited_ticks[WAIT_SYNCHRONISATION]));
    row.imbalance_ns = take_ns(&left_ns, reader_ns(reader, waited_ticks[WAIT_IMBALANCE]));
    row.limited_ns = take_ns(&left_ns, reader_ns(reader, waited_ticks[WAIT_LIMITED]));
    row.mpi_ns = take_ns(&left_ns, reader_ns(reader, counts->states.mpi_ticks));
    row.management_ns = left_ns;
    left_ns = row.work_ns;
    row.io_ns = take_ns(&left_ns, reader_ns(reader, counts->states.io_ticks));
    row.offload_ns = take_ns(&left_ns, reader_ns(reader, counts->states.offload_ticks));
    profile_add(reader->profile, ROWS_OPENMP_REGIONS, &row);
}

static void read_task(struct state_reader *reader, const struct construct_record *record,
                      const struct construct_row *construct)
{
    const struct task_counts *counts = &record->as_task;
    struct task_row row = {
        .kind = construct->kind,
        .module = construct->module,
        .offset = construct->offset,
        .rank = construct->rank,
        .runs = (int64_t)counts->runs,
        .least_run_ns = counts->runs ? reader_ns(reader, counts->least_run_ticks) : UNKNOWN,
        .most_run_ns = counts->runs ? reader_ns(reader, counts->most_run_ticks) : UNKNOWN,
        .timed_creations = (int64_t)counts->timed_creations,
        .creation_ns = reader_ns(reader, counts->creation_ticks),
        .creation_estimated = record->estimated,
        .undeferred = (int64_t)counts->undeferred,
        .untied = (int64_t)counts->untied,
        .detached = (int64_t)counts->detached,
        .dependences = (int64_t)counts->dependences,
    };
    profile_add(reader->profile, ROWS_OPENMP_TASKS, &row);
}

static void read_construct(struct state_reader *reader, const void *record)
{
    struct construct_record copy = *(const struct construct_record *)record, *construct = &copy;
    if (reader->process->is_stopped)
        construct_restore_counts(construct);
    /* A lock that was only ever tested in vain was never entered. */
    if (!construct->label.name[0] || (construct->count == 0 && construct->time_ticks == 0))
        return;
    bool is_region = construct->family == FAMILY_REGION;
    struct construct_row row = {
        .kind = construct->label.name,
        .rank = reader->process->rank,
        .thread = reader->thread,
        .before_body = construct->before_body != 0,
        .in_region = construct->in_region != 0,
        .before_init = construct->before_init != 0,
        .count = (int64_t)construct->count,
        .time_ns = reader_ns(reader, construct->time_ticks),
        .work_ns = reader_ns(reader, construct->work_ticks),
        .wait_ns = reader_ns(reader, construct->entry_wait_ticks + construct->closing_wait_ticks),
        .closing_wait_ns = reader_ns(reader, construct->closing_wait_ticks),
        .startup_ns = is_region ? reader_ns(reader, construct->as_region.startup_ticks) : UNKNOWN,
        .shutdown_ns = is_region ? reader_ns(reader, construct->as_region.shutdown_ticks) : UNKNOWN,
        .estimated = (construct->family == FAMILY_TASK ? construct->runs_estimated
                                                       : construct->estimated) != 0,
        .named_region = known_region(construct->named_region),
        .scheduling_ns = construct->family == FAMILY_LOOP
                             ? reader_ns(reader, construct->as_loop.scheduling_ticks)
                             : UNKNOWN,
    };
    reader_resolve(reader, construct->label.place, &row.module, &row.offset);
    reader_resolve(reader, construct->region, &row.region_module, &row.region_offset);
    profile_add(reader->profile, ROWS_CONSTRUCTS, &row);
    if (is_region && !construct->before_init)
        read_region(reader, &construct->as_region, &row);
    if (construct->family == FAMILY_TASK)
        read_task(reader, construct, &row);
}

static void read_holder(struct state_reader *reader, const void *record)
{
    const struct holder_record *holder = record;
    if (!holder->waiter.name[0] || !holder->wait_ticks)
        return;
    struct holder_row row = {.kind = holder->waiter.name,
                             .wait_ns = reader_ns(reader, holder->wait_ticks)};
    reader_resolve(reader, holder->waiter.place, &row.module, &row.offset);
    reader_resolve(reader, holder->holder, &row.holder_module, &row.holder_offset);
    profile_add(reader->profile, ROWS_OPENMP_HOLDERS, &row);
}

static void read_openmp_thread(struct state_reader *reader, const void *record)
{
    const struct openmp_thread_record *thread = record;
    const struct openmp_totals *end = &thread->totals, *start = &thread->at_run_start;
    int64_t waited_ns[WAIT_CLASS_COUNT];
    for (int why = 0; why < WAIT_CLASS_COUNT; why++)
        waited_ns[why] =
            reader_ns(reader, excess_u64(end->waited_ticks[why], start->waited_ticks[why]));
    struct openmp_thread_row row = {
        .rank = reader->process->rank,
        .thread = reader->thread,
        .synchronisation_ns = waited_ns[WAIT_SYNCHRONISATION],
        .imbalance_ns = waited_ns[WAIT_IMBALANCE],
        .limited_ns = waited_ns[WAIT_LIMITED],
        .in_regions_ns =
            reader_ns(reader, excess_u64(end->in_regions_ticks, start->in_regions_ticks)),
    };
    profile_add(reader->profile, ROWS_OPENMP_THREADS, &row);
}

static wide_int ns_if(const struct state_reader *reader, bool is_known, uint64_t ticks)
{
    return is_known ? reader_ns(reader, ticks) : UNKNOWN;
}

static void read_target(struct state_reader *reader, const void *record)
{
    struct target_record target = *(const struct target_record *)record;
    target_add_open_time(&target, reader->process->run_end_ticks);
    const struct target_counts *counts = &target.counts;
    if (!target.label.name[0] || !(counts->count || counts->time_ticks || counts->wait_ticks))
        return;
    bool is_timed = !(target.untimed & UNTIMED_WHOLE);
    struct target_row row = {
        .kind = target.label.name,
        .rank = reader->process->rank,
        .thread = reader->thread,
        .named_region = known_region(target.named_region),
        .line = target.line ? (int64_t)target.line : UNKNOWN,
        .count = (int64_t)counts->count,
        .time_ns = ns_if(reader, is_timed, counts->time_ticks),
        .wait_ns = ns_if(reader, is_timed, counts->wait_ticks),
        .before_init_ns = ns_if(reader, is_timed, counts->before_init_ticks),
        .kernels = (int64_t)counts->kernels,
        .kernel_ns = ns_if(reader, !(target.untimed & UNTIMED_KERNELS), counts->kernel_ticks),
        .copies = (int64_t)counts->copies,
        .copy_ns = ns_if(reader, !(target.untimed & UNTIMED_COPIES), counts->copy_ticks),
        .bytes_to_device = (int64_t)counts->bytes_to_device,
        .bytes_from_device = (int64_t)counts->bytes_from_device,
        .allocations = (int64_t)counts->allocations,
        .bytes_allocated = (int64_t)counts->bytes_allocated,
    };
    reader_resolve(reader, target.label.place, &row.module, &row.offset);
    profile_add(reader->profile, ROWS_OPENMP_TARGETS, &row);
}

const struct source_rows openmp_rows = {
    .records =
        {
            {RECORD_CONSTRUCT, sizeof(struct construct_record), read_construct},
            {RECORD_OPENMP_HOLDER, sizeof(struct holder_record), read_holder},
            {RECORD_OPENMP_THREAD, sizeof(struct openmp_thread_record), read_openmp_thread},
            {RECORD_TARGET, sizeof(struct target_record), read_target},
        },
    .prepare_reader = number_threads_by_team,
};
