/* Cells for sampled code and its figures. */
#ifndef MPIPROF_REPORT_TABLES_CODE_CELLS_H
#define MPIPROF_REPORT_TABLES_CODE_CELLS_H

#include "report/analysis/analysis.h"
#include "report/tables/table.h"

/* For people. The home is the function's file or module, and is the row's key. */
void put_code_name(struct table_row *row, const char *heading,
                   const struct code_function *function);
void put_code_home(struct table_row *row, const char *heading,
                   const struct code_function *function);

/* For scripts: function, file and module, and a line's number. */
void put_code_fields(struct table_row *row, const struct code_function *function);
void put_line_fields(struct table_row *row, const struct code_line *line);

/* How people see sampled figures. With no headings, they see only the counts. */
struct sampled_view {
    const char *time_heading, *share_heading;
    wide_int whole_ns;
    bool costs_events; /* otherwise the time is the row's cost */
};

void put_sampled(struct table_row *row, const struct sample_figures *figures,
                 struct sampled_view view);

/* For scripts: the same figures, and the times of all that lies under the code. */
void put_hot_figures(struct table_row *row, const struct hot_figures *figures);

#endif
