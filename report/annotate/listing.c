#include "report/annotate/listing.h"

#include "report/base/legible.h"
#include "report/tables/code_phrases.h"

#include <string.h>

enum { CONTEXT_LINES = 3, HOT_PERCENT = 5 };

/* The figures' columns, and one for the line's cost as a share of all thread time. */
enum { SHARE_COLUMN = LINE_FIGURE_COUNT, COLUMN_COUNT };

static const struct {
    int figure;
    const char *heading; /* NULL for the event's name */
    struct phrase (*spell)(wide_int);
} columns[COLUMN_COUNT] = {
    {SHARE_COLUMN, "Share", NULL},
    {LINE_SELF_NS, "Time", phrase_time},
    {LINE_SAMPLES, "Samples", phrase_count},
    {LINE_EVENTS, NULL, phrase_count},
    {LINE_TOTAL_NS, "Total", phrase_time},
    {LINE_MPI_NS, "MPI", phrase_time},
    {LINE_MPI_WAIT_NS, "MPI wait", phrase_time},
    {LINE_MPI_CALLS, "MPI calls", phrase_count},
    {LINE_OPENMP_WAIT_NS, "OpenMP wait", phrase_time},
    {LINE_CALLS, "Calls", phrase_count},
    {LINE_EXECUTIONS, "Count", phrase_count},
};

struct listing {
    struct page *page;
    const struct annotated_file *file;
    const struct analysis *analysis;
    int widths[COLUMN_COUNT]; /* 0 for a column that is empty in this file */
    int number_width;
};

static struct phrase heading_of(const struct listing *listing, size_t column)
{
    return columns[column].heading ? phrase_text(columns[column].heading)
                                   : phrase_event(&listing->analysis->samples);
}

static struct phrase cell_of(const struct listing *listing, const struct line_figures *figures,
                             size_t column)
{
    int figure = columns[column].figure;
    wide_int amount = figure == SHARE_COLUMN ? line_figures_cost_ns(figures) : figures->of[figure];
    if (figure == LINE_EXECUTIONS && figures->executions_lost)
        return phrase_text("?");
    if (amount == UNKNOWN ||
        (amount == 0 && (figure == SHARE_COLUMN || figure == LINE_MPI_WAIT_NS)))
        return phrase_text("");
    if (figure == SHARE_COLUMN)
        return phrase_share(amount, listing->analysis->job.time.measured_ns);
    return phrase_estimate(columns[column].spell(amount),
                           figure == LINE_MPI_WAIT_NS ||
                               (figure == LINE_MPI_NS && figures->mpi_estimated));
}

static void measure_columns(struct listing *listing)
{
    const struct annotated_file *file = listing->file;
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        size_t width = 0;
        for (size_t index = 0; index < file->line_count; index++)
            width =
                max_u64(width, strlen(cell_of(listing, &file->lines[index]->figures, column).text));
        listing->widths[column] =
            width ? (int)max_u64(width, strlen(heading_of(listing, column).text)) : 0;
    }
    uint64_t last =
        max_u64(file->text.line_count, (uint64_t)file->lines[file->line_count - 1]->number);
    listing->number_width = (int)max_u64(strlen("Line"), strlen(phrase_number((int64_t)last).text));
}

static void write_margin(const struct listing *listing, const struct annotated_line *line,
                         const char *number)
{
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        if (listing->widths[column])
            fprintf(listing->page->stream, "%*s  ", listing->widths[column],
                    line ? cell_of(listing, &line->figures, column).text : "");
    fprintf(listing->page->stream, "%*s", listing->number_width, number);
}

static void write_headings(const struct listing *listing)
{
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        if (listing->widths[column])
            fprintf(listing->page->stream, "%*s  ", listing->widths[column],
                    heading_of(listing, column).text);
    fprintf(listing->page->stream, "%*s\n", listing->number_width, "Line");
}

/* `line` is NULL if it has no figures. */
static void write_line(const struct listing *listing, int64_t number,
                       const struct annotated_line *line)
{
    FILE *stream = listing->page->stream;
    const struct source_text *text = &listing->file->text;
    bool is_hot = line && line_figures_cost_ns(&line->figures) >
                              listing->analysis->job.time.measured_ns / 100 * HOT_PERCENT;
    if (is_hot)
        page_style(listing->page, "1");
    write_margin(listing, line, phrase_number(number).text);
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
            write_margin(listing, NULL, "...");
            fputc('\n', listing->page->stream);
            number = last - kept_last;
        } else {
            write_line(listing, number, NULL);
        }
    }
}

void listing_write(struct page *page, const struct annotated_file *file,
                   const struct analysis *analysis)
{
    struct listing listing = {.page = page, .file = file, .analysis = analysis};
    measure_columns(&listing);
    write_headings(&listing);
    int64_t written = 0;
    for (size_t index = 0; index < file->line_count; index++) {
        const struct annotated_line *line = file->lines[index];
        write_between(&listing, written, line->number, index ? CONTEXT_LINES : 0, CONTEXT_LINES);
        write_line(&listing, line->number, line);
        written = line->number;
    }
    if ((uint64_t)written < file->text.line_count)
        write_between(&listing, written, INT64_MAX, CONTEXT_LINES, 0);
}
