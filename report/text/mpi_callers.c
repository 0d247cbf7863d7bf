/* The call paths that led to each MPI site. */
#include "report/text/grid_major.h"
#include "report/text/hot_phrases.h"
#include "report/text/sections.h"

enum { CALLERS_PER_PATH = 3 };

struct caller_line {
    const struct mpi_caller *caller;
    const struct call_path *step;
    bool is_major;
};

static struct phrase step_cell(const struct call_path *step)
{
    struct source_place place = code_line_place(step->line);
    return place.file ? phrase_place(&place) : phrase_code(step->line->function);
}

static void fill_caller(const void *row, const void *context, struct phrase *cell)
{
    const struct caller_line *line = row;
    const struct mpi_caller *caller = line->caller;
    (void)context;
    bool is_first = line->step == caller->callers,
         estimated = caller->sum.timed_calls < caller->sum.calls;
    struct phrase blank = phrase_text("");
    *cell++ = is_first ? phrase_text(caller->name) : blank;
    *cell++ = is_first ? phrase_where(&caller->site) : blank;
    *cell++ = is_first ? phrase_estimate(phrase_time(caller->sum.time_ns), estimated) : blank;
    *cell++ = is_first ? phrase_estimate(phrase_count(caller->sum.calls), estimated) : blank;
    *cell = step_cell(line->step);
}

static bool caller_is_major(const void *row, const void *context)
{
    (void)context;
    return ((const struct caller_line *)row)->is_major;
}

/* A site in main() has no callers, and no line here. */
void text_mpi_callers(struct page *page, const struct analysis *analysis)
{
    static const struct grid_column columns[] = {
        {"Call", GRID_LABEL, false},
        {"Where", GRID_LABEL, false},
        {"Time", GRID_FIGURE, false},
        {"Calls", GRID_FIGURE, false},
        {"Called from, nearest first", GRID_NAME, false},
    };
    const struct mpi_callers *callers = &analysis->samples.mpi_callers;
    struct caller_line *lines = NULL;
    size_t count = 0, paths = 0;
    for (size_t index = 0; index < callers->count; index++) {
        const struct mpi_caller *caller = callers->items[index];
        paths += caller->callers != NULL;
        size_t depth = 0;
        for (const struct call_path *step = caller->callers; step; step = step->caller) {
            lines = arena_extend(&page->arena, lines, count, sizeof *lines);
            if (!lines)
                return;
            lines[count++] = (struct caller_line){
                caller, step, depth++ < CALLERS_PER_PATH && paths <= SHORT_TABLE_ROWS};
        }
    }
    grid_write_major(page,
                     &(struct grid){"Callers of MPI call sites", GRID_COLUMNS(columns),
                                    .key_columns = 2, GRID_ROWS(lines, count), .row_limit = count,
                                    .fill = fill_caller},
                     caller_is_major);
}
