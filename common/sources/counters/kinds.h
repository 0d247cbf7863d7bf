/* This source's kinds of row and record, for list.h. */

#define counters_ROW_KINDS(KIND) KIND(ROWS_COUNTERS, counters_schema)

#define counters_RECORD_KINDS RECORD_COUNTER, RECORD_COUNT,
