/* Writes a run's OTF2 archive into a folder, which may hold other files. */
#ifndef MPIPROF_REPORT_EXPORT_OTF2_FOLDER_H
#define MPIPROF_REPORT_EXPORT_OTF2_FOLDER_H

#include "report/export/otf2/plugin.h"

/* NULL if this installation cannot write OTF2. `problem` then has the cause and the remedy, as
 * sentences that can follow a colon. */
const struct otf2_plugin *otf2_load(char problem[OTF2_PROBLEM_BYTES]);

/* Whether the archive's names are free in the folder, or are those of an earlier export. If not,
 * `problem` says why, as a clause. */
bool otf2_folder_check(const struct otf2_plugin *plugin, const char *folder,
                       char problem[OTF2_PROBLEM_BYTES]);

/* Makes the folder if need be. An earlier export is replaced only by a whole new one. On failure
 * there is a clause in `problem`, or else in that of the run's trace. */
bool otf2_folder_write(const struct otf2_plugin *plugin, struct exported_run *run,
                       const char *folder, char problem[OTF2_PROBLEM_BYTES]);

#endif
