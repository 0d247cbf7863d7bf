/* Turns one thread's events into OTF2's records. */
#ifndef MPIPROF_REPORT_EXPORT_OTF2_RECORDS_H
#define MPIPROF_REPORT_EXPORT_OTF2_RECORDS_H

#include "report/export/events/walk.h"
#include "report/export/otf2/members.h"

/* What a call did that has no record of its own. Its LEAVE gets that as attributes. */
struct call_details {
    const struct trace_site *site; /* NULL if there are none */
    int64_t start_ns;
    int32_t to, from, tag;
    uint64_t bytes_sent, bytes_received;
    const char *path;
};

/* The caller sets the first five members, and zeroes the rest. */
struct record_writer {
    struct definitions *definitions;
    struct members *members;
    OTF2_EvtWriter *writer;
    OTF2_AttributeList *attributes;
    int64_t rank;

    OTF2_TimeStamp now;
    struct call_details details;
    struct table requests; /* that this thread has started, and not ended */
    uint64_t next_number;  /* of a request or a transfer */
};

void records_open(struct record_writer *records);
void records_write(struct record_writer *records, const struct exported_event *event);
void records_release(struct record_writer *records);

#endif
