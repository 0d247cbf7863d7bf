#include "report/view.h"

#include "report/render/csv.h"
#include "report/render/json.h"
#include "report/tables/build.h"
#include "report/tables/cells.h"

json_t *json_view_fields(const struct analysis *analysis)
{
    struct report_tables tables;
    if (!tables_build(&tables, analysis))
        return NULL;
    json_t *fields = json_of_tables(&tables);
    tables_release(&tables);
    return fields;
}

json_t *json_view_efficiency(const struct efficiency *efficiency)
{
    struct table_row row = {0};
    put_efficiency(&row, efficiency, false);
    return json_of_row(&row);
}

bool json_view_write(const struct analysis *analysis, FILE *stream)
{
    struct report_tables tables;
    if (!tables_build(&tables, analysis))
        return false;
    bool written = json_tables_write(JSON_VIEW_FORMAT, &tables, stream);
    tables_release(&tables);
    return written;
}

bool csv_write(const struct analysis *analysis, struct text_options options, FILE *stream)
{
    (void)options;
    struct report_tables tables;
    if (!tables_build(&tables, analysis))
        return false;
    bool written = csv_tables_write(&tables, stream);
    tables_release(&tables);
    return written;
}
