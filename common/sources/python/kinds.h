/* This source's kinds of row and record, for list.h. */

#define python_ROW_KINDS(KIND)

#define python_RECORD_KINDS RECORD_PYTHON, RECORD_PYTHON_LINE,
