/* The table of OpenMP tasks. */
#include "report/text/sections.h"

/* Left empty where there are none, so that a column with none is left out. */
static struct phrase count_if_any(wide_int count)
{
    return count > 0 ? phrase_count(count) : phrase_text("");
}

static void fill_task(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct task_summary *task = row;
    wide_int creation_ns = task->creation_ns == UNKNOWN || task->count == 0
                               ? UNKNOWN
                               : task->creation_ns / task->count;
    *cell++ = phrase_where(&task->key->place);
    *cell++ = phrase_count(task->count);
    *cell++ = phrase_time(task->run_ns);
    *cell++ = phrase_time(task->sum.least_run_ns);
    *cell++ = phrase_time(task->mean_run_ns);
    *cell++ = phrase_time(task->sum.most_run_ns);
    *cell++ = phrase_estimate(phrase_time(creation_ns), task->creation_estimated);
    *cell++ = phrase_count(task->threads);
    *cell++ = count_if_any(task->sum.undeferred);
    *cell++ = count_if_any(task->sum.untied);
    *cell++ = count_if_any(task->sum.detached);
    *cell++ = count_if_any(task->not_run);
    *cell = count_if_any(task->sum.dependences);
}

static wide_int task_run_ns(const void *row)
{
    return ((const struct task_summary *)row)->run_ns;
}

void text_openmp_tasks(struct page *page, const struct analysis *analysis)
{
    static const struct grid_column columns[] = {
        {"Created at", GRID_LABEL, false},     {"Count", GRID_FIGURE, false},
        {"Run time", GRID_FIGURE, false},      {"Shortest", GRID_FIGURE, false},
        {"Mean", GRID_FIGURE, false},          {"Longest", GRID_FIGURE, false},
        {"To create one", GRID_FIGURE, false}, {"Threads", GRID_FIGURE, false},
        {"Undeferred", GRID_FIGURE, true},     {"Untied", GRID_FIGURE, false},
        {"Detached", GRID_FIGURE, false},      {"Not run", GRID_FIGURE, false},
        {"Dependences", GRID_FIGURE, false}};
    grid_write(page, &(struct grid){"OpenMP tasks", GRID_COLUMNS(columns), .key_columns = 1,
                                    GRID_ROWS(analysis->tasks.items, analysis->tasks.count),
                                    .row_limit = TABLE_ROWS, .fill = fill_task,
                                    .amount = task_run_ns, .spell_amount = phrase_time});
}
