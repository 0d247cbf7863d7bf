#include "report/json/view.h"

#include "report/json/sections.h"
#include "report/render/document.h"

json_t *json_view_fields(const struct analysis *analysis)
{
    return OBJECT(
        {"selection", json_view_selection(analysis)}, {NULL, json_view_job(analysis)},
        {"mpi", json_view_mpi(analysis)}, {"openmp", json_view_openmp(analysis)},
        {NULL, json_view_named_regions(analysis)}, {"samples", json_view_samples(analysis)},
        {"calls", json_view_calls(analysis)}, {"coverage", json_view_coverage(analysis)},
        {"counters", json_view_counters(analysis)}, {"memory", json_view_memory(analysis)},
        {NULL, json_view_findings(analysis_of_job(analysis))});
}

bool json_view_write(const struct analysis *analysis, FILE *stream)
{
    return json_document_write(JSON_VIEW_FORMAT, json_view_fields(analysis), stream);
}
