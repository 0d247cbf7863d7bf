/* The schemas that every job has, and the readers of a process, its modules and its threads. */
#include "common/profile/source_rows.h"
#include "common/profile/path_records.h"
#include "common/profile/rows/fold_rows.h"
#include "common/profile/rows/job_rows.h"

#define ROW struct job_row
DEFINE_SCHEMA_WITH(job, SCHEMA_SHARED, REQUIRED(ranks, MAX, UNIT(COUNT)), REQUIRED(end, MAX),
                   OPTIONAL(started_unix_s, MIN), OPTIONAL(mpi_library, MIN),
                   OPTIONAL(runs, MAX, UNIT(COUNT)), OPTIONAL(output_name, MIN),
                   OPTIONAL(batch_job, MIN), OPTIONAL(failure, MIN), OPTIONAL(own_code, MIN),
                   OPTIONAL(library_code, MIN), OPTIONAL(launch, MIN));
#undef ROW

#define ROW struct source_row
DEFINE_SCHEMA_WITH(sources, SCHEMA_SHARED, REQUIRED(name, KEY), REQUIRED(status, KEY),
                   OPTIONAL(reason, KEY), REQUIRED(ranks, SUM, UNIT(COUNT)));
#undef ROW

#define ROW struct rank_row
DEFINE_SCHEMA(ranks, RANK_KEY, OPTIONAL(host, MIN, ROLE(IDENTITY)),
              OPTIONAL(pid, MIN, ROLE(IDENTITY)), OPTIONAL(command, MIN, ROLE(IDENTITY)),
              REQUIRED(wall_ns, SUM, UNIT(NS)), OPTIONAL(init_ns, SUM, UNIT(NS)),
              OPTIONAL(finalize_ns, SUM, UNIT(NS)), OPTIONAL(peak_rss_bytes, MAX, UNIT(BYTES)),
              OPTIONAL(cores, MIN, ROLE(IDENTITY)), OPTIONAL(numa_nodes, MIN, ROLE(IDENTITY)),
              OPTIONAL(folded, SUM, ROLE(FOLDED)), OPTIONAL(host_cpus, MIN, UNIT(COUNT)),
              OPTIONAL(unprofiled_ns, SUM, UNIT(NS)), OPTIONAL(launch_ns, SUM, UNIT(NS)),
              OPTIONAL(before_init_ns, SUM, UNIT(NS)), OPTIONAL(report_ns, SUM, UNIT(NS)),
              OPTIONAL(finalize_end_ns, SUM, UNIT(NS)), OPTIONAL(after_finalize_ns, SUM, UNIT(NS)),
              OPTIONAL(launcher_end_ns, SUM, UNIT(NS)), OPTIONAL(snapshot_gap_s, MAX));
#undef ROW

#define ROW struct thread_row
DEFINE_SCHEMA(threads, RANK_KEY, THREAD_KEY, REQUIRED(role, MIN), OPTIONAL(cpu_ns, SUM, UNIT(NS)),
              OPTIONAL(minor_faults, SUM, UNIT(COUNT)), OPTIONAL(major_faults, SUM, UNIT(COUNT)),
              OPTIONAL(voluntary_switches, SUM, UNIT(COUNT)),
              OPTIONAL(involuntary_switches, SUM, UNIT(COUNT)), OPTIONAL(cpus, MIN, ROLE(IDENTITY)),
              OPTIONAL(cores, MIN, ROLE(IDENTITY)), OPTIONAL(numa_nodes, MIN, ROLE(IDENTITY)),
              OPTIONAL(folded, SUM, ROLE(FOLDED)));
#undef ROW

#define ROW struct thread_state_row
DEFINE_SCHEMA(thread_states, RANK_KEY, THREAD_KEY, REGION_KEY, OPTIONAL(served, KEY, ROLE(REGION)),
              REQUIRED(state, KEY, ROLE(STATE)), REQUIRED(time_ns, SUM, UNIT(NS)));
#undef ROW

#define ROW struct cpu_wait_row
DEFINE_SCHEMA(cpu_waits, RANK_KEY, THREAD_KEY, REQUIRED(state, KEY, ROLE(STATE)),
              REQUIRED(time_ns, SUM, UNIT(NS)));
#undef ROW

#define ROW struct startup_state_row
DEFINE_SCHEMA(startup_states, REQUIRED(stage, KEY), REQUIRED(activity, KEY), RANK_KEY,
              REQUIRED(time_ns, SUM, UNIT(NS)));
#undef ROW

#define ROW struct module_row
DEFINE_SCHEMA_WITH(modules, SCHEMA_SHARED, REQUIRED(module, KEY), REQUIRED(path, MIN),
                   OPTIONAL(package_prefix, MIN));
#undef ROW

#define ROW struct location_row
DEFINE_SCHEMA_WITH(locations, SCHEMA_SHARED, REQUIRED(module, KEY, ROLE(PLACE)),
                   REQUIRED(offset, KEY, ROLE(OFFSET)), OPTIONAL(function, MIN),
                   OPTIONAL(file, MIN), OPTIONAL(line, MIN), OPTIONAL(under, MIN));
#undef ROW

#define ROW struct frame_row
DEFINE_SCHEMA_WITH(frames, SCHEMA_SHARED, REQUIRED(module, KEY, ROLE(PLACE)),
                   REQUIRED(offset, KEY, ROLE(OFFSET)), REQUIRED(depth, KEY),
                   OPTIONAL(function, MIN), OPTIONAL(function_file, MIN), OPTIONAL(file, MIN),
                   OPTIONAL(line, MIN));
#undef ROW

#define ROW struct source_file_row
DEFINE_SCHEMA_WITH(source_files, SCHEMA_SHARED, REQUIRED(file, KEY), REQUIRED(module, KEY),
                   OPTIONAL(checksum, MAX), OPTIONAL(newer, MAX, UNIT(FLAG)));
#undef ROW

#define ROW struct folded_row
DEFINE_SCHEMA(folded, OPTIONAL(host, KEY), OPTIONAL(program, KEY), REQUIRED(first_rank, MIN),
              REQUIRED(ranks, SUM, UNIT(COUNT)), OPTIONAL(peak_rss_bytes, SUM, UNIT(BYTES)));
#undef ROW

#define ROW struct extreme_row
DEFINE_SCHEMA(extremes, REQUIRED(table, KEY), REQUIRED(column, KEY),
              REQUIRED(by_place, KEY, UNIT(FLAG)), OPTIONAL(name, KEY), OPTIONAL(line, KEY),
              OPTIONAL(file, KEY), OPTIONAL(function, KEY), PLACE_KEY,
              REQUIRED(ranks, SUM, UNIT(COUNT)), REQUIRED(min, MIN, UNIT(NS)),
              REQUIRED(min_rank, WITH_PREVIOUS), REQUIRED(max, MAX, UNIT(NS)),
              REQUIRED(max_rank, WITH_PREVIOUS));
#undef ROW

static int64_t duration_if_any(const struct state_reader *reader, uint64_t ticks)
{
    return ticks ? reader_ns(reader, ticks) : UNKNOWN;
}

static uint64_t run_ticks(const struct process_record *process)
{
    return excess_u64(process->run_end_ticks, process->run_start_ticks);
}

static void add_startup_state(struct state_reader *reader, const char *stage, const char *activity,
                              wide_int time_ns)
{
    if (time_ns > 0)
        profile_add(reader->profile, ROWS_STARTUP_STATES,
                    &(struct startup_state_row){stage, activity, reader->process->rank, time_ns});
}

static void read_startup(struct state_reader *reader, struct rank_row *rank)
{
    const struct startup_record *startup = &reader->process->startup;
    rank->launch_ns = startup->launch_ns ? (wide_int)startup->launch_ns : UNKNOWN;
    rank->before_init_ns = rank->report_ns = rank->finalize_end_ns = UNKNOWN;
    rank->after_finalize_ns = rank->launcher_end_ns = UNKNOWN;
    if (!startup->init_began_ticks)
        return;
    rank->before_init_ns =
        (wide_int)startup->age_ns +
        reader_ns(reader, excess_u64(startup->init_began_ticks, reader->process->first_mark.ticks));
    add_startup_state(reader, STAGE_NAME_BEFORE_INIT, ACTIVITY_LOADING, startup->loading_ns);
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        add_startup_state(reader, STAGE_NAME_BEFORE_INIT, state_names[state].name,
                          reader_ns(reader, startup->before_init_ticks[state]));
        add_startup_state(reader, STAGE_NAME_INIT, state_names[state].name,
                          reader_ns(reader, startup->in_init_ticks[state]));
    }
}

static void read_process(struct state_reader *reader, const void *record)
{
    const struct process_record *process = record;
    struct job_row job = {
        .ranks = process->ranks,
        .end = process->end,
        .started_unix_s = process->started_unix_s,
        .mpi_library = known_text(process->mpi_library),
        .runs = 1,
    };
    struct rank_row rank = {
        .rank = process->rank,
        .host = known_text(process->host),
        .pid = process->pid,
        .command = known_text(process->command),
        .wall_ns = reader_ns(reader, run_ticks(process)),
        .init_ns = duration_if_any(reader, process->init_ticks),
        .finalize_ns = duration_if_any(reader, process->finalize_ticks),
        .peak_rss_bytes = process->peak_rss_bytes,
        .cores = known_text(process->cores),
        .numa_nodes = known_text(process->numa_nodes),
        .snapshot_gap_s = UNKNOWN,
        .host_cpus = process->host_cpus > 0 ? process->host_cpus : UNKNOWN,
        .unprofiled_ns = reader_ns(
            reader, excess_u64(excess_u64(process->real_end_ticks, process->real_start_ticks),
                               run_ticks(process))),
    };
    read_startup(reader, &rank);
    profile_add(reader->profile, ROWS_JOB, &job);
    profile_add(reader->profile, ROWS_RANKS, &rank);
}

static void read_source(struct state_reader *reader, const void *record)
{
    const struct source_record *source = record;
    profile_add(reader->profile, ROWS_SOURCES,
                &(struct source_row){source->name, source->status, known_text(source->reason), 1});
}

static void read_path_end(struct state_reader *reader, const void *record)
{
    const struct path_end_record *end = record;
    struct table_entry *entry = end->owner ? table_claim(&reader->path_ends, end->owner) : NULL;
    if (entry)
        entry->value = (void *)end;
}

static void read_module(struct state_reader *reader, const void *record)
{
    const struct module_record *module = record;
    struct table_entry *entry =
        module->number ? table_claim(&reader->modules, module->number) : NULL;
    if (!entry)
        return;
    char path[PATH_MAX];
    path_join(path, module->path, table_find(&reader->path_ends, module->number));
    const char *key = string_pool_intern(&reader->profile->strings,
                                         module->build_id[0] ? module->build_id : path);
    entry->value = (void *)key;
    if (key)
        profile_add(reader->profile, ROWS_MODULES, &(struct module_row){key, .path = path});
    else
        reader->profile->out_of_memory = true;
}

static void read_thread(struct state_reader *reader, const void *record)
{
    static const char *const roles[ROLE_COUNT] = {[ROLE_MAIN] = "main",
                                                  [ROLE_APPLICATION] = "application",
                                                  [ROLE_OPENMP] = "openmp",
                                                  [ROLE_OTHER] = "other",
                                                  [ROLE_HELPER] = "helper"};
    const struct thread_record *thread = record;

    uint64_t ticks[TIME_STATE_COUNT];
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        ticks[state] =
            excess_u64(thread->at_run_end_ticks[state], thread->at_run_start_ticks[state]);
    states_make_exclusive(ticks);
    uint64_t present_ticks = 0;
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        present_ticks += ticks[state];
    /* A worker's core stands idle before the first region creates it, just as between regions. */
    if (thread->role == ROLE_OPENMP)
        ticks[THREAD_IDLE] += excess_u64(run_ticks(reader->process), present_ticks);
    if (thread->role == ROLE_HELPER)
        ticks[THREAD_IDLE] = 0;

    struct thread_row row = {
        .rank = reader->process->rank,
        .thread = reader_thread_number(reader, thread->number),
        .role = roles[thread->role % ROLE_COUNT],
        .cpu_ns = thread->usage[USAGE_CPU_NS],
        .minor_faults = thread->usage[USAGE_MINOR_FAULTS],
        .major_faults = thread->usage[USAGE_MAJOR_FAULTS],
        .voluntary_switches = thread->usage[USAGE_VOLUNTARY_SWITCHES],
        .involuntary_switches = thread->usage[USAGE_INVOLUNTARY_SWITCHES],
        .cpus = known_text(thread->cpus),
        .cores = known_text(thread->cores),
        .numa_nodes = known_text(thread->numa_nodes),
    };
    profile_add(reader->profile, ROWS_THREADS, &row);
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        struct thread_state_row time =
            thread_state_row_of(row.rank, row.thread, state, reader_ns(reader, ticks[state]));
        if (time.time_ns)
            profile_add(reader->profile, ROWS_THREAD_STATES, &time);
        uint64_t wait_ticks = min_u64(thread->ledger.off_cpu.cpu_wait_ticks[state], ticks[state]);
        struct cpu_wait_row wait = {row.rank, row.thread, time.state,
                                    reader_ns(reader, wait_ticks)};
        if (wait.time_ns)
            profile_add(reader->profile, ROWS_CPU_WAITS, &wait);
    }
    struct table_entry *entry = table_claim(&reader->threads, (uint64_t)row.thread + 1);
    if (entry)
        entry->value = (void *)thread;
}

const struct source_rows job_rows = {
    .records =
        {
            {RECORD_PROCESS, sizeof(struct process_record), read_process},
            {RECORD_LAUNCH, sizeof(struct launch_record), NULL},
            {RECORD_SOURCE, sizeof(struct source_record), read_source},
            {RECORD_PATH_END, sizeof(struct path_end_record), read_path_end},
            {RECORD_MODULE, sizeof(struct module_record), read_module},
            {RECORD_THREAD, sizeof(struct thread_record), read_thread},
        },
};
