/* Writes the list of a Trace Event file, an event to a line. A trace has millions, so nothing here
 * parses a format or allocates. */
#ifndef MPIPROF_REPORT_EXPORT_CHROME_STREAM_H
#define MPIPROF_REPORT_EXPORT_CHROME_STREAM_H

#include "report/export/events/run.h"

#include <stdio.h>

struct chrome_stream {
    FILE *file;
    struct exported_run *run;
    int64_t process, thread; /* of the events that follow */
    bool has_events;
    bool has_members; /* the innermost object */
};

/* Opens an event's object. `phase` is the format's letter for its type, and the time is on the
 * job's axis. Texts must be legible. */
void chrome_begin(struct chrome_stream *stream, char phase, const char *category, const char *name,
                  int64_t time_ns);

/* Opens an object in the current one. */
void chrome_begin_object(struct chrome_stream *stream, const char *key);

/* Closes so many objects. */
void chrome_end(struct chrome_stream *stream, int count);

/* A text that is NULL is left out. */
void chrome_text(struct chrome_stream *stream, const char *key, const char *text);
void chrome_number(struct chrome_stream *stream, const char *key, uint64_t number);
void chrome_real(struct chrome_stream *stream, const char *key, double real);
void chrome_duration(struct chrome_stream *stream, int64_t ns);

/* A whole event that describes the current process or thread. */
void chrome_describe(struct chrome_stream *stream, const char *name, const char *key,
                     const char *text);
void chrome_sort(struct chrome_stream *stream, const char *name, int64_t index);

#endif
