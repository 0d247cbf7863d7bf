/* The job, its sources of data, its ranks and its threads. */
#include "report/json/sections.h"

#include <string.h>

/* A damaged profile can claim any number of ranks; missing_rank_count has no limit. */
enum { LISTED_MISSING_RANKS = 1 << 20 };
enum { LISTED_PARTNERS = 64 };

static json_t *missing_ranks(const struct job_summary *job)
{
    json_t *ranks = json_array();
    for (size_t index = 0; index < job->missing_count; index++)
        for (int64_t rank = job->missing[index].first;
             ranks && rank <= job->missing[index].last &&
             json_array_size(ranks) < LISTED_MISSING_RANKS;
             rank++)
            ranks = value_append(ranks, json_integer(rank));
    return ranks;
}

static json_t *program_value(const void *item)
{
    const struct program *program = item;
    return OBJECT({"command", value_text(program->command)},
                  {"first_rank", value_number(program->first_rank)},
                  {"ranks", value_number(program->ranks)});
}

static json_t *job_value(const struct analysis *analysis)
{
    const struct job_summary *job = &analysis->job;
    return OBJECT({"command", value_text(job->command)}, {"ranks", value_number(job->row->ranks)},
                  {"wall_s", value_seconds(job->wall_ns)}, {"end", value_text(job->row->end)},
                  {"started_unix_s", value_number(job->row->started_unix_s)},
                  {"mpi_library", value_text(job->row->mpi_library)},
                  {"profiler_cost_s", value_seconds(analysis->samples.profiler_ns)},
                  {"runs", value_number(job_runs(job->row))},
                  {"programs", ARRAY(job->programs, job->program_count, program_value)},
                  {"missing_rank_count", value_number(job->row->ranks - job->present_ranks)},
                  {"time_overflows", json_boolean(job->time_overflows)},
                  {"folded_rank_count", value_number(job->folded_ranks)},
                  {"missing_ranks", missing_ranks(job)});
}

static json_t *source_value(const void *item)
{
    const struct source_row *source = item;
    return OBJECT({"name", value_text(source->name)}, {"status", value_text(source->status)},
                  {"reason", value_text(source->reason)}, {"ranks", value_number(source->ranks)});
}

static json_t *rank_value(const void *item)
{
    const struct rank_summary *rank = item;
    const struct rank_row *row = rank->row;
    return OBJECT(
        {"rank", value_rank(row->rank)}, {"stands_for", value_number(rank_weight(row))},
        {"host", value_text(row->host)}, {"pid", value_number(row->pid)},
        {"command", value_text(row->command)}, {"wall_s", value_seconds(row->wall_ns)},
        {"unprofiled_s", value_seconds(row->unprofiled_ns)},
        {"mpi_s", value_seconds(rank->time.state_ns[THREAD_MPI])},
        {"init_s", value_seconds(row->init_ns)}, {"finalize_s", value_seconds(row->finalize_ns)},
        {"peak_rss_bytes", value_number(row->peak_rss_bytes)}, {"cores", value_text(row->cores)},
        {"numa_nodes", value_text(row->numa_nodes)}, {"last_call", json_null()});
}

static json_t *number_value(const void *item)
{
    return value_number(*(const int64_t *)item);
}

static json_t *last_call_value(const struct rank_position *rank)
{
    const struct awaited_ranks *awaited = rank->awaited;
    bool has_one_peer = awaited->count == 1 && !awaited->is_collective && !awaited->any_source &&
                        !awaited->has_unnamed;
    return OBJECT({"name", value_text(rank->call->name)}, {NULL, value_place(&rank->place)},
                  {"peer", value_number(has_one_peer ? awaited->ranks[0] : UNKNOWN)},
                  {"thread", value_number(rank->call->thread)},
                  {"elapsed_s", value_seconds(rank->call->elapsed_ns)},
                  {"polling", json_boolean(strcmp(rank->call->stance, "polling") == 0)},
                  {"waits_for",
                   ARRAY(awaited->ranks, min_u64(awaited->count, LISTED_PARTNERS), number_value)},
                  {"any_source", json_boolean(awaited->any_source)},
                  {"deadlocked", json_boolean(rank->is_stuck)});
}

static json_t *ranks_value(const struct analysis *analysis)
{
    json_t *ranks = ARRAY(analysis->job.ranks, analysis->job.rank_count, rank_value);
    for (size_t index = 0; ranks && index < analysis->hang.count; index++) {
        const struct rank_position *rank = &analysis->hang.ranks[index];
        if (rank->awaited && json_object_set_new(json_array_get(ranks, index), "last_call",
                                                 last_call_value(rank)) != 0) {
            json_decref(ranks);
            ranks = NULL;
        }
    }
    return ranks;
}

static json_t *cycle_value(const void *item)
{
    const struct wait_cycle *cycle = item;
    return ARRAY(cycle->ranks, cycle->count, number_value);
}

json_t *json_view_time_split(struct time_split time)
{
    return OBJECT({"useful_s", value_seconds(time.state_ns[THREAD_USEFUL])},
                  {"mpi_s", value_seconds(time.state_ns[THREAD_MPI])},
                  {"openmp_wait_s", value_seconds(time.state_ns[THREAD_OPENMP_WAIT])},
                  {"openmp_overhead_s", value_seconds(time.state_ns[THREAD_OPENMP_OVERHEAD])},
                  {"idle_s", value_seconds(time.state_ns[THREAD_IDLE])},
                  {"measured_s", value_seconds(time.measured_ns)});
}

static json_t *thread_value(const void *item)
{
    const struct thread_summary *thread = item;
    const struct thread_row *row = thread->row;
    return OBJECT({"rank", value_rank(row->rank)}, {"thread", value_number(row->thread)},
                  {"stands_for", value_number(thread_weight(row))}, {"role", value_text(row->role)},
                  {NULL, json_view_time_split(thread->time)}, {"cpu_s", value_seconds(row->cpu_ns)},
                  {"minor_faults", value_number(row->minor_faults)},
                  {"major_faults", value_number(row->major_faults)},
                  {"voluntary_switches", value_number(row->voluntary_switches)},
                  {"involuntary_switches", value_number(row->involuntary_switches)},
                  {"cpus", value_text(row->cpus)}, {"cores", value_text(row->cores)},
                  {"numa_nodes", value_text(row->numa_nodes)});
}

static json_t *rows_value(const struct profile *profile, enum row_kind kind,
                          json_t *(*convert)(const void *item))
{
    return value_array(profile->sets[kind].rows, profile->sets[kind].count,
                       schema_of(kind)->row_bytes, convert);
}

json_t *json_view_job(const struct analysis *analysis)
{
    return OBJECT(
        {"job", job_value(analysis_of_job(analysis))},
        {"sources", rows_value(analysis->profile, ROWS_SOURCES, source_value)},
        {"ranks", ranks_value(analysis)},
        {"cycles", ARRAY(analysis->hang.cycles, analysis->hang.cycle_count, cycle_value)},
        {"threads", ARRAY(analysis->job.by_thread, analysis->job.thread_count, thread_value)});
}
