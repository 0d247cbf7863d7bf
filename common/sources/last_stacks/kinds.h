/* This source's kinds of row and record, for list.h. */

#define last_stacks_ROW_KINDS(KIND) KIND(ROWS_LAST_STACKS, last_stacks_schema)

#define last_stacks_RECORD_KINDS RECORD_SNAPSHOTS,
