#include "common/profile/rows/job_rows.h"

#define ROW struct job_row
DEFINE_SCHEMA(job, REQUIRED(ranks, MAX), REQUIRED(end, MAX), OPTIONAL(started_unix_s, MIN),
              OPTIONAL(mpi_library, MIN), OPTIONAL(runs, MAX), OPTIONAL(output_name, MIN),
              OPTIONAL(batch_job, MIN), OPTIONAL(failure, MIN));
#undef ROW

#define ROW struct source_row
DEFINE_SCHEMA(sources, REQUIRED(name, KEY), REQUIRED(status, KEY), OPTIONAL(reason, KEY),
              REQUIRED(ranks, SUM));
#undef ROW

#define ROW struct rank_row
DEFINE_SCHEMA(ranks, REQUIRED(rank, KEY), OPTIONAL(host, MIN), OPTIONAL(pid, MIN),
              OPTIONAL(command, MIN), REQUIRED(wall_ns, SUM), OPTIONAL(init_ns, SUM),
              OPTIONAL(finalize_ns, SUM), OPTIONAL(peak_rss_bytes, MAX), OPTIONAL(cores, MIN),
              OPTIONAL(numa_nodes, MIN), OPTIONAL(folded, SUM), OPTIONAL(host_cpus, MIN),
              OPTIONAL(unprofiled_ns, SUM));
#undef ROW

#define ROW struct thread_row
DEFINE_SCHEMA(threads, REQUIRED(rank, KEY), REQUIRED(thread, KEY), REQUIRED(role, MIN),
              REQUIRED(useful_ns, SUM), REQUIRED(mpi_ns, SUM), REQUIRED(openmp_wait_ns, SUM),
              REQUIRED(openmp_overhead_ns, SUM), REQUIRED(idle_ns, SUM), OPTIONAL(cpu_ns, SUM),
              OPTIONAL(minor_faults, SUM), OPTIONAL(major_faults, SUM),
              OPTIONAL(voluntary_switches, SUM), OPTIONAL(involuntary_switches, SUM),
              OPTIONAL(cpus, MIN), OPTIONAL(cores, MIN), OPTIONAL(numa_nodes, MIN),
              OPTIONAL(folded, SUM));
#undef ROW

#define ROW struct module_row
DEFINE_SCHEMA(modules, REQUIRED(module, KEY), REQUIRED(path, MIN));
#undef ROW

#define ROW struct location_row
DEFINE_SCHEMA(locations, REQUIRED(module, KEY), REQUIRED(offset, KEY), OPTIONAL(function, MIN),
              OPTIONAL(file, MIN), OPTIONAL(line, MIN));
#undef ROW
