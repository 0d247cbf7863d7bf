/* Annotated source as JSON. */
#include "report/annotate/forms.h"
#include "report/render/values.h"

static json_t *figures_value(const struct line_figures *figures)
{
    const wide_int *of = figures->of;
    return OBJECT(
        {"self_s", value_seconds(of[LINE_SELF_NS])}, {"samples", value_number(of[LINE_SAMPLES])},
        {"events", value_number(of[LINE_EVENTS])}, {"mpi_s", value_seconds(of[LINE_MPI_NS])},
        {"mpi_estimated", json_boolean(figures->mpi_estimated)},
        {"mpi_wait_s", value_seconds(of[LINE_MPI_WAIT_NS])},
        {"mpi_calls", value_number(of[LINE_MPI_CALLS])},
        {"openmp_wait_s", value_seconds(of[LINE_OPENMP_WAIT_NS])});
}

static json_t *line_value(const void *item)
{
    const struct annotated_line *line = *(const struct annotated_line *const *)item;
    const wide_int *of = line->figures.of;
    return OBJECT(
        {"line", value_number(line->number)}, {"function", value_text(line->function)},
        {NULL, figures_value(&line->figures)}, {"total_s", value_seconds(of[LINE_TOTAL_NS])},
        {"calls", value_number(of[LINE_CALLS])}, {"count", value_number(of[LINE_EXECUTIONS])});
}

static json_t *text_value(const void *item)
{
    return value_text(*(const char *const *)item);
}

static json_t *file_value(const struct annotated_file *file)
{
    static const char *const states[] = {
        [SOURCE_CURRENT] = "current", [SOURCE_UNCHECKED] = "unchecked", [SOURCE_NEWER] = "newer",
        [SOURCE_CHANGED] = "changed", [SOURCE_MISSING] = "missing",
    };
    return OBJECT({"file", value_text(file->path)}, {"read_from", value_text(file->read_from)},
                  {"state", value_text(states[file->state])},
                  {"problem", value_text(file->problem)}, {NULL, figures_value(&file->sum)},
                  {"lines", ARRAY(file->lines, file->line_count, line_value)},
                  {"text", file->state == SOURCE_MISSING
                               ? json_null()
                               : ARRAY(file->text.lines, file->text.line_count, text_value)});
}

static json_t *module_value(const void *item)
{
    const struct stale_module *module = item;
    return OBJECT({"path", value_text(module->path)}, {"problem", value_text(module->problem)});
}

json_t *annotation_value(const struct annotation *annotation)
{
    json_t *files = json_array();
    for (size_t index = 0; index < annotation->file_count; index++)
        if (annotation->files[index]->chosen)
            files = value_append(files, file_value(annotation->files[index]));
    return OBJECT({"files", files}, {"without_line", figures_value(&annotation->unplaced)},
                  {"stale_modules",
                   ARRAY(annotation->stale_modules, annotation->stale_module_count, module_value)});
}
