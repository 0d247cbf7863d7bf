/* This source's kinds of row and record, for list.h. */

#define trace_ROW_KINDS(KIND)                                                                      \
    KIND(ROWS_TRACES, traces_schema)                                                               \
    KIND(ROWS_TRACE_SITES, trace_sites_schema)                                                     \
    KIND(ROWS_TRACE_THREADS, trace_threads_schema)                                                 \
    KIND(ROWS_LAST_EVENTS, last_events_schema)

#define trace_RECORD_KINDS RECORD_TRACE, RECORD_TRACE_SITE, RECORD_TRACE_BUFFER, RECORD_TRACE_GROUP,
