/* An annotation's chosen files, as text and as JSON. */
#ifndef MPIPROF_REPORT_ANNOTATE_FORMS_H
#define MPIPROF_REPORT_ANNOTATE_FORMS_H

#include "report/annotate/annotation.h"
#include "report/text/report.h"

#include <jansson.h>

/* A file that was not named is cut to the lines near figures, unless all rows are asked for.
 * False if the stream or memory failed, and errno says which. */
bool annotation_write_text(const struct annotation *annotation, struct text_options options,
                           FILE *stream);

/* NULL when out of memory. */
json_t *annotation_value(const struct annotation *annotation);

#endif
