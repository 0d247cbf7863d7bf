#include "common/profile/rows/mpi_rows.h"

#define ROW struct mpi_call_row
DEFINE_SCHEMA(mpi_calls, REQUIRED(name, KEY), OPTIONAL(module, KEY), OPTIONAL(offset, KEY),
              REQUIRED(rank, KEY), REQUIRED(thread, KEY), REQUIRED(calls, SUM),
              REQUIRED(timed_calls, SUM), REQUIRED(time_ns, SUM), OPTIONAL(min_ns, MIN),
              OPTIONAL(max_ns, MAX), REQUIRED(bytes_sent, SUM), REQUIRED(bytes_received, SUM));
#undef ROW

#define ROW struct mpi_size_row
DEFINE_SCHEMA(mpi_sizes, REQUIRED(name, KEY), OPTIONAL(module, KEY), OPTIONAL(offset, KEY),
              REQUIRED(least_bytes, KEY), REQUIRED(messages, SUM));
#undef ROW

#define ROW struct mpi_wait_row
DEFINE_SCHEMA(mpi_waits, REQUIRED(name, KEY), OPTIONAL(module, KEY), OPTIONAL(offset, KEY),
              REQUIRED(rank, KEY), REQUIRED(role, KEY), REQUIRED(manner, KEY), OPTIONAL(peer, KEY),
              OPTIONAL(size, KEY), REQUIRED(least_bytes, KEY), REQUIRED(calls, SUM),
              REQUIRED(time_ns, SUM), OPTIONAL(min_ns, MIN), REQUIRED(between_ns, SUM),
              REQUIRED(bytes, SUM));
#undef ROW

#define ROW struct mpi_pair_row
DEFINE_SCHEMA(mpi_pairs, REQUIRED(from, KEY), REQUIRED(to, KEY), REQUIRED(messages, SUM),
              REQUIRED(bytes, SUM));
#undef ROW

#define ROW struct mpi_communicator_row
DEFINE_SCHEMA(mpi_communicators, OPTIONAL(name, KEY), OPTIONAL(size, KEY), OPTIONAL(module, KEY),
              OPTIONAL(offset, KEY), REQUIRED(rank, KEY), REQUIRED(calls, SUM),
              REQUIRED(time_ns, SUM), REQUIRED(bytes_sent, SUM), REQUIRED(bytes_received, SUM));
#undef ROW

#define ROW struct mpi_file_row
DEFINE_SCHEMA(mpi_files, OPTIONAL(path, KEY), REQUIRED(rank, KEY), REQUIRED(reads, SUM),
              REQUIRED(bytes_read, SUM), REQUIRED(read_ns, SUM), REQUIRED(writes, SUM),
              REQUIRED(bytes_written, SUM), REQUIRED(write_ns, SUM));
#undef ROW
