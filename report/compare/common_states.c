#include "report/compare/common_states.h"

#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/mpi/rows.h"
#include "common/sources/openmp/rows.h"
#include "common/sources/samples/rows.h"
#include "common/sources/timeline/rows.h"
#include "report/base/figures.h"

static const char reason[] = "only some of the runs measured it, so its time is in useful work";

static void rename_states(struct profile *profile, state_set lost)
{
    const char *useful = string_pool_intern(&profile->strings, state_names[THREAD_USEFUL].name);
    profile->out_of_memory |= !useful;
    if (!useful)
        return;
    FOR_EACH_ROW (thread_state_row, row, profile, ROWS_THREAD_STATES)
        if (state_is_in(state_named(row->state), lost))
            ((struct thread_state_row *)row)->state = useful;
    FOR_EACH_ROW (timeline_state_row, row, profile, ROWS_TIMELINE_STATES)
        if (state_is_in(state_named(row->state), lost))
            ((struct timeline_state_row *)row)->state = useful;
    /* A run that does not know these states still samples only the time on a CPU. */
    FOR_EACH_ROW (sample_row, row, profile, ROWS_SAMPLES)
        if (state_is_in(state_named(row->state), lost & ~OFF_CPU_STATES))
            ((struct sample_row *)row)->state = useful;
}

static void withdraw_source(struct profile *profile, const char *name)
{
    struct row_set *set = &profile->sets[ROWS_SOURCES];
    struct source_row *rows = set->rows;
    size_t kept = 0;
    for (size_t index = 0; index < set->count; index++)
        if (strcmp(rows[index].name, name) != 0)
            rows[kept++] = rows[index];
    set->count = kept;
    profile_add(profile, ROWS_SOURCES,
                &(struct source_row){name, "unavailable", reason, profile_rank_count(profile)});
}

/* A wait names no thread or region, so the site's longest calls on its rank stand for it. */
static struct mpi_call_row *longest_calls(const struct profile *profile,
                                          const struct mpi_wait_row *wait)
{
    const struct mpi_call_row *longest = NULL;
    FOR_EACH_ROW (mpi_call_row, row, profile, ROWS_MPI_CALLS)
        if (row->rank == wait->rank && row->offset == wait->offset && row->name == wait->name &&
            row->module == wait->module && (!longest || row->time_ns > longest->time_ns))
            longest = row;
    return (struct mpi_call_row *)longest;
}

static void move_to_mpi(struct profile *profile, struct mpi_wait_row *wait, struct profile *moved)
{
    struct mpi_call_row *calls = longest_calls(profile, wait);
    if (!calls)
        return;
    struct thread_state_row time = thread_state_row_of(wait->rank, calls->thread, THREAD_USEFUL, 0);
    time.named_region = calls->named_region;
    struct thread_state_row *useful = (void *)profile_find(profile, ROWS_THREAD_STATES, &time);
    if (!useful)
        return;
    time.state = state_names[THREAD_MPI].name;
    time.time_ns = figure_min(wait->between_ns, useful->time_ns);
    profile_add(moved, ROWS_THREAD_STATES, &time);
    useful->time_ns -= time.time_ns;
    figure_add(&calls->time_ns, time.time_ns);
    figure_add(&wait->time_ns, time.time_ns);
    wait->between_ns -= time.time_ns;
}

static void move_time_between_polls(struct profile *profile)
{
    struct profile moved;
    profile_init(&moved);
    FOR_EACH_ROW (mpi_wait_row, wait, profile, ROWS_MPI_WAITS)
        if (wait->between_ns > 0)
            move_to_mpi(profile, (struct mpi_wait_row *)wait, &moved);
    profile_merge(profile, &moved);
    profile_release(&moved);
}

void profile_keep_states(struct profile *profile, state_set kept)
{
    state_set lost = profile_measured_states(profile) & ~kept;
    move_time_between_polls(profile);
    rename_states(profile, lost);
    if (state_is_in(THREAD_IO, lost))
        withdraw_source(profile, IO_SOURCE);
    /* Without the other sources, offload reads as unmeasured anyway. */
    if (state_is_in(THREAD_OFFLOAD, lost) && (kept & OPTIONAL_STATES))
        withdraw_source(profile, OFFLOAD_SOURCE);
    if ((lost & OFF_CPU_STATES) && !(kept & OFF_CPU_STATES))
        withdraw_source(profile, OFF_CPU_SOURCE);
    if (state_is_in(THREAD_CPU_WAIT, lost))
        profile->sets[ROWS_CPU_WAITS].count = 0;
    profile_normalize(profile);
}

bool profile_has_lost_states(const struct profile *profile)
{
    FOR_EACH_ROW (source_row, source, profile, ROWS_SOURCES)
        if (name_order(source->reason, reason) == 0)
            return true;
    return false;
}
