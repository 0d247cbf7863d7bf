#include "report/compare/merge.h"

#include "common/base/hash.h"
#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"
#include "report/base/figures.h"
#include "report/compare/common_states.h"
#include "report/symbols/elf_files.h"

struct merged_rank {
    int64_t rank;
    wide_int runs;
    int64_t workers; /* of OpenMP */
};

struct merged_process {
    uint64_t identity;
    const char *profile_name;
};

void merger_init(struct merger *merger)
{
    *merger = (struct merger){
        .states_of_all = ALL_STATES,
        .ranks = CATALOGUE_OF(struct merged_rank, runs, &merger->arena),
        .processes = CATALOGUE_OF(struct merged_process, profile_name, &merger->arena)};
    profile_init(&merger->sum);
    profile_init(&merger->unidentified);
}

void merger_release(struct merger *merger)
{
    catalogue_close(&merger->ranks, NULL);
    catalogue_close(&merger->processes, NULL);
    profile_release(&merger->unidentified);
    profile_release(&merger->sum);
    arena_release(&merger->arena);
}

static bool places_conflict(const struct merger *merger, const struct profile *profile)
{
    FOR_EACH_ROW (location_row, place, profile, ROWS_LOCATIONS) {
        const struct location_row *known =
            profile_find(&merger->unidentified, ROWS_LOCATIONS, place);
        if (location_has_line(known) && location_has_line(place) &&
            (known->line != place->line || strcmp(known->file, place->file) != 0))
            return true;
    }
    return false;
}

static void prepare_sum(struct profile *sum, struct profile *run)
{
    FOR_EACH_SOURCE_ROWS (source)
        if (source->prepare_sum)
            source->prepare_sum(sum, run);
}

/* The list ends with OTHER_RANKS, so that the rows which are already folded are not folded again.
 */
static struct listed_ranks listed_in_both(const struct profile *a, const struct profile *b)
{
    struct listed_ranks listed = {0};
    FOR_EACH_ROW (rank_row, rank, a, ROWS_RANKS)
        if (rank->rank != OTHER_RANKS && listed.count + 1 < (int64_t)COUNT_OF(listed.ranks) &&
            profile_find(b, ROWS_RANKS, rank))
            listed.ranks[listed.count++] = rank->rank;
    listed.ranks[listed.count++] = OTHER_RANKS;
    return listed;
}

static const char *folded_obstacle_to_sum(const struct profile *sum, const struct profile *other)
{
    const struct job_row *job = sum->sets[ROWS_JOB].rows, *added = other->sets[ROWS_JOB].rows;
    bool are_alike = job->ranks == added->ranks && profile_rank_count(sum) == job->ranks &&
                     profile_rank_count(other) == job->ranks &&
                     listed_in_both(sum, other).count > 1;
    return are_alike ? NULL
                     : "a job that is too large to keep every rank's figures can be added only to "
                       "whole runs with as many ranks. Set MPIPROF_DETAIL_RANKS to keep them all";
}

/* The folded ranks are the same ranks in both, so they count once. */
static void count_folded_once(const struct profile *sum, struct profile *other, enum row_kind kind)
{
    const struct column *folded = column_with_role(schema_of(kind), ROLE_FOLDED);
    for (size_t index = 0; folded && index < other->sets[kind].count; index++) {
        const void *row = profile_row(other, kind, index), *same = profile_find(sum, kind, row);
        int64_t *ranks = column_number(folded, row);
        if (same && *ranks > 0 && *column_number(folded, same) > 0)
            *ranks = (int64_t)excess_u64(*ranks, *column_number(folded, same));
    }
}

/* Of runs of which one or both are folded. Only the ranks that both list stay listed. */
static void folded_sum(struct profile *sum, struct profile *other)
{
    static const char inexact[] =
        "the merged runs keep figures of their own for only some ranks, so the least and most over "
        "ranks, and the efficiencies, may miss a folded rank";
    struct listed_ranks listed = listed_in_both(sum, other);
    profile_fold_unlisted(sum, &listed, sum);
    profile_fold_unlisted(other, &listed, other);
    prepare_sum(sum, other);
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        count_folded_once(sum, other, kind);
    other->sets[ROWS_FOLDED].count = 0;
    /* The extremes of a sum do not follow from those of its parts. */
    sum->sets[ROWS_EXTREMES].count = other->sets[ROWS_EXTREMES].count = 0;
    profile_add(other, ROWS_SOURCES,
                &(struct source_row){"ranks", "truncated", inexact, profile_rank_count(sum)});
    profile_merge(sum, other);
}

static bool any_is_folded(const struct merger *merger, const struct profile *profile)
{
    return merger->sum.sets[ROWS_JOB].count &&
           (profile_folded_ranks(profile) || merger->sum.sets[ROWS_FOLDED].count);
}

const char *merger_obstacle(struct merger *merger, const struct profile *profile)
{
    if (merger->sum.sets[ROWS_JOB].count == 0)
        return NULL;
    FOR_EACH_SOURCE_ROWS (source) {
        const char *obstacle =
            source->obstacle_to_sum ? source->obstacle_to_sum(&merger->sum, profile) : NULL;
        if (obstacle)
            return obstacle;
    }
    if (places_conflict(merger, profile))
        return "it is of another build, and with no build ID the two cannot be told apart";
    if (!any_is_folded(merger, profile))
        return NULL;
    profile_normalize(&merger->sum);
    return folded_obstacle_to_sum(&merger->sum, profile);
}

static int64_t count_workers(const struct profile *profile, int64_t rank, size_t *next)
{
    const struct thread_row *threads = profile->sets[ROWS_THREADS].rows;
    int64_t count = 0;
    for (; *next < profile->sets[ROWS_THREADS].count && threads[*next].rank == rank; ++*next)
        count += strcmp(threads[*next].role, "openmp") == 0;
    return count;
}

/* Returns whether an earlier profile has one of them. */
static bool note_ranks(struct merger *merger, const struct profile *profile)
{
    const struct job_row *job = profile->sets[ROWS_JOB].rows;
    merger->sizes_differ |= merger->job_ranks && merger->job_ranks != job->ranks;
    merger->job_ranks = job->ranks;
    size_t next_thread = 0;
    bool any_repeats = false;
    FOR_EACH_ROW (rank_row, row, profile, ROWS_RANKS) {
        int64_t workers = count_workers(profile, row->rank, &next_thread);
        struct merged_rank *rank =
            catalogue_item(&merger->ranks, &(struct merged_rank){row->rank, 0, workers});
        if (!rank || row->rank == OTHER_RANKS)
            continue;
        any_repeats |= rank->runs > 0;
        figure_add(&rank->runs, job_runs(job));
        merger->sizes_differ |= rank->workers != workers;
    }
    return any_repeats;
}

static const char *note_processes(struct merger *merger, const struct profile *profile,
                                  const char *name)
{
    const struct job_row *job = profile->sets[ROWS_JOB].rows;
    const char *earlier = NULL;
    FOR_EACH_ROW (rank_row, rank, profile, ROWS_RANKS) {
        if (!rank->host || rank->pid == UNKNOWN)
            continue;
        uint64_t identity = hash_add(hash_bytes(rank->host, strlen(rank->host)), rank->pid);
        identity = hash_add(hash_add(identity, rank->rank), job->started_unix_s);
        const struct merged_process *process =
            catalogue_item(&merger->processes, &(struct merged_process){identity, name});
        if (process && process->profile_name != name)
            earlier = process->profile_name;
    }
    return earlier;
}

static size_t count_rows(const struct profile *profile)
{
    size_t count = 0;
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        count += profile->sets[kind].count;
    return count;
}

/* Sorting after each of a job's thousands of ranks would take quadratic time. */
static void add_rows(struct merger *merger, const struct profile *profile)
{
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        profile_add_all(&merger->sum, kind, profile);
    if (count_rows(&merger->sum) > 2 * merger->normalized_rows) {
        profile_normalize(&merger->sum);
        merger->normalized_rows = count_rows(&merger->sum);
    }
}

const char *merger_add(struct merger *merger, struct profile *profile, const char *name)
{
    bool ranks_repeat = note_ranks(merger, profile);
    const char *earlier = note_processes(merger, profile, name);
    state_set states = profile_measured_states(profile);
    merger->states_of_all &= states;
    merger->states_of_any |= states;
    FOR_EACH_ROW (location_row, place, profile, ROWS_LOCATIONS)
        if (!module_has_build_id(place->module))
            profile_add(&merger->unidentified, ROWS_LOCATIONS, place);
    profile_normalize(&merger->unidentified);
    if (any_is_folded(merger, profile)) {
        folded_sum(&merger->sum, profile);
        return earlier;
    }
    if (ranks_repeat)
        prepare_sum(&merger->sum, profile);
    add_rows(merger, profile);
    return earlier;
}

/* Returns whether every rank has as many runs. */
static bool count_runs(struct merger *merger, struct job_row *job)
{
    wide_int least = UNKNOWN;
    job->runs = 1;
    FOR_EACH_ROW (rank_row, row, &merger->sum, ROWS_RANKS) {
        const struct merged_rank *rank =
            catalogue_item(&merger->ranks, &(struct merged_rank){.rank = row->rank});
        if (rank && row->rank != OTHER_RANKS) {
            job->runs = (int64_t)figure_min(figure_max(job->runs, rank->runs), INT64_MAX);
            least = figure_min(least, rank->runs);
        }
    }
    return least == job->runs;
}

bool merger_finish(struct merger *merger)
{
    static const char uneven[] = "the merged runs differ in their ranks or threads, so spreads, "
                                 "efficiencies and findings compare unlike things";
    struct profile *sum = &merger->sum;
    profile_normalize(sum);
    if (!sum->out_of_memory && merger->states_of_all != merger->states_of_any)
        profile_keep_states(sum, merger->states_of_all);
    if (sum->out_of_memory)
        return false;
    struct job_row *job = sum->sets[ROWS_JOB].rows;
    if (!count_runs(merger, job) || merger->sizes_differ)
        profile_add(
            sum, ROWS_SOURCES,
            &(struct source_row){"balance", "unavailable", uneven, profile_rank_count(sum)});
    for (int kind = 0; job->runs > 1 && kind < ROW_KIND_COUNT; kind++)
        if (schema_of(kind)->traits & SCHEMA_SNAPSHOT)
            sum->sets[kind].count = 0;
    profile_normalize(sum);
    profile_cap_names(sum);
    return !sum->out_of_memory && !merger->unidentified.out_of_memory &&
           !merger->arena.out_of_memory;
}
