/* This source's kinds of row and record, for list.h. */

#define mpi_ROW_KINDS(KIND)                                                                        \
    KIND(ROWS_MPI_CALLS, mpi_calls_schema)                                                         \
    KIND(ROWS_MPI_SIZES, mpi_sizes_schema)                                                         \
    KIND(ROWS_MPI_WAITS, mpi_waits_schema)                                                         \
    KIND(ROWS_MPI_PAIRS, mpi_pairs_schema)                                                         \
    KIND(ROWS_MPI_COMMUNICATORS, mpi_communicators_schema)                                         \
    KIND(ROWS_MPI_FILES, mpi_files_schema)                                                         \
    KIND(ROWS_MPI_FILE_WAITS, mpi_file_waits_schema)                                               \
    KIND(ROWS_LAST_CALLS, last_calls_schema)                                                       \
    KIND(ROWS_AWAITED, awaited_schema)                                                             \
    KIND(ROWS_MEMBERSHIPS, memberships_schema)

#define mpi_RECORD_KINDS                                                                           \
    RECORD_MPI_SITE, RECORD_MPI_WAIT, RECORD_MPI_PAIR, RECORD_MPI_COMMUNICATOR, RECORD_MPI_FILE,   \
        RECORD_MPI_FILE_WAIT, RECORD_MEMBERSHIP,
