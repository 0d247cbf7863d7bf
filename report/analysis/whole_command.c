#include "report/analysis/whole_command.h"

#include "report/base/figures.h"

static const struct stage_time unknown_stages[STAGE_COUNT] = {
    {"launch", "launcher", UNKNOWN, UNKNOWN},
    {STAGE_NAME_BEFORE_INIT, "before MPI_Init", UNKNOWN, UNKNOWN},
    {STAGE_NAME_INIT, "MPI_Init", UNKNOWN, UNKNOWN},
    {"run", "run", UNKNOWN, UNKNOWN},
    {"finalize", "MPI_Finalize", UNKNOWN, UNKNOWN},
    {"report", "mpiprof's report", UNKNOWN, UNKNOWN},
    {"after_finalize", "after MPI_Finalize", UNKNOWN, UNKNOWN},
    {"launcher_end", "until the launcher ended", UNKNOWN, UNKNOWN},
};

static wide_int known_sum(wide_int a, wide_int b)
{
    return numbers_sum(figure_max(a, 0), figure_max(b, 0));
}

/* Only ranks on the host of `mpiprof run` know the launcher's time. */
static wide_int arrival_ns(const struct rank_row *rank, bool all_know_launch)
{
    return known_sum(all_know_launch ? rank->launch_ns : 0, rank->before_init_ns);
}

static wide_int run_ns(const struct rank_row *rank)
{
    return known_sum(rank->wall_ns, rank->unprofiled_ns);
}

static wide_int ending_ns(const struct rank_row *rank)
{
    return rank->report_ns > 0 ? known_sum(rank->finalize_end_ns, rank->after_finalize_ns)
                               : UNKNOWN;
}

static void set_stage(struct whole_command *command, enum stage stage, const struct rank_row *rank,
                      wide_int time_ns)
{
    command->stages[stage].time_ns = time_ns;
    command->stages[stage].rank = time_ns == UNKNOWN ? UNKNOWN : rank->rank;
}

static void find_stages(struct whole_command *command, const struct job_summary *job)
{
    const struct rank_summary *end = job->ranks + job->rank_count - (job->folded_ranks != 0);
    const struct rank_row *last_in = job->ranks->row, *longest = last_in, *last_out = last_in;
    const struct rank_row *launched = last_in;
    bool all_know_launch = true, all_began = true;
    for (const struct rank_summary *rank = job->ranks; rank < end; rank++) {
        all_know_launch &= rank->row->launch_ns > 0;
        all_began &= rank->row->before_init_ns > 0 && rank->row->init_ns > 0;
    }
    if (!all_began)
        return;
    for (const struct rank_summary *summary = job->ranks; summary < end; summary++) {
        const struct rank_row *rank = summary->row;
        if (arrival_ns(rank, all_know_launch) > arrival_ns(last_in, all_know_launch))
            last_in = rank;
        launched = rank->launch_ns > launched->launch_ns ? rank : launched;
        longest = run_ns(rank) > run_ns(longest) ? rank : longest;
        last_out = ending_ns(rank) > ending_ns(last_out) ? rank : last_out;
    }
    launched = last_in->launch_ns > 0 ? last_in : launched;
    if (launched->launch_ns > 0)
        set_stage(command, STAGE_LAUNCH, launched, launched->launch_ns);
    set_stage(command, STAGE_BEFORE_INIT, last_in, last_in->before_init_ns);
    set_stage(command, STAGE_INIT, last_in, last_in->init_ns);
    set_stage(command, STAGE_RUN, longest, run_ns(longest));
    set_stage(command, STAGE_FINALIZE, longest, longest->finalize_ns);
    command->has_end = ending_ns(last_out) != UNKNOWN;
    if (command->has_end) {
        set_stage(command, STAGE_FINALIZE, longest,
                  known_sum(longest->finalize_ns, last_out->finalize_end_ns));
        set_stage(command, STAGE_REPORT, last_out, last_out->report_ns);
        set_stage(command, STAGE_AFTER_FINALIZE, last_out, last_out->after_finalize_ns);
        set_stage(command, STAGE_LAUNCHER_END, last_out, last_out->launcher_end_ns);
    }
    command->total_ns = whole_command_ns(command, STAGE_LAUNCH, STAGE_LAUNCHER_END);
}

/* NULL for a stage of a later version. */
static const struct stage_time *stage_named(const struct whole_command *command, const char *name)
{
    for (int stage = STAGE_BEFORE_INIT; stage <= STAGE_INIT; stage++)
        if (strcmp(command->stages[stage].name, name) == 0)
            return &command->stages[stage];
    return NULL;
}

static const char *label_of_activity(const char *name)
{
    static const char *const labels[SAMPLE_STATE_COUNT + 1] = {
        [THREAD_USEFUL] = "computing",
        [THREAD_MPI] = "on a CPU in MPI",
        [THREAD_OPENMP_WAIT] = "waiting in OpenMP",
        [THREAD_OPENMP_OVERHEAD] = "in OpenMP's runtime",
        [THREAD_IO] = "in file I/O",
        [THREAD_OFFLOAD] = "waiting for a device",
        [THREAD_BLOCKED] = "blocked",
        [THREAD_CPU_WAIT] = "waiting for a core"};
    if (strcmp(name, ACTIVITY_LOADING) == 0)
        return "loading, or in a wrapper script";
    const char *label = labels[state_named(name)];
    return label ? label : "in an unknown state";
}

static int by_stage_and_activity_time(const void *left, const void *right)
{
    const struct startup_activity *a = left, *b = right;
    int order = (a->stage > b->stage) - (a->stage < b->stage);
    if (!order)
        order = figure_order(b->time_ns, a->time_ns);
    return order ? order : name_order(a->name, b->name);
}

static void sum_activities(struct whole_command *command, const struct profile *profile)
{
    FOR_EACH_ROW (startup_state_row, row, profile, ROWS_STARTUP_STATES) {
        struct startup_activity example = {stage_named(command, row->stage), row->activity,
                                           .label = label_of_activity(row->activity)};
        struct startup_activity *sum =
            example.stage ? catalogue_item(&command->activities, &example) : NULL;
        if (!sum)
            continue;
        figure_add(&sum->time_ns, row->time_ns);
        figure_add(&sum->own_ns, row->rank == sum->stage->rank ? row->time_ns : 0);
    }
    catalogue_close(&command->activities, by_stage_and_activity_time);
}

static int by_stage_and_function_time(const void *left, const void *right)
{
    const struct startup_function *a = left, *b = right;
    int order = (a->stage > b->stage) - (a->stage < b->stage);
    if (!order)
        order = figure_order(b->time_ns, a->time_ns);
    return order ? order : code_function_order(a->function, b->function);
}

struct line_time {
    const struct startup_function *function;
    const struct code_line *line;
    wide_int time_ns;
};

static void add_own_sample(struct whole_command *command, const struct stage_time *stage,
                           struct own_call call, wide_int time_ns, struct catalogue *lines)
{
    struct startup_function *function =
        catalogue_item(&command->own_functions,
                       &(struct startup_function){stage, .function = own_call_function(call)});
    struct line_time *sum =
        function ? catalogue_item(lines, &(struct line_time){function, call.step->line, 0}) : NULL;
    if (!sum)
        return;
    figure_add(&function->own_ns, time_ns);
    figure_add(&sum->time_ns, time_ns);
    if (sum->time_ns > function->line_ns) {
        function->line = sum->line;
        function->line_ns = sum->time_ns;
    }
}

static void sum_functions(struct whole_command *command, const struct code *code,
                          struct arena *arena)
{
    struct catalogue lines = CATALOGUE_OF(struct line_time, time_ns, arena);
    FOR_EACH_ROW (startup_sample_row, row, code->profile, ROWS_STARTUP_SAMPLES) {
        static const struct code_function unknown_code;
        const struct call_path *path = code_listed_path(code, row->stack);
        struct startup_function example = {stage_named(command, row->stage),
                                           .function = path ? path->line->function : &unknown_code};
        struct startup_function *sum =
            example.stage ? catalogue_item(&command->functions, &example) : NULL;
        if (!sum)
            continue;
        figure_add(&sum->samples, row->samples);
        figure_add(&sum->time_ns, row->time_ns);
        struct own_call call = own_call_of(row->rank == sum->stage->rank ? path : NULL);
        if (call.step)
            add_own_sample(command, sum->stage, call, row->time_ns, &lines);
    }
    catalogue_close(&lines, NULL);
    catalogue_close(&command->own_functions, NULL);
    catalogue_close(&command->functions, by_stage_and_function_time);
}

struct whole_command whole_command_analyse(const struct job_summary *job, const struct code *code,
                                           struct arena *arena)
{
    struct whole_command command = {
        .stages = arena_array(arena, 1, sizeof unknown_stages),
        .total_ns = UNKNOWN,
        .activities = CATALOGUE_OF(struct startup_activity, label, arena),
        .functions = CATALOGUE_OF(struct startup_function, samples, arena),
        .own_functions = CATALOGUE_OF(struct startup_function, samples, arena),
    };
    if (arena->out_of_memory)
        return command;
    memcpy(command.stages, unknown_stages, sizeof unknown_stages);
    find_stages(&command, job);
    sum_activities(&command, code->profile);
    sum_functions(&command, code, arena);
    return command;
}

wide_int whole_command_ns(const struct whole_command *command, enum stage first, enum stage last)
{
    wide_int sum_ns = 0;
    for (size_t stage = first; stage <= last; stage++)
        sum_ns = known_sum(sum_ns, command->stages[stage].time_ns);
    return sum_ns;
}

const struct startup_activity *whole_command_main_activity(const struct whole_command *command,
                                                           enum stage stage)
{
    const struct startup_activity *longest = NULL;
    for (size_t index = 0; index < command->activities.count; index++) {
        const struct startup_activity *each = command->activities.items[index];
        if (each->stage == &command->stages[stage] &&
            each->own_ns > (longest ? longest->own_ns : 0))
            longest = each;
    }
    return longest;
}

const struct startup_function *whole_command_hottest(const struct whole_command *command,
                                                     enum stage stage)
{
    const struct startup_function *hottest = NULL;
    for (size_t index = 0; index < command->own_functions.count; index++) {
        const struct startup_function *each = command->own_functions.items[index];
        if (each->stage == &command->stages[stage] && each->line &&
            (!hottest || each->own_ns > hottest->own_ns))
            hottest = each;
    }
    return hottest;
}

struct phrase phrase_startup_function(const struct startup_function *hot)
{
    return phrase_own_call(startup_entry(hot), hot->line);
}
