/* What the command knows of the plug-in that writes OTF2. Only that links libotf2, so neither a job
 * nor `mpiprof run` needs the library. */
#ifndef MPIPROF_REPORT_EXPORT_OTF2_PLUGIN_H
#define MPIPROF_REPORT_EXPORT_OTF2_PLUGIN_H

#include "report/export/events/walk.h"

#define OTF2_PLUGIN "otf2"
#define OTF2_SYMBOL "mpiprof_otf2"

/* An archive is NAME.otf2, NAME.def and the folder NAME. */
#define OTF2_ARCHIVE_NAME "traces"

enum { OTF2_PROBLEM_BYTES = 1024 };

typedef bool walk_function(struct exported_run *run, struct event_writer *writer);

struct otf2_plugin {
    /* Writes an archive in an empty folder, by means of events_walk(). The run must have a trace.
     * On failure there is a clause in `problem`, or else in the trace's. If the library failed, its
     * memory and files stay open. */
    bool (*write)(struct exported_run *run, const char *folder, walk_function *walk,
                  char problem[OTF2_PROBLEM_BYTES]);

    /* Whether mpiprof wrote the archive of this .otf2 file. */
    bool (*is_own)(const char *anchor_path);
};

#endif
