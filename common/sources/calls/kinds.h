/* This source's kinds of row and record, for list.h. */

#define calls_ROW_KINDS(KIND) KIND(ROWS_CALL_ARCS, call_arcs_schema)

#define calls_RECORD_KINDS RECORD_CALL_ARC,
