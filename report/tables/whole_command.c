/* The stages of the whole command, and what the ranks did before the run. */
#include "report/tables/cells.h"
#include "report/tables/code_cells.h"
#include "report/tables/subjects.h"

#include <stdlib.h>

ROW_FUNCTION(describe_stage, const struct stage_time *stage)
{
    PUT(row, "name", "Stage", TEXT(stage->name), .role = CELL_KEY, .label = stage->label);
    PUT(row, "time_s", "Time", TIME(stage->time_ns), .role = CELL_COST);
    PUT(row, NULL, "Share", SHARE(stage->time_ns, row->analysis->command.total_ns));
    PUT(row, "rank", "On rank", RANK(stage->rank));
}

static void put_stage(struct table_row *row, const struct stage_time *stage)
{
    PUT(row, "stage", "Stage", TEXT(stage->name), .role = CELL_KEY, .label = stage->label);
}

ROW_FUNCTION(describe_activity, const struct startup_activity *activity)
{
    put_stage(row, activity->stage);
    PUT(row, "name", "State", TEXT(activity->name), .role = CELL_KEY, .label = activity->label);
    PUT(row, "time_s", "Time", TIME(activity->time_ns), .role = CELL_COST);
}

ROW_FUNCTION(describe_function, const struct startup_function *hot)
{
    put_stage(row, hot->stage);
    put_code_name(row, "Function", hot->function);
    put_code_home(row, "In", hot->function);
    put_code_fields(row, hot->function);
    PUT(row, "self_s", "Time", TIME(hot->time_ns), .role = CELL_COST, .csv_column = "time_s");
    PUT(row, "samples", "Samples", COUNT(hot->samples));
}

static int longest_first(const void *left, const void *right)
{
    const struct startup_function *a = *(void *const *)left, *b = *(void *const *)right;
    int order = figure_order(b->time_ns, a->time_ns);
    if (!order)
        order = name_order(a->stage->name, b->stage->name);
    return order ? order : code_function_order(a->function, b->function);
}

void whole_command_tables(struct report_tables *tables, const struct analysis *analysis)
{
    enum { SHORT_IS_ONE_IN = 100 };
    const struct whole_command *command = &analysis->command;
    if (command->total_ns == UNKNOWN && !command->activities.count) {
        tables_add_unmeasured(tables, "command");
        return;
    }
    size_t count = command->functions.count, known_count = 0;
    struct stage_time *known = arena_array(&tables->arena, STAGE_COUNT, sizeof *known);
    const struct startup_function **functions = arena_array(&tables->arena, count, sizeof(void *));
    if (!known || !functions)
        return;
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        if (command->stages[stage].time_ns != UNKNOWN)
            known[known_count++] = command->stages[stage];
    for (size_t index = 0; index < count; index++)
        functions[index] = command->functions.items[index];
    qsort(functions, count, sizeof(void *), longest_first);
    bool is_short = whole_command_ns(command, STAGE_BEFORE_INIT, STAGE_INIT) <
                    command->total_ns / SHORT_IS_ONE_IN;

    ADD_TABLE(tables, "command.stages", "stage", "The whole command",
              ITEMS(command->stages, STAGE_COUNT, describe_stage),
              .shown = ITEMS(known, known_count, describe_stage));
    ADD_TABLE(tables, "command.startup_states", "startup_state",
              "States of the start-up, one thread of each rank",
              POINTERS((struct startup_activity **)command->activities.items,
                       command->activities.count, describe_activity),
              .key_columns = 2, .is_redundant = is_short);
    if (!analysis->samples.measured) {
        tables_add_unmeasured(tables, "command.startup_functions");
        return;
    }
    ADD_TABLE(tables, "command.startup_functions", "startup_function",
              "Hot functions of the start-up", POINTERS(functions, count, describe_function),
              .key_columns = 2, .row_limit = SHORT_TABLE_ROWS, .sums_cost = true,
              .is_redundant = is_short);
}
