#include "report/text/report.h"

#include "report/render/text.h"
#include "report/tables/build.h"
#include "report/text/sections.h"
#include "report/text/timeline.h"

bool text_report_write(const struct analysis *analysis, struct text_options options, FILE *stream)
{
    struct report_tables tables;
    if (!tables_build(&tables, analysis))
        return false;
    struct page page = page_open(stream, options);
    if (analysis->comparison.whole) {
        text_selection_header(&page, analysis);
        text_last_stacks(&page, analysis, LONG_TABLE_ROWS);
    } else {
        text_first_screen(&page, analysis);
        text_other_findings(&page, analysis, text_room_for_findings(analysis));
    }
    /* A selection's first table takes the place of the bars, so the remarks follow it. */
    const struct report_table *states = tables_find(&tables, "selection.states");
    const struct report_table *phases = tables_find(&tables, "phases");
    for (size_t index = 0; index < tables.count; index++) {
        if (&tables.items[index] == phases)
            text_strip(&page, analysis);
        text_table_write(&page, &tables.items[index]);
        if (&tables.items[index] == states)
            text_first_remarks(&page, analysis_of_job(analysis));
    }
    text_other_remarks(&page, analysis_of_job(analysis));
    tables_release(&tables);
    return page_close(&page);
}

bool text_summary_write(const struct analysis *analysis, struct text_options options, FILE *stream)
{
    struct page page = page_open(stream, options);
    text_first_screen(&page, analysis);
    return page_close(&page);
}
