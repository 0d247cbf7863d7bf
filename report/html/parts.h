/* What the HTML report is made of. A function that gives JSON gives NULL when out of memory. */
#ifndef MPIPROF_REPORT_HTML_PARTS_H
#define MPIPROF_REPORT_HTML_PARTS_H

#include "report/analysis/analysis.h"
#include "report/tables/table.h"

#include <jansson.h>
#include <stdio.h>

/* From bundle.py. */
extern const char html_before_data[], html_after_data[];

/* The tables as people see them, with as many rows as fit in about `room_bytes`. */
json_t *html_tables(const struct report_tables *tables, size_t room_bytes);

static inline bool html_shows_state(const struct analysis *analysis, enum thread_state state)
{
    return state_is_in(state, analysis->job.notable_in_ranks);
}

/* Point-to-point traffic on a grid of bounded size; null if there was none. */
json_t *html_heat_map(const struct analysis *analysis);

static inline struct selection html_selection(const struct analysis *analysis)
{
    return analysis->comparison.whole ? analysis->comparison.selection
                                      : (struct selection){UNKNOWN, UNKNOWN};
}

/* Three fields: the timeline, why there is none unless the remarks say that, and the breakdowns.
 * The picture takes about `lanes_bytes` at most, and the breakdowns about so many numbers. */
json_t *html_timeline(const struct analysis *analysis, size_t lanes_bytes, size_t numbers);

/* See breakdowns/breakdown.h. The scope is NULL if the page has no timeline. */
struct scope;
json_t *html_breakdowns(const struct analysis *analysis, const struct scope *scope, size_t room);

/* The ranks, threads and regions that the reader can select. */
json_t *html_choices(const struct analysis *analysis);

/* The value's JSON in zlib's format, as base64 with no padding. Takes over the value. */
json_t *deflated_value(json_t *value);

/* JSON that cannot end the script element that holds it. */
bool script_json_write(const json_t *value, FILE *stream);
size_t script_json_bytes(const json_t *value);

#endif
