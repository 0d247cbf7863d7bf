/* An annotation's chosen files as text. */
#ifndef MPIPROF_REPORT_ANNOTATE_TEXT_H
#define MPIPROF_REPORT_ANNOTATE_TEXT_H

#include "report/annotate/annotation.h"
#include "report/render/page.h"

/* A file that was not named is cut to the lines near figures, unless all rows are asked for.
 * False if the stream or memory failed, and errno says which. */
bool annotation_write_text(const struct annotation *annotation, struct text_options options,
                           FILE *stream);

#endif
