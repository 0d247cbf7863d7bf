/* An annotation as rows of the table model, from which its text and its JSON are made. */
#ifndef MPIPROF_REPORT_ANNOTATE_ROWS_H
#define MPIPROF_REPORT_ANNOTATE_ROWS_H

#include "report/annotate/annotation.h"
#include "report/tables/table.h"

#include <jansson.h>

struct report_table annotation_chosen_files(const struct annotation *annotation,
                                            struct arena *arena);
struct report_table annotation_lines(const struct annotated_file *file,
                                     const struct analysis *analysis);

/* NULL when out of memory. */
json_t *annotation_value(const struct annotation *annotation);

#endif
