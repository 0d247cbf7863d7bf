#include "report/annotate/text.h"

#include "report/annotate/annotation.h"
#include "report/annotate/rows.h"
#include "report/base/figures.h"
#include "report/base/legible.h"
#include "report/render/page.h"
#include "report/render/text.h"
#include "report/text/sections.h"

#include <string.h>

enum { CONTEXT_LINES = 3, HOT_PERCENT = 5, FIGURE_COLUMNS = 28 };

/* One source file as text, with its figures in columns to the left. */
struct listing {
    struct page *page;
    const struct annotated_file *file;
    struct report_table lines;
    int widths[MOST_CELLS]; /* 0 for a cell that is not shown, or is empty in every line */
    int number_width;
};

static struct phrase heading_of(const struct cell *cell)
{
    return phrase_format("%s", cell->heading);
}

/* Most lines lack most figures, so an unknown one is left blank. */
static struct phrase figure_of_line(const struct cell *cell)
{
    return cell_is_known(cell) || cell->label ? phrase_keep_end(text_of_cell(cell), FIGURE_COLUMNS)
                                              : (struct phrase){""};
}

static void measure_columns(struct listing *listing)
{
    const struct annotated_file *file = listing->file;
    for (size_t index = 0; index < file->line_count; index++) {
        struct table_row row;
        table_read(&listing->lines, &listing->lines.rows, index, WITHOUT_LABELS, &row);
        for (size_t column = 0; column < row.count; column++) {
            const struct cell *cell = &row.cells[column];
            size_t width = cell->heading ? strlen(figure_of_line(cell).text) : 0;
            if (width > (size_t)listing->widths[column])
                listing->widths[column] = (int)max_u64(width, strlen(heading_of(cell).text));
        }
    }
    uint64_t last =
        max_u64(file->text.line_count, (uint64_t)file->lines[file->line_count - 1]->number);
    listing->number_width = (int)max_u64(strlen("Line"), strlen(phrase_number((int64_t)last).text));
}

/* `index` is among the lines with figures. With no `spell`, the columns are blank. */
static void write_margin(const struct listing *listing, size_t index,
                         struct phrase (*spell)(const struct cell *), const char *number)
{
    struct table_row row;
    table_read(&listing->lines, &listing->lines.rows, index, WITHOUT_LABELS, &row);
    for (size_t column = 0; column < row.count; column++)
        if (listing->widths[column])
            fprintf(listing->page->stream, "%*s  ", listing->widths[column],
                    spell ? spell(&row.cells[column]).text : "");
    fprintf(listing->page->stream, "%*s", listing->number_width, number);
}

/* `figures` is the line's entry in the file's list, or NULL if it has none. */
static void write_line(const struct listing *listing, int64_t number,
                       struct annotated_line **figures)
{
    const struct annotated_line *line = figures ? *figures : NULL;
    FILE *stream = listing->page->stream;
    const struct source_text *text = &listing->file->text;
    bool is_hot = line && line_figures_cost_ns(&line->figures) >
                              listing->lines.analysis->job.time.measured_ns / 100 * HOT_PERCENT;
    if (is_hot)
        page_style(listing->page, "1");
    write_margin(listing, line ? (size_t)(figures - listing->file->lines) : 0,
                 line ? figure_of_line : NULL, phrase_number(number).text);
    if ((uint64_t)number <= text->line_count) {
        fputs(text->lines[number - 1][0] ? " | " : " |", stream);
        legible_write_source(stream, text->lines[number - 1]);
    } else if (line && line->function) {
        fprintf(stream, "   (in %s)",
                phrase_function(&(struct source_place){.function = line->function}).text);
    }
    if (is_hot)
        page_style(listing->page, "0");
    fputc('\n', stream);
}

/* The lines between two that have figures, of which so many are kept at each end. */
static void write_between(const struct listing *listing, int64_t after, int64_t before,
                          int64_t kept_first, int64_t kept_last)
{
    bool is_whole = listing->file->named || listing->page->options.all_rows;
    int64_t last = (int64_t)min_u64((uint64_t)before - 1, listing->file->text.line_count);
    for (int64_t number = after; number++ < last;) {
        if (!is_whole && number - after > kept_first && last - number > kept_last) {
            write_margin(listing, 0, NULL, "...");
            fputc('\n', listing->page->stream);
            number = last - kept_last;
        } else {
            write_line(listing, number, NULL);
        }
    }
}

static void listing_write(struct page *page, const struct annotated_file *file,
                          const struct analysis *analysis)
{
    struct listing listing = {
        .page = page, .file = file, .lines = annotation_lines(file, analysis)};
    measure_columns(&listing);
    write_margin(&listing, 0, heading_of, "Line");
    fputc('\n', page->stream);
    int64_t written = 0;
    for (size_t index = 0; index < file->line_count; index++) {
        const struct annotated_line *line = file->lines[index];
        write_between(&listing, written, line->number, index ? CONTEXT_LINES : 0, CONTEXT_LINES);
        write_line(&listing, line->number, &file->lines[index]);
        written = line->number;
    }
    if ((uint64_t)written < file->text.line_count)
        write_between(&listing, written, INT64_MAX, CONTEXT_LINES, 0);
}

static void write_remarks(struct page *page, const struct annotation *annotation)
{
    const struct analysis *analysis = annotation->analysis;
    wide_int blocked_ns = figure_max(annotation->unplaced.of[LINE_BLOCKED_NS], 0);
    wide_int unplaced_ns = line_figures_cost_ns(&annotation->unplaced) - blocked_ns;
    if (unplaced_ns > 0)
        page_paragraph(page, "", "%s (%s) is in code with no line, such as that built without -g.",
                       phrase_time(unplaced_ns).text,
                       phrase_share(unplaced_ns, analysis->job.time.measured_ns).text);
    if (blocked_ns > analysis->job.time.measured_ns / 100)
        page_paragraph(page, "", "%s (%s) is blocked time with no known line.",
                       phrase_time(blocked_ns).text,
                       phrase_share(blocked_ns, analysis->job.time.measured_ns).text);
    if (!analysis->samples.measured)
        page_paragraph(page, "", "The job was not sampled, so lines have no time of their own.");
    text_first_remarks(page, analysis_of_job(analysis));
    for (size_t index = 0; index < annotation->stale_module_count; index++)
        page_paragraph(page, "Note: ", "the binary %s %s. The figures are of the build that ran.",
                       annotation->stale_modules[index].path,
                       annotation->stale_modules[index].problem);
}

static void write_file_heading(struct page *page, const struct annotated_file *file)
{
    static const char *const warnings[] = {
        [SOURCE_UNCHECKED] = "the job could not read this source, so a change cannot be ruled out.",
        [SOURCE_NEWER] = "this source is newer than the binary that ran. If it was changed, "
                         "figures may stand beside the wrong lines.",
        [SOURCE_CHANGED] = "this source has changed since the run, so figures may stand beside the "
                           "wrong lines.",
    };
    fputc('\n', page->stream);
    page_style(page, "1");
    legible_write(page->stream, file->path, "");
    page_style(page, "0");
    if (strcmp(file->read_from, file->path) != 0) {
        fputs(", read from ", page->stream);
        legible_write(page->stream, file->read_from, "");
    }
    fputc('\n', page->stream);
    if (file->state == SOURCE_MISSING)
        page_paragraph(page, "Warning: ",
                       "this source is missing (%s). If it has moved, give its path or folder "
                       "after the profile.",
                       file->problem);
    else if (file->state != SOURCE_CURRENT)
        page_paragraph(page, "Warning: ", "%s", warnings[file->state]);
}

bool annotation_write_text(const struct annotation *annotation, struct text_options options,
                           FILE *stream)
{
    const struct analysis *analysis = annotation->analysis;
    struct page page = page_open(stream, options);
    const char *command = analysis->job.command ? analysis->job.command : "(unknown command)";
    fprintf(stream, "%s\n", phrase_keep_start(command, PAGE_COLUMNS).text);
    bool selects = options.selected && options.selected[0];
    page_paragraph(&page, "", "Figures are summed over %s%s. A share is of their %s.",
                   selects ? "the threads of" : "all ranks and threads",
                   selects ? options.selected : "",
                   phrase_time(analysis->job.time.measured_ns).text);
    write_remarks(&page, annotation);
    struct report_table files = annotation_chosen_files(annotation, &page.arena);
    text_table_write(&page, &files);
    for (size_t index = 0; index < annotation->file_count; index++)
        if (annotation->files[index]->chosen) {
            write_file_heading(&page, annotation->files[index]);
            listing_write(&page, annotation->files[index], analysis);
        }
    return page_close(&page);
}
