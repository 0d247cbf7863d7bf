/* The efficiency and the findings, which are of the whole job. People get them as prose. */
#include "report/findings/findings.h"
#include "report/tables/cells.h"
#include "report/tables/subjects.h"

ROW_FUNCTION(describe_efficiency, const struct efficiency *efficiency)
{
    put_efficiency(row, efficiency, false);
}

ROW_FUNCTION(describe_finding, const struct finding *finding)
{
    PUT(row, "kind", NULL, TEXT(finding->kind), .role = CELL_KEY, .csv_column = "name");
    PUT(row, "title", NULL, TEXT(finding->parts[PART_TITLE]));
    PUT(row, "severity", NULL, TEXT(finding->severity));
    PUT(row, "cost_s", NULL, TIME(finding->cost_ns), .role = CELL_COST);
    PUT(row, "gain_s", NULL, TIME(finding->gain_ns));
    PUT(row, "from_s", NULL, TIME(finding->from_ns));
    PUT(row, "to_s", NULL, TIME(finding->to_ns));
    put_place(row, NULL, &finding->place);
    PUT(row, "entry", NULL, TEXT(finding->entry));
    if (place_is_unknown(&finding->caller)) {
        PUT(row, "caller", NULL, NO_OBJECT);
    } else {
        size_t caller = row_open_object(row, "caller");
        put_place_fields(row, &finding->caller);
        row_close_object(row, caller);
    }
    size_t cause = row_open_object(row, "cause");
    PUT(row, "rank", NULL, NUMBER(finding->cause_rank));
    PUT(row, "thread", NULL, NUMBER(finding->cause_thread));
    put_place_fields(row, &finding->cause_place);
    PUT(row, "entry", NULL, TEXT(finding->cause_entry));
    PUT(row, "activity", NULL, TEXT(finding->cause_activity));
    row_close_object(row, cause);
    PUT(row, "text", NULL, TEXT(finding->text));
    static const char *const names[PART_COUNT] = {
        [PART_LEAD] = "lead",     [PART_WHERE] = "where", [PART_COST] = "cost",
        [PART_ADVICE] = "advice", [PART_NOTE] = "note",
    };
    size_t parts = row_open_object(row, "parts");
    for (int part = PART_LEAD; part < PART_COUNT; part++)
        PUT(row, names[part], NULL, TEXT(finding->parts[part][0] ? finding->parts[part] : NULL));
    row_close_object(row, parts);
}

ROW_FUNCTION(describe_withheld, const struct findings *findings)
{
    PUT(row, "findings_withheld", NULL, TEXT(findings->withheld), .csv_column = "text");
    PUT(row, "findings_unexplained", NULL, TEXT(findings->unexplained));
}

void finding_tables(struct report_tables *tables, const struct analysis *analysis)
{
    const struct analysis *whole = analysis_of_job(analysis);
    const struct findings *findings = whole->findings;
    ADD_TABLE(tables, "efficiency", "efficiency", NULL,
              ITEMS(&whole->efficiency, 1, describe_efficiency), .form = TABLE_RECORD);
    if (!findings)
        return;
    ADD_TABLE(tables, "findings", "finding", NULL,
              ITEMS(findings->items, findings->count, describe_finding));
    ADD_TABLE(tables, "", "findings_withheld", NULL, ITEMS(findings, 1, describe_withheld),
              .form = TABLE_RECORD);
}
