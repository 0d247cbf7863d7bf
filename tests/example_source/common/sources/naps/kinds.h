/* This source's kinds of row and record, for list.h. */

#define naps_ROW_KINDS(KIND) KIND(ROWS_NAPS, naps_schema)

#define naps_RECORD_KINDS RECORD_NAP,
