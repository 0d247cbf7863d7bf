/* Chooses an annotation's files, reads them, and tells whether they are the ones that ran. */
#ifndef MPIPROF_REPORT_ANNOTATE_SOURCES_H
#define MPIPROF_REPORT_ANNOTATE_SOURCES_H

#include "report/annotate/annotation.h"

/* All but the headers of libraries, each from where it was built. */
void sources_choose_all(struct annotation *annotation);

/* Chooses what the user named: a file or a copy of it, the end of a path in the profile, or a
 * folder that holds files or copies. `given` must last. False, with a clause in `problem`, if that
 * is none of the annotation's files. */
bool sources_choose(struct annotation *annotation, const char *given, char *problem, size_t size);

/* Lists the stale modules, once the files are chosen. */
void sources_check_modules(struct annotation *annotation);

#endif
