#include "report/json/view.h"

#include "report/json/sections.h"

#include <errno.h>

/* 15 digits keep nanoseconds for up to eleven days, and show none of a double's rounding. */
enum { VIEW_VERSION = 1, SIGNIFICANT_DIGITS = 15 };

bool json_view_write(const struct analysis *analysis, FILE *stream)
{
    json_t *view =
        OBJECT({"format", value_text(JSON_VIEW_FORMAT)}, {"version", value_number(VIEW_VERSION)},
               {"selection", json_view_selection(analysis)}, {NULL, json_view_job(analysis)},
               {"mpi", json_view_mpi(analysis)}, {"openmp", json_view_openmp(analysis)},
               {"regions", json_null()}, {"samples", json_view_samples(analysis)},
               {"calls", json_view_calls(analysis)}, {"coverage", json_view_coverage(analysis)},
               {"memory", json_null()}, {"efficiency", json_null()}, {"findings", json_null()});
    if (!view) {
        errno = ENOMEM;
        return false;
    }
    size_t layout = JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS);
    bool written = json_dumpf(view, stream, layout) == 0 && fputc('\n', stream) != EOF;
    json_decref(view);
    return written && fflush(stream) == 0;
}
