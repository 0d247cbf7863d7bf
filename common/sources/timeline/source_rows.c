/* The schemas of the timeline. A bin's keys come last, so the bins of one thing lie together. */
#include "common/profile/source_rows.h"
#include "common/sources/timeline/rows.h"

#define BIN_KEY OPTIONAL(start_ns, KEY, ROLE(TIME_BIN)), OPTIONAL(width_ns, KEY, ROLE(BIN_WIDTH))
#define THREADS_KEY OPTIONAL(thread, KEY, ROLE(THREAD))
#define REST_KEY REQUIRED(rest, KEY, UNIT(FLAG))
#define SITE_KEY(name) REST_KEY, OPTIONAL(name, KEY, ROLE(NAME)), PLACE_KEY, RANK_KEY
#define TIME(member) REQUIRED(member, SUM, UNIT(NS))
#define COUNT(member) REQUIRED(member, SUM, UNIT(COUNT))
#define BYTES(member) REQUIRED(member, SUM, UNIT(BYTES))

#define ROW struct timeline_clock_row
DEFINE_SCHEMA(timeline_clocks, RANK_KEY, REQUIRED(start_ns, MIN, UNIT(NS)),
              REQUIRED(end_ns, MAX, UNIT(NS)), OPTIONAL(uncertainty_ns, MAX, UNIT(NS)),
              OPTIONAL(zero_ticks, MIN, ROLE(IDENTITY)), OPTIONAL(span_ticks, MIN, ROLE(IDENTITY)),
              OPTIONAL(span_ns, MIN, ROLE(IDENTITY)));
#undef ROW

#define ROW struct timeline_state_row
DEFINE_SCHEMA(timeline_states, RANK_KEY, THREADS_KEY, REQUIRED(state, KEY, ROLE(STATE)), BIN_KEY,
              TIME(time_ns));
#undef ROW

#define ROW struct timeline_bytes_row
DEFINE_SCHEMA(timeline_bytes, RANK_KEY, BIN_KEY, BYTES(bytes_sent), BYTES(bytes_received),
              BYTES(bytes_read), BYTES(bytes_written), OPTIONAL(rss_bytes, MAX, UNIT(BYTES)));
#undef ROW

#define ROW struct timeline_extreme_row
DEFINE_SCHEMA(timeline_extremes, REQUIRED(figure, KEY), OPTIONAL(thread, KEY), BIN_KEY,
              COUNT(ranks), REQUIRED(sum, SUM), REQUIRED(min, MIN), REQUIRED(max, MAX));
#undef ROW

#define ROW struct timeline_thread_row
DEFINE_SCHEMA(timeline_threads, RANK_KEY, THREADS_KEY, BIN_KEY, TIME(useful_ns));
#undef ROW

#define ROW struct timeline_mpi_call_row
DEFINE_SCHEMA(timeline_mpi_calls, SITE_KEY(name), THREADS_KEY, BIN_KEY, TIME(time_ns), COUNT(calls),
              BYTES(bytes_sent), BYTES(bytes_received));
#undef ROW

#define ROW struct timeline_mpi_wait_row
DEFINE_SCHEMA(timeline_mpi_waits, SITE_KEY(name), OPTIONAL(role, KEY), OPTIONAL(manner, KEY),
              OPTIONAL(peer, KEY, ROLE(PEER)), OPTIONAL(size, KEY),
              OPTIONAL(least_bytes, KEY, UNIT(BYTES)), BIN_KEY, TIME(time_ns), COUNT(calls),
              BYTES(bytes));
#undef ROW

#define ROW struct timeline_io_site_row
DEFINE_SCHEMA(timeline_io_sites, SITE_KEY(name), THREADS_KEY, BIN_KEY, TIME(time_ns), COUNT(calls),
              BYTES(bytes_read), BYTES(bytes_written));
#undef ROW

#define ROW struct timeline_construct_row
DEFINE_SCHEMA(timeline_constructs, SITE_KEY(kind), THREADS_KEY, BIN_KEY, TIME(time_ns),
              COUNT(count), TIME(work_ns), TIME(wait_ns));
#undef ROW

#define ROW struct timeline_region_row
DEFINE_SCHEMA(timeline_regions, REST_KEY, OPTIONAL(region, KEY, ROLE(REGION)), RANK_KEY,
              THREADS_KEY, BIN_KEY, TIME(time_ns), COUNT(calls), TIME(useful_ns), TIME(mpi_ns));
#undef ROW

#define ROW struct timeline_sample_row
DEFINE_SCHEMA(timeline_samples, REST_KEY, STACK_KEY, RANK_KEY, THREADS_KEY, BIN_KEY, TIME(time_ns));
#undef ROW

const struct source_rows timeline_rows = {0};
