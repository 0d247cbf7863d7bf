/* This source's kinds of row and record, for list.h. */

#define io_ROW_KINDS(KIND)                                                                         \
    KIND(ROWS_IO_SITES, io_sites_schema)                                                           \
    KIND(ROWS_IO_SIZES, io_sizes_schema)                                                           \
    KIND(ROWS_IO_FILES, io_files_schema)                                                           \
    KIND(ROWS_IO_FILE_TOTALS, io_file_totals_schema)

#define io_RECORD_KINDS RECORD_IO_NAMES, RECORD_IO_SITE, RECORD_IO_FILE,
