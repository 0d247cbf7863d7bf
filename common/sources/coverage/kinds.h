/* This source's kinds of row and record, for list.h. */

#define coverage_ROW_KINDS(KIND)                                                                   \
    KIND(ROWS_COUNTED_LINES, counted_lines_schema)                                                 \
    KIND(ROWS_LINE_COUNTS, line_counts_schema)

#define coverage_RECORD_KINDS
