/* This source's kinds of row and record, for list.h. */

#define regions_ROW_KINDS(KIND)                                                                    \
    KIND(ROWS_NAMED_REGIONS, named_regions_schema)                                                 \
    KIND(ROWS_NAMED_REGION_THREADS, named_region_threads_schema)

#define regions_RECORD_KINDS RECORD_NAMED_PATH, RECORD_NAMED_REGION,
