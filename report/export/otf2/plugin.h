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

struct otf2_plugin {
    /* Starts an archive in an empty folder. The run must have a trace. Any failure, now or later,
     * puts a clause in `problem`. NULL only when out of memory. */
    struct event_writer *(*open)(struct exported_run *run, const char *folder,
                                 char problem[OTF2_PROBLEM_BYTES]);
    void (*close)(struct event_writer *writer);

    /* Whether mpiprof wrote the archive of this .otf2 file. */
    bool (*is_own)(const char *anchor_path);
};

#endif
