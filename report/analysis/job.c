#include "report/analysis/job.h"

#include "report/analysis/figures.h"

#include <stdlib.h>

struct time_split time_split_of(const struct thread_row *thread)
{
    struct time_split split = {.state_ns = {
                                   [TIME_USEFUL] = thread->useful_ns,
                                   [TIME_MPI] = thread->mpi_ns,
                                   [TIME_OPENMP_WAIT] = thread->openmp_wait_ns,
                                   [TIME_OPENMP_OVERHEAD] = thread->openmp_overhead_ns,
                                   [TIME_IDLE] = thread->idle_ns,
                               }};
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        figure_add(&split.measured_ns, split.state_ns[state]);
    return split;
}

static void add_thread(struct time_split *sum, const struct thread_row *thread)
{
    struct time_split part = time_split_of(thread);
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        figure_add(&sum->state_ns[state], part.state_ns[state]);
    figure_add(&sum->measured_ns, part.measured_ns);
}

static void mark_unknown(struct time_split *split)
{
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        split->state_ns[state] = UNKNOWN;
    split->measured_ns = UNKNOWN;
}

static void summarise_ranks(struct job_summary *job, const struct profile *profile)
{
    const struct thread_row *threads = profile->sets[ROWS_THREADS].rows;
    size_t next = 0;
    FOR_EACH_ROW (rank_row, row, profile, ROWS_RANKS) {
        struct rank_summary *rank = &job->ranks[job->rank_count++];
        rank->row = row;
        for (; next < profile->sets[ROWS_THREADS].count && threads[next].rank == row->rank;
             next++) {
            rank->threads++;
            add_thread(&rank->time, &threads[next]);
            add_thread(&job->time, &threads[next]);
        }
        if (rank->threads == 0)
            mark_unknown(&rank->time);
        spread_add(&job->threads, row->rank, rank->threads);
        job->wall_ns = figure_max(job->wall_ns, row->wall_ns);
    }
}

static void find_missing(struct job_summary *job, const struct profile *profile)
{
    int64_t expected = 0;
    FOR_EACH_ROW (rank_row, row, profile, ROWS_RANKS) {
        if (row->rank > expected)
            job->missing[job->missing_count++] = (struct rank_range){expected, row->rank - 1};
        expected = row->rank + 1;
    }
    if (expected < job->row->ranks)
        job->missing[job->missing_count++] = (struct rank_range){expected, job->row->ranks - 1};
}

static int64_t count_hosts(const struct profile *profile, struct arena *arena)
{
    struct groups hosts =
        groups_gather(profile, (struct grouping){.kind = ROWS_RANKS, .name_column = "host"}, arena);
    return hosts.count && hosts.items[0].key->name ? (int64_t)hosts.count : UNKNOWN;
}

static bool same_program(const char *a, const char *b)
{
    size_t length = strcspn(a, " ");
    return length == strcspn(b, " ") && strncmp(a, b, length) == 0;
}

static int by_first_rank(const void *left, const void *right)
{
    const struct program *a = left, *b = right;
    return figure_order(a->first_rank, b->first_rank);
}

static void find_programs(struct job_summary *job, const struct profile *profile,
                          struct arena *arena)
{
    struct groups commands = groups_gather(
        profile, (struct grouping){.kind = ROWS_RANKS, .name_column = "command"}, arena);
    job->programs = arena_array(arena, commands.count, sizeof *job->programs);
    if (!job->programs)
        return;
    struct program *program = NULL;
    for (size_t index = 0; index < commands.count; index++) {
        const struct group *group = &commands.items[index];
        if (!group->key->name)
            continue;
        if (!program || !same_program(program->command, group->key->name))
            program = &job->programs[job->program_count++];
        if (!program->command || group->members[0].rank < program->first_rank) {
            program->command = group->key->name;
            program->first_rank = group->members[0].rank;
        }
        program->ranks += (int64_t)group->count;
    }
    qsort(job->programs, job->program_count, sizeof *job->programs, by_first_rank);
}

void job_analyse(struct job_summary *job, const struct profile *profile, struct arena *arena)
{
    size_t ranks = profile->sets[ROWS_RANKS].count;
    *job = (struct job_summary){
        .row = profile->sets[ROWS_JOB].rows,
        .command = ((const struct rank_row *)profile->sets[ROWS_RANKS].rows)->command,
        .hosts = count_hosts(profile, arena),
        .ranks = arena_array(arena, ranks, sizeof *job->ranks),
        .missing = arena_array(arena, ranks + 1, sizeof *job->missing),
    };
    if (!job->ranks || !job->missing)
        return;
    summarise_ranks(job, profile);
    find_missing(job, profile);
    find_programs(job, profile, arena);
}
