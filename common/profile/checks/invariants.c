#include "common/profile/checks/invariants.h"

#include "common/base/text.h"
#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"

#include <stdlib.h>
#include <string.h>

static const struct column *first_bad_column(const struct schema *schema, const void *row)
{
    FOR_EACH_COLUMN (column, schema)
        if ((column->required && !column_is_known(column, row)) ||
            (column->type != COLUMN_TEXT && column_value(column, row) < UNKNOWN))
            return column;
    return NULL;
}

static bool owner_exists(const struct profile *profile, const void *row, const struct column *rank,
                         const struct column *thread)
{
    if (!rank)
        return true;
    if (!thread || !column_is_known(thread, row))
        return profile_find(profile, ROWS_RANKS,
                            &(struct rank_row){.rank = *column_number(rank, row)});
    return profile_find(profile, ROWS_THREADS,
                        &(struct thread_row){.rank = *column_number(rank, row),
                                             .thread = *column_number(thread, row)});
}

static bool check_rows(const struct profile *profile, enum row_kind kind, char *problem,
                       size_t size)
{
    const struct schema *schema = schema_of(kind);
    const struct column *rank = column_with_role(schema, ROLE_RANK);
    /* A thread's own row belongs to its rank. */
    const struct column *thread =
        kind == ROWS_THREADS ? NULL : column_with_role(schema, ROLE_THREAD);
    for (size_t index = 0; index < profile->sets[kind].count; index++) {
        const void *row = profile_row(profile, kind, index);
        const struct column *bad = first_bad_column(schema, row);
        if (bad) {
            text_append(problem, size, "in a row of \"%s\", \"%s\" is missing or negative",
                        schema->name, bad->name);
            return false;
        }
        if (!owner_exists(profile, row, rank, thread)) {
            text_append(problem, size, "a row of \"%s\" names a %s that is not listed",
                        schema->name, thread ? "thread" : "rank");
            return false;
        }
    }
    return true;
}

static const char *fault_in_folding(const struct profile *profile, const struct job_row *job)
{
    FOR_EACH_ROW (rank_row, rank, profile, ROWS_RANKS)
        if (rank_weight(rank) < 1)
            return "it does not say how many ranks are folded";
    FOR_EACH_ROW (thread_row, thread, profile, ROWS_THREADS)
        if (thread_weight(thread) < 1 ||
            thread_weight(thread) > profile_rank_weight(profile, thread->rank))
            return "a folded thread stands for no ranks, or for more than are folded";
    if (profile_rank_count(profile) == profile_folded_ranks(profile))
        return "all its ranks are folded";
    return profile_rank_count(profile) > job->ranks ? "it holds more ranks than the job had" : NULL;
}

static const char *first_contradiction(const struct profile *profile)
{
    if (profile->sets[ROWS_JOB].count != 1)
        return "it does not describe a job";
    if (profile->sets[ROWS_RANKS].count == 0)
        return "it has no ranks";
    const struct job_row *job = profile->sets[ROWS_JOB].rows;
    if (job->ranks > OTHER_RANKS)
        return "it claims more ranks than any MPI can have";
    FOR_EACH_ROW (rank_row, rank, profile, ROWS_RANKS)
        if (rank_is_outside(job, rank->rank))
            return "a rank's number is not below the job's number of ranks";
    FOR_EACH_ROW (thread_state_row, time, profile, ROWS_THREAD_STATES)
        if (state_named(time->state) >= TIME_STATE_COUNT)
            return "a thread's state is none that this mpiprof knows";
    FOR_EACH_ROW (frame_row, frame, profile, ROWS_FRAMES)
        if (frame->depth >= INLINE_DEPTH_LIMIT)
            return "a chain of inlined calls is longer than any that mpiprof records";
    const char *fault = fault_in_folding(profile, job);
    FOR_EACH_SOURCE_ROWS (source)
        if (!fault && source->check)
            fault = source->check(profile);
    return fault;
}

bool profile_check(const struct profile *profile, char *problem, size_t size)
{
    problem[0] = '\0';
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (!check_rows(profile, kind, problem, size))
            return false;
    const char *contradiction = first_contradiction(profile);
    if (contradiction)
        text_copy(problem, size, contradiction);
    return !contradiction;
}

/* Enough to single out a dozen faults in each table. Past it, suspect runs of rows go whole. */
enum { CHECKS_PER_TABLE = 256 };

static bool passes(const struct profile *profile)
{
    char problem[256];
    return profile_check(profile, problem, sizeof problem);
}

/* Tries longer runs of rows while they pass, and shorter ones after one fails. */
static void restore_sound_rows(struct profile *profile, enum row_kind kind, size_t count)
{
    struct row_set *set = &profile->sets[kind];
    size_t row_bytes = schema_of(kind)->row_bytes;
    char *unchecked = malloc(count * row_bytes);
    if (!unchecked)
        return;
    memcpy(unchecked, set->rows, count * row_bytes);
    size_t next = 0, run = count;
    for (int checks = 1; next < count; checks++) {
        run = checks > CHECKS_PER_TABLE ? count - next : min_u64(run, count - next);
        memcpy((char *)set->rows + set->count * row_bytes, unchecked + next * row_bytes,
               run * row_bytes);
        set->count += run;
        if (passes(profile)) {
            next += run;
            run *= 2;
            continue;
        }
        set->count -= run;
        if (run == 1 || checks > CHECKS_PER_TABLE)
            next += run;
        run = (run + 1) / 2;
    }
    free(unchecked);
}

bool profile_drop_faulty_rows(struct profile *profile)
{
    profile_normalize(profile);
    if (passes(profile))
        return false;
    size_t counts[ROW_KIND_COUNT] = {0};
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (kind != ROWS_JOB && kind != ROWS_RANKS) {
            counts[kind] = profile->sets[kind].count;
            profile->sets[kind].count = 0;
        }
    /* A table refers only to those before it. */
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (counts[kind])
            restore_sound_rows(profile, kind, counts[kind]);
    return true;
}
