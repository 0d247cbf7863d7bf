/* This source's kinds of row and record, for list.h. */

#define sleeps_ROW_KINDS(KIND)                                                                     \
    KIND(ROWS_SLEEPS, sleeps_schema)                                                               \
    KIND(ROWS_MONITORS, monitors_schema)

#define sleeps_RECORD_KINDS RECORD_MONITOR, RECORD_SLEEP, RECORD_QUEUE_TIME,
