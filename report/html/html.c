#include "report/html/html.h"

#include "common/base/text.h"
#include "report/annotate/rows.h"
#include "report/base/figures.h"
#include "report/findings/findings.h"
#include "report/html/parts.h"
#include "report/render/json.h"
#include "report/render/values.h"
#include "report/tables/build.h"
#include "report/text/sections.h"

#include <errno.h>
#include <stdlib.h>

/* Without source, unless all rows are asked for. The reserve is for the tables' descriptions. */
enum { PAGE_BYTES = 5000000, LANES_BYTES = 2000000, RESERVE_BYTES = 100000 };

/* A number of the breakdowns takes up to four bytes. Tables get their least room even if the page
 * is full by then. */
enum { BREAKDOWN_NUMBERS = 1500000, LEAST_TABLE_BYTES = 1000000 };

static json_t *states_value(const struct analysis *analysis)
{
    const wide_int *ns = analysis->job.time.state_ns;
    json_t *states = json_array();
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        wide_int waiting_ns =
            state == THREAD_MPI ? figure_min(figure_max(analysis->mpi_wait_ns, 0), ns[state]) : 0;
        states = value_append(
            states,
            OBJECT({"number", value_number(state)}, {"label", value_text(state_names[state].label)},
                   {"field", value_text(state_names[state].field)},
                   {"is_shown", json_boolean(html_shows_state(analysis, state))},
                   {"time_s", value_seconds(ns[state])}, {"waiting_s", value_seconds(waiting_ns)}));
    }
    return states;
}

/* The rows of a table that the page draws as a picture, as the JSON view has them. */
static json_t *rows_value(const struct report_tables *tables, const char *path)
{
    const struct report_table *table = tables_find(tables, path);
    json_t *rows = json_array();
    for (size_t index = 0; index < table->rows.count; index++) {
        struct table_row row;
        table_read(table, &table->rows, index, WITHOUT_LABELS, &row);
        rows = value_append(rows, json_of_row(&row));
    }
    return rows;
}

/* What the text report says in that place. */
static json_t *prose_value(void (*write)(struct page *, const struct analysis *),
                           const struct analysis *analysis, struct text_options options)
{
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return NULL;
    options.for_terminal = false;
    struct page page = page_open(stream, options);
    write(&page, analysis);
    bool written = page_close(&page);
    json_t *value = fclose(stream) == 0 && written ? value_text(text) : NULL;
    free(text);
    return value;
}

static void write_warnings(struct page *page, const struct analysis *analysis)
{
    text_incomplete_at_length(page, analysis);
    text_window(page, analysis);
}

static void write_command(struct page *page, const struct analysis *analysis)
{
    (void)analysis;
    page_report_command(page, "");
}

/* The options that chose the rank and thread, without those of the time. */
static struct phrase phrase_selection(struct selection selection)
{
    struct phrase options = {""};
    if (selection.rank != UNKNOWN)
        options = phrase_format(" --rank %s", phrase_number(selection.rank).text);
    if (selection.thread != UNKNOWN)
        text_append(options.text, sizeof options.text, " --thread %s",
                    phrase_number(selection.thread).text);
    return options;
}

static json_t *heading_value(const struct job_summary *job)
{
    return OBJECT(
        {"command", value_text(job->command)}, {"ranks", value_number(job->row->ranks)},
        {"threads", value_number(job->working_threads.sum)}, {"hosts", value_number(job->hosts)},
        {"folded_ranks", value_number(job->folded_ranks)}, {"wall_s", value_seconds(job->wall_ns)},
        {"started_unix_s", value_number(job->row->started_unix_s)});
}

static json_t *sampling_value(const struct sample_analysis *samples, bool is_stretch)
{
    if (!samples->measured)
        return json_null();
    return OBJECT({"has_stacks", json_boolean(samples->whole_stacks)},
                  {"useful_samples",
                   value_number(is_stretch ? UNKNOWN : samples->in_state[SAMPLE_USEFUL].samples)},
                  {"profiler_s", value_seconds(samples->profiler_ns)},
                  {"profiler_frame", value_text(state_names[SAMPLE_PROFILER].leaf)});
}

static json_t *data_value(const struct analysis *analysis, struct text_options options)
{
    struct report_tables tables;
    if (!tables_build(&tables, analysis))
        return NULL;
    const struct analysis *whole = analysis_of_job(analysis);
    const struct analysis *by_place = analysis_by_place(analysis);
    struct phrase selected = phrase_selection(html_selection(analysis));
    struct text_options of_any_time = {.saved_as = options.saved_as, .selected = selected.text};
    json_t *pictures = OBJECT(
        {"job", heading_value(&whole->job)}, {"selected", value_text(selected.text)},
        {"is_stretch", json_boolean(analysis->stretch.run)},
        {"command", prose_value(write_command, analysis, of_any_time)},
        {"measured_s", value_seconds(analysis->job.time.measured_ns)},
        {"places_measured_s", value_seconds(by_place->job.time.measured_ns)},
        {"states", states_value(analysis)}, {"efficiency", rows_value(&tables, "efficiency")},
        {"findings", rows_value(&tables, "findings")},
        {"no_core", prose_value(text_no_core, analysis, options)},
        {"verdict", prose_value(text_verdict, whole, options)},
        {"whole_command", prose_value(text_whole_command, whole, options)},
        {"warnings", prose_value(write_warnings, whole, options)},
        {"remarks", prose_value(text_first_remarks, whole, options)},
        {"notes", prose_value(text_other_remarks, whole, options)},
        {"heat_map", html_heat_map(analysis)},
        {"sampling", sampling_value(&by_place->samples, analysis->stretch.run)},
        {"choices", html_choices(analysis)},
        {NULL, html_timeline(analysis, options.all_rows ? SIZE_MAX : LANES_BYTES,
                             options.all_rows ? SIZE_MAX : BREAKDOWN_NUMBERS)});
    size_t used = strlen(html_before_data) + strlen(html_after_data) + script_json_bytes(pictures) +
                  RESERVE_BYTES;
    json_t *packed = html_tables(
        &tables,
        options.all_rows ? SIZE_MAX : max_u64(excess_u64(PAGE_BYTES, used), LEAST_TABLE_BYTES));
    tables_release(&tables);
    return OBJECT({NULL, pictures}, {"tables", packed});
}

static bool write_page(json_t *figures, json_t *source, FILE *stream)
{
    json_t *data = OBJECT({NULL, figures}, {"source", source});
    if (!data) {
        errno = ENOMEM;
        return false;
    }
    bool written = fputs(html_before_data, stream) != EOF && script_json_write(data, stream) &&
                   fputs(html_after_data, stream) != EOF;
    json_decref(data);
    return written && fflush(stream) == 0;
}

bool html_write(const struct analysis *analysis, struct text_options options, FILE *stream)
{
    return write_page(data_value(analysis, options), json_null(), stream);
}

bool html_write_annotated(const struct annotation *annotation, struct text_options options,
                          FILE *stream)
{
    return write_page(data_value(annotation->analysis, options), annotation_value(annotation),
                      stream);
}
