#include "report/tables/build.h"

#include "report/tables/stretch.h"
#include "report/tables/subjects.h"

#include <errno.h>

void unclaimed_tables(struct report_tables *tables, const struct analysis *analysis)
{
#define CLAIMS(add, heading, ...) __VA_ARGS__
    static const enum row_kind claims[] = {SUBJECTS(CLAIMS)};
    bool is_claimed[ROW_KIND_COUNT] = {false};
    for (size_t index = 0; index < COUNT_OF(claims); index++)
        is_claimed[claims[index]] = true;
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (!is_claimed[kind])
            tables_add_from_schema(tables, analysis->profile, kind);
}

static void add_subject(struct report_tables *tables, const struct analysis *analysis,
                        void (*add)(struct report_tables *, const struct analysis *))
{
    bool is_of_states = add == job_tables || add == selection_tables || add == timeline_tables ||
                        add == rank_tables || add == finding_tables ||
                        add == critical_path_tables || add == exact_wait_tables;
    tables->analysis = is_of_states ? analysis : analysis_by_place(analysis);
    add(tables, tables->analysis);
}

bool tables_build(struct report_tables *tables, const struct analysis *analysis)
{
    *tables = (struct report_tables){.analysis = analysis};
#define ADD_SUBJECT(add, heading, ...)                                                             \
    tables->subject = heading;                                                                     \
    add_subject(tables, analysis, add);
    SUBJECTS(ADD_SUBJECT)
    if (analysis->stretch.run)
        tables_keep_to_stretch(tables);
    if (!tables->arena.out_of_memory)
        return true;
    tables_release(tables);
    errno = ENOMEM;
    return false;
}
