#include "report/html/html.h"

#include "report/annotate/forms.h"
#include "report/base/figures.h"
#include "report/findings/findings.h"
#include "report/html/parts.h"
#include "report/render/values.h"
#include "report/text/sections.h"
#include "report/view.h"

#include <errno.h>
#include <stdlib.h>

static json_t *states_value(const struct time_split *time)
{
    static const char *const names[TIME_STATE_COUNT] = {"useful_s", "mpi_s", "openmp_wait_s",
                                                        "openmp_overhead_s", "idle_s"};
    struct field fields[TIME_STATE_COUNT + 1] = {{"measured_s", value_seconds(time->measured_ns)}};
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        fields[state + 1] = (struct field){names[state], value_seconds(time->state_ns[state])};
    return value_object(fields, COUNT_OF(fields));
}

/* The page may not hold every thread, so it cannot make these sums itself. */
static json_t *ranks_with_states(json_t *ranks, const struct job_summary *job)
{
    json_t *fuller = json_array();
    for (size_t index = 0; index < job->rank_count; index++)
        fuller = value_append(fuller, OBJECT({NULL, json_incref(json_array_get(ranks, index))},
                                             {"threads", value_number(job->ranks[index].threads)},
                                             {NULL, states_value(&job->ranks[index].time)}));
    return fuller;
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
    write(&page, analysis_of_job(analysis));
    bool written = page_close(&page);
    json_t *value = fclose(stream) == 0 && written ? value_text(text) : NULL;
    free(text);
    return value;
}

static void write_warnings(struct page *page, const struct analysis *analysis)
{
    text_incomplete(page, analysis);
    text_window(page, analysis);
}

static void write_verdict(struct page *page, const struct analysis *analysis)
{
    if (analysis->findings->count == 0)
        text_first_findings(page, analysis);
    else if (analysis->findings->withheld)
        page_paragraph(page, "", "%s", analysis->findings->withheld);
}

static json_t *heading_value(const struct job_summary *job)
{
    return OBJECT({"command", value_text(job->command)}, {"ranks", value_number(job->row->ranks)},
                  {"threads", value_number(job->threads.sum)}, {"hosts", value_number(job->hosts)},
                  {"folded_ranks", value_number(job->folded_ranks)},
                  {"wall_s", value_seconds(job->wall_ns)},
                  {"started_unix_s", value_number(job->row->started_unix_s)});
}

static json_t *data_value(const struct analysis *analysis, struct text_options options)
{
    json_t *view = json_view_fields(analysis);
    json_t *ranks = ranks_with_states(json_object_get(view, "ranks"), &analysis->job);
    if (json_object_set_new(view, "ranks", ranks) != 0) {
        json_decref(view);
        return NULL;
    }
    wide_int wait_ns =
        figure_min(figure_max(analysis->mpi_wait_ns, 0), analysis->job.time.state_ns[THREAD_MPI]);
    json_t *data = OBJECT(
        {"job", heading_value(&analysis_of_job(analysis)->job)},
        {"selected", value_text(options.selected)}, {"time", states_value(&analysis->job.time)},
        {"mpi_wait_s", value_seconds(wait_ns)},
        {"efficiency", json_incref(json_object_get(view, "efficiency"))},
        {"findings", json_incref(json_object_get(view, "findings"))},
        {"verdict", prose_value(write_verdict, analysis, options)},
        {"warnings", prose_value(write_warnings, analysis, options)},
        {"remarks", prose_value(text_first_remarks, analysis, options)},
        {"notes", prose_value(text_other_remarks, analysis, options)},
        {"heat_map", html_heat_map(analysis)}, {"tables", html_tables(view, options.all_rows)});
    json_decref(view);
    return data;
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
