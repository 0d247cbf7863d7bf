/* This source's kinds of row and record, for list.h. */

#define timeline_ROW_KINDS(KIND)                                                                   \
    KIND(ROWS_TIMELINE_CLOCKS, timeline_clocks_schema)                                             \
    KIND(ROWS_TIMELINE_STATES, timeline_states_schema)                                             \
    KIND(ROWS_TIMELINE_BYTES, timeline_bytes_schema)                                               \
    KIND(ROWS_TIMELINE_EXTREMES, timeline_extremes_schema)                                         \
    KIND(ROWS_TIMELINE_THREADS, timeline_threads_schema)                                           \
    KIND(ROWS_TIMELINE_MPI_CALLS, timeline_mpi_calls_schema)                                       \
    KIND(ROWS_TIMELINE_MPI_WAITS, timeline_mpi_waits_schema)                                       \
    KIND(ROWS_TIMELINE_IO_SITES, timeline_io_sites_schema)                                         \
    KIND(ROWS_TIMELINE_CONSTRUCTS, timeline_constructs_schema)                                     \
    KIND(ROWS_TIMELINE_REGIONS, timeline_regions_schema)                                           \
    KIND(ROWS_TIMELINE_SAMPLES, timeline_samples_schema)

#define timeline_RECORD_KINDS RECORD_TIMELINE, RECORD_SERIES, RECORD_THREAD_SERIES, RECORD_TOP_LIST,
