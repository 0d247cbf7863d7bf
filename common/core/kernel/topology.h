/* The plug-in that asks hwloc which cores and NUMA nodes the kernel's CPUs belong to. */
#ifndef MPIPROF_CORE_TOPOLOGY_H
#define MPIPROF_CORE_TOPOLOGY_H

#include "common/core/thread.h"

#define TOPOLOGY_PLUGIN "topology"
#define TOPOLOGY_SYMBOL "mpiprof_topology_place"

/* Fills in `cores` and `numa_nodes` of each thread in the list from its `cpus`, and those of the
 * process from them all, and `host_cpus`. False if hwloc cannot read the machine. */
typedef bool topology_place_function(struct process_record *process, struct thread *first);

EXPORTED topology_place_function mpiprof_topology_place;

#endif
