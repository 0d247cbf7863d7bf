#include "report/analysis/selection.h"

#include "common/base/text.h"
#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"

#include <inttypes.h>

static bool selects(int64_t wanted, int64_t number)
{
    return wanted == UNKNOWN || wanted == number;
}

static void explain_missing_rank(const struct profile *profile, int64_t rank, char *problem,
                                 size_t size)
{
    const struct job_row *job = profile->sets[ROWS_JOB].rows;
    if (rank >= job->ranks)
        text_append(problem, size, "the job's highest rank is %" PRId64, job->ranks - 1);
    else if (profile_folded_ranks(profile))
        text_append(problem, size,
                    "the job is large, so only the ranks in the report's table of ranks have "
                    "figures of their own. Set MPIPROF_DETAIL_RANKS to keep more");
    else
        text_append(problem, size, "that rank did not report");
}

bool selection_check(const struct profile *profile, struct selection selection, char *problem,
                     size_t size)
{
    problem[0] = '\0';
    if (selection.rank != UNKNOWN &&
        (selection.rank == OTHER_RANKS ||
         !profile_find(profile, ROWS_RANKS, &(struct rank_row){.rank = selection.rank}))) {
        explain_missing_rank(profile, selection.rank, problem, size);
        return false;
    }
    bool found = false;
    FOR_EACH_ROW (thread_row, thread, profile, ROWS_THREADS)
        found |= selects(selection.rank, thread->rank) && selects(selection.thread, thread->thread);
    if (!found && selection.thread == UNKNOWN)
        text_append(problem, size, "nothing was measured on that rank");
    else if (!found)
        text_append(problem, size, "%s thread of that number; see the report's table of threads",
                    selection.rank == UNKNOWN ? "no rank has a" : "that rank has no");
    return found;
}

bool selection_has_row(struct selection selection, const struct schema *schema, const void *row)
{
    if (schema->traits & SCHEMA_SHARED)
        return true;
    enum column_role owner = column_with_role(schema, ROLE_RANK) ? ROLE_RANK : ROLE_PEER;
    bool has_rank = selection.rank == UNKNOWN, has_thread = selection.thread == UNKNOWN;
    FOR_EACH_COLUMN (column, schema) {
        has_rank |= column->role == owner && *column_number(column, row) == selection.rank;
        has_thread |=
            column->role == ROLE_THREAD && *column_number(column, row) == selection.thread;
    }
    return has_rank && has_thread;
}

/* A rank's row has no thread, and goes with any of its threads. */
static bool selection_has_rank(struct selection selection, const struct profile *whole,
                               const struct rank_row *rank)
{
    struct thread_row thread = {.rank = rank->rank, .thread = selection.thread};
    return selects(selection.rank, rank->rank) &&
           (selection.thread == UNKNOWN || profile_find(whole, ROWS_THREADS, &thread));
}

void selection_copy(struct profile *part, const struct profile *whole, struct selection selection)
{
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        for (size_t index = 0; index < whole->sets[kind].count; index++) {
            const void *row = profile_row(whole, kind, index);
            if (kind == ROWS_RANKS ? selection_has_rank(selection, whole, row)
                                   : selection_has_row(selection, schema_of(kind), row))
                profile_add(part, kind, row);
        }
    FOR_EACH_SOURCE_ROWS (source)
        if (source->trim_selection)
            source->trim_selection(part);
}
