#include "report/view.h"

#include "report/render/csv.h"
#include "report/render/json.h"
#include "report/tables/build.h"

bool json_view_write(const struct analysis *analysis, struct text_options options, FILE *stream)
{
    (void)options;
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
