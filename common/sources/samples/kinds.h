/* This source's kinds of row and record, for list.h. */

#define samples_ROW_KINDS(KIND)                                                                    \
    KIND(ROWS_SAMPLING, sampling_schema)                                                           \
    KIND(ROWS_STACKS, stacks_schema)                                                               \
    KIND(ROWS_SAMPLES, samples_schema)                                                             \
    KIND(ROWS_STARTUP_SAMPLES, startup_samples_schema)                                             \
    KIND(ROWS_MPI_CALLERS, mpi_callers_schema)                                                     \
    KIND(ROWS_IO_CALLERS, io_callers_schema)

#define samples_RECORD_KINDS                                                                       \
    RECORD_SAMPLING, RECORD_OTHER_THREAD, RECORD_FRAME, RECORD_SAMPLE, RECORD_CALLER,
