#include "report/tables/callers.h"

#include "report/analysis/analysis.h"
#include "report/tables/cells.h"
#include "report/tables/code_cells.h"

/* Of the text, unless all rows are asked for. */
enum { CALLERS_PER_PATH = 3, FEW_PATHS = 4, LEAST_PERCENT = 1 };

static const struct caller_names {
    const char *path, *kind, *step_path, *step_kind, *title;
} names_of[SITE_KIND_COUNT] = {
    [SITE_MPI] = {"mpi.callers", "mpi_caller", "mpi.callers.stack", "mpi_caller_step",
                  "Callers of MPI call sites"},
    [SITE_IO] = {"io.callers", "io_caller", "io.callers.stack", "io_caller_step",
                 "Callers of file I/O"},
};

/* One of the calls that led to a site. */
struct caller_step {
    const struct site_caller *caller;
    const struct code_line *line;
    size_t depth; /* 0 for the nearest */
    size_t path;  /* the position of its caller in the list of callers */
    bool is_minor;
};

struct caller_path {
    const struct site_caller *caller;
    const struct caller_step *steps;
    size_t step_count;
};

ROW_FUNCTION(describe_stack_line, const struct caller_step *step)
{
    put_line_fields(row, step->line);
}

ROW_FUNCTION(describe_path, const struct caller_path *path)
{
    const struct site_caller *caller = path->caller;
    bool estimated = caller->estimated;
    PUT(row, "name", NULL, TEXT(caller->name), .role = CELL_KEY);
    put_place(row, NULL, &caller->site);
    PUT(row, "call_path", NULL, NUMBER(row->index), .role = CELL_KEY);
    PUT(row, "calls", NULL, COUNT(caller->calls), .estimated = estimated);
    PUT(row, "time_s", NULL, TIME(caller->time_ns), .role = CELL_COST, .estimated = estimated);
    if (row->context == &names_of[SITE_IO])
        PUT(row, "before_init_s", NULL, TIME(caller->before_init_ns), .estimated = estimated);
    PUT(row, "estimated", NULL, FLAG(estimated));
    PUT(row, "stack", NULL, LIST(ITEMS(path->steps, path->step_count, describe_stack_line)));
}

ROW_FUNCTION(describe_step, const struct caller_step *step)
{
    const struct site_caller *caller = step->caller;
    bool estimated = caller->estimated;
    struct source_place place = code_line_place(step->line);
    /* Only a path's first line shows what all its lines share. */
    const char *shared = step->depth > 0 ? "" : NULL;
    PUT(row, "name", "Call", TEXT(caller->name), .label = shared);
    PUT(row, NULL, "Where", PLACE(caller->site), .label = shared);
    PUT(row, NULL, "Time", TIME(caller->time_ns), .estimated = estimated, .label = shared);
    PUT(row, NULL, NULL,
        TEXT(mpi_function_is_outside_run(caller->name) && !shared ? "outside the measured time"
                                                                  : ""),
        .page_heading = "Note");
    PUT(row, NULL, row->analysis->samples.exact_callers ? "Calls" : NULL, COUNT(caller->calls),
        .estimated = estimated, .label = shared);
    PUT(row, "call_path", NULL, NUMBER(step->path), .role = CELL_KEY);
    PUT(row, "depth", NULL, NUMBER(step->depth), .role = CELL_KEY);
    PUT(row, NULL, "Called from, nearest first", PLACE(place), .role = CELL_KEY, .can_be_cut = true,
        .label = LABEL(row, place.file ? phrase_place(&place) : phrase_code(step->line->function)));
    put_line_fields(row, step->line);
    row->is_minor = step->is_minor;
}

/* A run that did not ask for callers is shown only a few, of sites that take time and that lie in a
 * library or have several. */
static bool is_minor(struct report_tables *tables, enum site_kind kind,
                     const struct site_caller *caller, size_t shown_paths)
{
    const struct analysis *analysis = tables->analysis;
    if (analysis->samples.exact_callers)
        return shown_paths >= SHORT_TABLE_ROWS;
    if (shown_paths >= FEW_PATHS || mpi_function_is_outside_run(caller->name) ||
        caller->time_ns <= analysis->job.time.measured_ns / 100 * LEAST_PERCENT)
        return true;
    struct site_callers all = callers_of_site(&analysis->samples.callers, kind, caller->name,
                                              &caller->site, UNKNOWN, &tables->arena);
    return all.count == 1 && !(all.items[0].path && code_library_caller(all.items[0].path));
}

/* After the nearest caller, the text goes on at the library function that the user called. */
static size_t count_passed_over(const struct call_path *path)
{
    const struct call_path *own = code_own_step(path);
    size_t count = 0;
    for (; path && path != own; path = path->caller)
        count++;
    return path ? excess_u64(count, 2) : 0;
}

/* A site in main() has no callers, and so no steps. */
static void add_paths(struct report_tables *tables, enum site_kind kind,
                      struct site_callers callers)
{
    const struct caller_names *names = &names_of[kind];
    size_t count = 0, shown_paths = 0;
    for (size_t index = 0; index < callers.count; index++)
        for (const struct call_path *at = callers.items[index].path; at; at = at->caller)
            count++;
    struct caller_path *paths = arena_array(&tables->arena, callers.count, sizeof *paths);
    struct caller_step *steps = arena_array(&tables->arena, count, sizeof *steps), *next = steps;
    if (!paths || !steps)
        return;
    bool has_estimates = false;
    for (size_t index = 0; index < callers.count; index++) {
        const struct site_caller *caller = &callers.items[index];
        bool is_shown = caller->path && !is_minor(tables, kind, caller, shown_paths);
        shown_paths += is_shown;
        has_estimates |= is_shown && caller->calls == UNKNOWN;
        size_t depth = 0, passed_over = count_passed_over(caller->path);
        for (const struct call_path *at = caller->path; at; at = at->caller, depth++) {
            bool is_near =
                depth == 0 || (depth > passed_over && depth - passed_over < CALLERS_PER_PATH);
            next[depth] =
                (struct caller_step){caller, at->line, depth, index, !is_shown || !is_near};
        }
        paths[index] = (struct caller_path){caller, next, depth};
        next += depth;
    }
    ADD_TABLE(tables, names->path, names->kind, NULL, ITEMS(paths, callers.count, describe_path),
              .context = names);
    ADD_TABLE(tables, names->step_path, names->step_kind, names->title,
              ITEMS(steps, count, describe_step), .form = TABLE_NESTED, .key_columns = 2);
    if (has_estimates)
        tables_note(tables, ESTIMATE_MARK " ",
                    "A site's time is divided by the stacks of a few calls; --stacks takes all.");
}

void tables_add_callers(struct report_tables *tables, enum site_kind kind)
{
    static const struct code_function no_function;
    static const struct code_line no_line = {&no_function, NULL, UNKNOWN};
    static const struct call_path unknown = {.line = &no_line};
    const struct sample_analysis *samples = &tables->analysis->samples;
    if (samples->whole_stacks || samples->callers.of_kind[kind].count > 0)
        add_paths(tables, kind,
                  callers_above_sites(&samples->callers, kind, &unknown, &tables->arena));
    else
        tables_add_unmeasured(tables, names_of[kind].path);
}
