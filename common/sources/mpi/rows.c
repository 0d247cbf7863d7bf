#include "common/sources/mpi/rows.h"

#define ROW struct mpi_call_row
DEFINE_SCHEMA(mpi_calls, REQUIRED(name, KEY, ROLE(NAME)), PLACE_KEY, RANK_KEY, THREAD_KEY,
              REQUIRED(calls, SUM, UNIT(COUNT)), REQUIRED(timed_calls, SUM, UNIT(COUNT)),
              REQUIRED(time_ns, SUM, UNIT(NS)), OPTIONAL(min_ns, MIN, UNIT(NS)),
              OPTIONAL(max_ns, MAX, UNIT(NS)), REQUIRED(bytes_sent, SUM, UNIT(BYTES)),
              REQUIRED(bytes_received, SUM, UNIT(BYTES)), REGION_KEY);
#undef ROW

#define ROW struct mpi_size_row
DEFINE_SCHEMA(mpi_sizes, REQUIRED(name, KEY, ROLE(NAME)), PLACE_KEY,
              REQUIRED(least_bytes, KEY, UNIT(BYTES)), REQUIRED(messages, SUM, UNIT(COUNT)));
#undef ROW

#define ROW struct mpi_wait_row
DEFINE_SCHEMA(mpi_waits, REQUIRED(name, KEY, ROLE(NAME)), PLACE_KEY, RANK_KEY, REQUIRED(role, KEY),
              REQUIRED(manner, KEY), OPTIONAL(peer, KEY, ROLE(PEER)), OPTIONAL(size, KEY),
              REQUIRED(least_bytes, KEY, UNIT(BYTES)), REQUIRED(calls, SUM, UNIT(COUNT)),
              REQUIRED(time_ns, SUM, UNIT(NS)), OPTIONAL(min_ns, MIN, UNIT(NS)),
              REQUIRED(between_ns, SUM, UNIT(NS)), REQUIRED(bytes, SUM, UNIT(BYTES)));
#undef ROW

#define ROW struct mpi_pair_row
DEFINE_SCHEMA(mpi_pairs, REQUIRED(from, KEY, ROLE(PEER)), REQUIRED(to, KEY, ROLE(PEER)),
              REQUIRED(messages, SUM, UNIT(COUNT)), REQUIRED(bytes, SUM, UNIT(BYTES)));
#undef ROW

#define ROW struct mpi_communicator_row
DEFINE_SCHEMA_WITH(mpi_communicators, SCHEMA_MANY_NAMES, OPTIONAL(name, KEY, ROLE(NAME)),
                   OPTIONAL(size, KEY, ROLE(QUALIFIER)), PLACE_KEY, RANK_KEY,
                   REQUIRED(calls, SUM, UNIT(COUNT)), REQUIRED(time_ns, SUM, UNIT(NS)),
                   REQUIRED(bytes_sent, SUM, UNIT(BYTES)),
                   REQUIRED(bytes_received, SUM, UNIT(BYTES)));
#undef ROW

#define ROW struct mpi_file_row
DEFINE_SCHEMA_WITH(mpi_files, SCHEMA_MANY_NAMES, OPTIONAL(path, KEY, ROLE(NAME)), RANK_KEY,
                   REQUIRED(reads, SUM, UNIT(COUNT)), REQUIRED(bytes_read, SUM, UNIT(BYTES)),
                   REQUIRED(read_ns, SUM, UNIT(NS)), REQUIRED(writes, SUM, UNIT(COUNT)),
                   REQUIRED(bytes_written, SUM, UNIT(BYTES)), REQUIRED(write_ns, SUM, UNIT(NS)));
#undef ROW

#define ROW struct last_call_row
DEFINE_SCHEMA_WITH(last_calls, SCHEMA_SNAPSHOT, RANK_KEY, THREAD_KEY, REQUIRED(stance, KEY),
                   REQUIRED(name, KEY, ROLE(NAME)), PLACE_KEY, OPTIONAL(elapsed_ns, MAX, UNIT(NS)));
#undef ROW

#define ROW struct awaited_row
DEFINE_SCHEMA_WITH(awaited, SCHEMA_SNAPSHOT, RANK_KEY, THREAD_KEY, OPTIONAL(peer, KEY, ROLE(PEER)),
                   OPTIONAL(communicator, KEY), REQUIRED(any_source, KEY, UNIT(FLAG)));
#undef ROW

#define ROW struct membership_row
DEFINE_SCHEMA_WITH(memberships, SCHEMA_SNAPSHOT, REQUIRED(communicator, KEY), RANK_KEY,
                   REQUIRED(size, MAX), REQUIRED(collectives, MAX, UNIT(COUNT)));
#undef ROW
