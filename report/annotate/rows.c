#include "report/annotate/rows.h"

#include "report/render/json.h"
#include "report/tables/code_cells.h"

/* Of a sum of lines, people see only the times, and scripts get nothing that cannot be summed. */
static void put_figures(struct table_row *row, const struct line_figures *figures, bool is_line)
{
    const struct analysis *analysis = analysis_by_place(row->analysis);
    const wide_int *of = figures->of;
    const char *event =
        analysis->samples.has_events ? row_keep_label(row, phrase_event(&analysis->samples)) : NULL;
    PUT(row, NULL, "Share", SHARE(line_figures_cost_ns(figures), analysis->job.time.measured_ns),
        .blank_if_zero = is_line);
    PUT(row, "self_s", "Time", TIME(of[LINE_SELF_NS]));
    PUT(row, "samples", is_line ? "Samples" : NULL, COUNT(of[LINE_SAMPLES]));
    PUT(row, "events", is_line ? event : NULL, COUNT(of[LINE_EVENTS]));
    if (is_line)
        PUT(row, "total_s", "Total", TIME(of[LINE_TOTAL_NS]));
    PUT(row, "mpi_s", "MPI", TIME(of[LINE_MPI_NS]), .estimated = figures->mpi_estimated);
    PUT(row, "mpi_estimated", NULL, FLAG(figures->mpi_estimated));
    PUT(row, "mpi_wait_s", is_line ? "MPI wait" : NULL, TIME(of[LINE_MPI_WAIT_NS]),
        .estimated = true, .blank_if_zero = true);
    PUT(row, "mpi_calls", is_line ? "MPI calls" : NULL, COUNT(of[LINE_MPI_CALLS]));
    if (is_line)
        PUT(row, "mpi_below_s", "MPI below", TIME(of[LINE_MPI_BELOW_NS]),
            .estimated = figures->mpi_below_estimated);
    PUT(row, "openmp_wait_s", "OpenMP wait", TIME(of[LINE_OPENMP_WAIT_NS]));
    PUT(row, "io_s", "I/O", TIME(of[LINE_IO_NS]), .estimated = figures->io_estimated);
    PUT(row, "io_estimated", NULL, FLAG(figures->io_estimated));
    PUT(row, "offload_s", "Offload", TIME(of[LINE_OFFLOAD_NS]), .estimated = true);
    PUT(row, "blocked_s", "Blocked", TIME(of[LINE_BLOCKED_NS]), .estimated = true);
}

ROW_FUNCTION(describe_line, const struct annotated_line *line)
{
    PUT(row, "line", NULL, NUMBER(line->number));
    PUT(row, "function", NULL, TEXT(line->function));
    put_figures(row, &line->figures, true);
    PUT(row, "calls", "Calls", COUNT(line->figures.of[LINE_CALLS]));
    PUT(row, "count", "Count", COUNT(line->figures.of[LINE_EXECUTIONS]),
        .label = line->figures.executions_lost ? "?" : NULL);
    PUT(row, "entry", "In library", FUNCTION(line->entry));
}

ROW_FUNCTION(describe_text, const char *text)
{
    PUT(row, "", NULL, TEXT(text));
}

/* One that was not chosen has no cells. */
ROW_FUNCTION(describe_file, const struct annotated_file *file)
{
    static const char *const states[] = {
        [SOURCE_CURRENT] = "current", [SOURCE_UNCHECKED] = "unchecked", [SOURCE_NEWER] = "newer",
        [SOURCE_CHANGED] = "changed", [SOURCE_MISSING] = "missing",
    };
    if (!file->chosen)
        return;
    PUT(row, "file", "File", NAME(file->path));
    PUT(row, "read_from", NULL, TEXT(file->read_from));
    PUT(row, "state", NULL, TEXT(states[file->state]));
    PUT(row, "problem", NULL, TEXT(file->problem));
    put_figures(row, &file->sum, false);
    PUT(row, "lines", NULL, LIST(POINTERS(file->lines, file->line_count, describe_line)));
    if (file->state == SOURCE_MISSING)
        PUT(row, "text", NULL, NO_OBJECT);
    else
        PUT(row, "text", NULL,
            VALUES(POINTERS(file->text.lines, file->text.line_count, describe_text)));
}

ROW_FUNCTION(describe_module, const struct stale_module *module)
{
    PUT(row, "path", NULL, TEXT(module->path));
    PUT(row, "problem", NULL, TEXT(module->problem));
}

struct report_table annotation_chosen_files(const struct annotation *annotation,
                                            struct arena *arena)
{
    const struct annotated_file **chosen =
        arena_array(arena, annotation->file_count, sizeof(void *));
    size_t count = 0;
    for (size_t index = 0; chosen && index < annotation->file_count; index++)
        if (annotation->files[index]->chosen)
            chosen[count++] = annotation->files[index];
    return (struct report_table){.title = "Source files",
                                 .rows = POINTERS(chosen, count, describe_file),
                                 .is_redundant = count <= 1,
                                 .analysis = annotation->analysis};
}

struct report_table annotation_lines(const struct annotated_file *file,
                                     const struct analysis *analysis)
{
    return (struct report_table){.rows = POINTERS(file->lines, file->line_count, describe_line),
                                 .analysis = analysis};
}

json_t *annotation_value(const struct annotation *annotation)
{
    struct table_row row = {.analysis = annotation->analysis};
    PUT(&row, "files", NULL,
        LIST(POINTERS(annotation->files, annotation->file_count, describe_file)));
    size_t object = row_open_object(&row, "without_line");
    put_figures(&row, &annotation->unplaced, false);
    row_close_object(&row, object);
    PUT(&row, "stale_modules", NULL,
        LIST(ITEMS(annotation->stale_modules, annotation->stale_module_count, describe_module)));
    return json_of_row(&row);
}
