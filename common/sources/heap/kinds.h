/* This source's kinds of row and record, for list.h. */

#define heap_ROW_KINDS(KIND)                                                                       \
    KIND(ROWS_HEAPS, heaps_schema)                                                                 \
    KIND(ROWS_HEAP_FRAMES, heap_frames_schema)                                                     \
    KIND(ROWS_HEAP_SITES, heap_sites_schema)                                                       \
    KIND(ROWS_STATIC_DATA, static_data_schema)                                                     \
    KIND(ROWS_VARIABLES, variables_schema)

#define heap_RECORD_KINDS RECORD_HEAP, RECORD_HEAP_SITE, RECORD_STATIC_DATA,
