#include "common/profile/rows/job_rows.h"

#define ROW struct job_row
DEFINE_SCHEMA_WITH(job, SCHEMA_SHARED, REQUIRED(ranks, MAX, UNIT(COUNT)), REQUIRED(end, MAX),
                   OPTIONAL(started_unix_s, MIN), OPTIONAL(mpi_library, MIN),
                   OPTIONAL(runs, MAX, UNIT(COUNT)), OPTIONAL(output_name, MIN),
                   OPTIONAL(batch_job, MIN), OPTIONAL(failure, MIN));
#undef ROW

#define ROW struct source_row
DEFINE_SCHEMA_WITH(sources, SCHEMA_SHARED, REQUIRED(name, KEY), REQUIRED(status, KEY),
                   OPTIONAL(reason, KEY), REQUIRED(ranks, SUM, UNIT(COUNT)));
#undef ROW

#define ROW struct rank_row
DEFINE_SCHEMA(ranks, RANK_KEY, OPTIONAL(host, MIN, ROLE(IDENTITY)),
              OPTIONAL(pid, MIN, ROLE(IDENTITY)), OPTIONAL(command, MIN, ROLE(IDENTITY)),
              REQUIRED(wall_ns, SUM, UNIT(NS)), OPTIONAL(init_ns, SUM, UNIT(NS)),
              OPTIONAL(finalize_ns, SUM, UNIT(NS)), OPTIONAL(peak_rss_bytes, MAX, UNIT(BYTES)),
              OPTIONAL(cores, MIN, ROLE(IDENTITY)), OPTIONAL(numa_nodes, MIN, ROLE(IDENTITY)),
              OPTIONAL(folded, SUM, ROLE(FOLDED)), OPTIONAL(host_cpus, MIN, UNIT(COUNT)),
              OPTIONAL(unprofiled_ns, SUM, UNIT(NS)));
#undef ROW

#define ROW struct thread_row
DEFINE_SCHEMA(threads, RANK_KEY, THREAD_KEY, REQUIRED(role, MIN), OPTIONAL(cpu_ns, SUM, UNIT(NS)),
              OPTIONAL(minor_faults, SUM, UNIT(COUNT)), OPTIONAL(major_faults, SUM, UNIT(COUNT)),
              OPTIONAL(voluntary_switches, SUM, UNIT(COUNT)),
              OPTIONAL(involuntary_switches, SUM, UNIT(COUNT)), OPTIONAL(cpus, MIN, ROLE(IDENTITY)),
              OPTIONAL(cores, MIN, ROLE(IDENTITY)), OPTIONAL(numa_nodes, MIN, ROLE(IDENTITY)),
              OPTIONAL(folded, SUM, ROLE(FOLDED)));
#undef ROW

#define ROW struct thread_state_row
DEFINE_SCHEMA(thread_states, RANK_KEY, THREAD_KEY, REGION_KEY, OPTIONAL(served, KEY, ROLE(REGION)),
              REQUIRED(state, KEY, ROLE(STATE)), REQUIRED(time_ns, SUM, UNIT(NS)));
#undef ROW

#define ROW struct module_row
DEFINE_SCHEMA_WITH(modules, SCHEMA_SHARED, REQUIRED(module, KEY), REQUIRED(path, MIN));
#undef ROW

#define ROW struct location_row
DEFINE_SCHEMA_WITH(locations, SCHEMA_SHARED, REQUIRED(module, KEY, ROLE(PLACE)),
                   REQUIRED(offset, KEY, ROLE(OFFSET)), OPTIONAL(function, MIN),
                   OPTIONAL(file, MIN), OPTIONAL(line, MIN));
#undef ROW

#define ROW struct frame_row
DEFINE_SCHEMA_WITH(frames, SCHEMA_SHARED, REQUIRED(module, KEY, ROLE(PLACE)),
                   REQUIRED(offset, KEY, ROLE(OFFSET)), REQUIRED(depth, KEY),
                   OPTIONAL(function, MIN), OPTIONAL(function_file, MIN), OPTIONAL(file, MIN),
                   OPTIONAL(line, MIN));
#undef ROW

#define ROW struct source_file_row
DEFINE_SCHEMA_WITH(source_files, SCHEMA_SHARED, REQUIRED(file, KEY), REQUIRED(module, KEY),
                   OPTIONAL(checksum, MAX), OPTIONAL(newer, MAX, UNIT(FLAG)));
#undef ROW
