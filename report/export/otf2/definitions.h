/* The definitions of code and files in an archive. Each is written when it is first asked for. */
#ifndef MPIPROF_REPORT_EXPORT_OTF2_DEFINITIONS_H
#define MPIPROF_REPORT_EXPORT_OTF2_DEFINITIONS_H

#include "report/export/events/run.h"
#include "report/export/otf2/roles.h"

enum attribute {
    ATTRIBUTE_LINE,
    ATTRIBUTE_CALLER,
    ATTRIBUTE_CALLS,
    ATTRIBUTE_CUT,
    ATTRIBUTE_EVENTS,
    ATTRIBUTE_FILE,
    ATTRIBUTE_TO,
    ATTRIBUTE_FROM,
    ATTRIBUTE_TAG,
    ATTRIBUTE_BYTES_SENT,
    ATTRIBUTE_BYTES_RECEIVED,
    ATTRIBUTE_COUNT
};

enum io_paradigm { IO_BY_POSIX, IO_BY_STDIO, IO_BY_MPI, IO_PARADIGM_COUNT };

struct site_definitions {
    bool is_defined;
    OTF2_RegionRef region;
    /* Of a call, whose region is its function. The second is for one with no line. */
    OTF2_SourceCodeLocationRef line;
    OTF2_StringRef caller;
    const struct collective_kind *collective; /* in case it proves to be one */
};

/* Definitions of one type, numbered from 0 in the order of their keys' first use. */
struct numbering {
    struct table numbers;
    uint32_t count;
};

struct definitions {
    struct exported_run *run;
    OTF2_GlobalDefWriter *writer;
    struct site_definitions (*sites)[2]; /* the second is of the wait at an OpenMP construct */
    struct numbering strings, regions, lines, files, handles;
};

/* Running out of memory, here or later, is noted in the run's arena. */
void definitions_open(struct definitions *definitions, struct exported_run *run,
                      OTF2_GlobalDefWriter *writer);
void definitions_release(struct definitions *definitions);

/* Of legible text. NULL gives none. */
OTF2_StringRef define_string(struct definitions *definitions, const char *text);

const struct site_definitions *define_site(struct definitions *definitions,
                                           const struct trace_event *event);

OTF2_RegionRef define_gap(struct definitions *definitions);

/* A trace has no descriptors, so a rank has one handle for each file. The path may be NULL. */
OTF2_IoHandleRef define_handle(struct definitions *definitions, int64_t rank,
                               enum io_paradigm paradigm, const char *path);

/* The system tree's root, which files belong to. */
enum { MACHINE_NODE };

#endif
