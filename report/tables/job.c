/* The job as a whole, and its sources of data. People get these as prose. */
#include "report/tables/cells.h"
#include "report/tables/subjects.h"

/* A damaged profile can claim any number of ranks; missing_rank_count has no limit. */
enum { LISTED_MISSING_RANKS = 1 << 20 };

ROW_FUNCTION(describe_rank, const int64_t *rank)
{
    PUT(row, "", NULL, NUMBER(*rank));
}

static struct row_list *missing_ranks(struct report_tables *tables, const struct job_summary *job)
{
    size_t most = min_u64((uint64_t)(job->row->ranks - job->present_ranks), LISTED_MISSING_RANKS);
    int64_t *ranks = arena_array(&tables->arena, most, sizeof *ranks);
    struct row_list *list = arena_array(&tables->arena, 1, sizeof *list);
    if (!ranks || !list)
        return NULL;
    size_t count = 0;
    for (size_t index = 0; index < job->missing_count; index++)
        for (int64_t rank = job->missing[index].first;
             rank <= job->missing[index].last && count < most; rank++)
            ranks[count++] = rank;
    *list = ITEMS(ranks, count, describe_rank);
    return list;
}

ROW_FUNCTION(describe_job, const struct analysis *whole)
{
    const struct job_summary *job = &whole->job;
    const struct row_list *missing = row->context;
    PUT(row, "command", NULL, TEXT(job->command));
    PUT(row, "ranks", NULL, COUNT(job->row->ranks));
    PUT(row, "wall_s", NULL, TIME(job->wall_ns), .role = CELL_COST, .csv_column = "time_s");
    PUT(row, "run_s", NULL, TIME(job->run_ns));
    PUT(row, "command_s", NULL, TIME(whole->command.total_ns));
    PUT(row, "threads", NULL, COUNT(job->threads.sum));
    PUT(row, "hosts", NULL, COUNT(job->hosts));
    put_time_split(row, &job->time);
    put_cpu_waits(row, &job->time);
    PUT(row, "mpi_wait_s", NULL, TIME(whole->mpi_wait_ns), .estimated = true);
    PUT(row, "end", NULL, TEXT(job->row->end));
    PUT(row, "started_unix_s", NULL, NUMBER(job->row->started_unix_s));
    PUT(row, "mpi_library", NULL, TEXT(job->row->mpi_library));
    PUT(row, "profiler_cost_s", NULL, TIME(whole->samples.profiler_ns), .estimated = true);
    PUT(row, "runs", NULL, COUNT(job_runs(job->row)));
    PUT(row, "missing_rank_count", NULL, COUNT(job->row->ranks - job->present_ranks));
    PUT(row, "time_overflows", NULL, FLAG(job->time_overflows));
    PUT(row, "folded_rank_count", NULL, COUNT(job->folded_ranks));
    PUT(row, "missing_ranks", NULL, VALUES(*missing));
}

ROW_FUNCTION(describe_program, const struct program *program)
{
    PUT(row, "command", NULL, TEXT(program->command), .role = CELL_KEY);
    PUT(row, "first_rank", NULL, NUMBER(program->first_rank));
    PUT(row, "ranks", NULL, COUNT(program->ranks));
}

ROW_FUNCTION(describe_source, const struct source_row *source)
{
    PUT(row, "name", NULL, TEXT(source->name), .role = CELL_KEY);
    PUT(row, "status", NULL, TEXT(source->status), .role = CELL_KEY);
    PUT(row, "reason", NULL, TEXT(source->reason), .role = CELL_KEY);
    PUT(row, "ranks", NULL, COUNT(source->ranks));
}

void job_tables(struct report_tables *tables, const struct analysis *analysis)
{
    const struct analysis *whole = analysis_of_job(analysis);
    const struct row_set *set = &analysis->profile->sets[ROWS_SOURCES];
    const struct source_row *sources = set->rows;
    ADD_TABLE(tables, "job", "job", NULL, ITEMS(whole, 1, describe_job), .form = TABLE_RECORD,
              .context = missing_ranks(tables, &whole->job));
    ADD_TABLE(tables, "job.programs", "program", NULL,
              ITEMS(whole->job.programs, whole->job.program_count, describe_program));
    ADD_TABLE(tables, "sources", "source", NULL, ITEMS(sources, set->count, describe_source));
}
