#include "common/core/kernel/topology.h"

#include <hwloc.h>

/* Writes the logical numbers of the objects that overlap the CPUs; "" if they do not fit. */
static void list_objects(hwloc_topology_t topology, hwloc_obj_type_t type,
                         hwloc_const_cpuset_t cpus, char *list, size_t size)
{
    hwloc_bitmap_t numbers = hwloc_bitmap_alloc();
    if (!numbers)
        return;
    hwloc_obj_t object = NULL;
    while ((object = hwloc_get_next_obj_by_type(topology, type, object)) != NULL)
        if (hwloc_bitmap_intersects(object->cpuset, cpus))
            hwloc_bitmap_set(numbers, object->logical_index);
    if ((size_t)hwloc_bitmap_list_snprintf(list, size, numbers) >= size)
        list[0] = '\0';
    hwloc_bitmap_free(numbers);
}

static bool load(hwloc_topology_t topology)
{
    /* The x86 component would move this thread from core to core, to question each. */
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    /* The whole machine, so that ranks confined to different parts of it number cores alike. */
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc_topology_set_all_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PACKAGE, HWLOC_TYPE_FILTER_KEEP_ALL);
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
    return hwloc_topology_load(topology) == 0;
}

bool mpiprof_topology_place(struct process_record *process, struct thread *first)
{
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return false;
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    hwloc_cpuset_t all_cpus = hwloc_bitmap_alloc();
    bool loaded = cpus && all_cpus && load(topology);

    for (struct thread *thread = first; loaded && thread; thread = thread->next) {
        struct thread_record *record = thread->record;
        if (hwloc_bitmap_list_sscanf(cpus, record->cpus) != 0)
            continue;
        hwloc_bitmap_or(all_cpus, all_cpus, cpus);
        list_objects(topology, HWLOC_OBJ_CORE, cpus, record->cores, sizeof record->cores);
        list_objects(topology, HWLOC_OBJ_NUMANODE, cpus, record->numa_nodes,
                     sizeof record->numa_nodes);
    }
    if (loaded) {
        process->host_cpus = hwloc_bitmap_weight(hwloc_topology_get_allowed_cpuset(topology));
        list_objects(topology, HWLOC_OBJ_CORE, all_cpus, process->cores, sizeof process->cores);
        list_objects(topology, HWLOC_OBJ_NUMANODE, all_cpus, process->numa_nodes,
                     sizeof process->numa_nodes);
    }
    hwloc_bitmap_free(all_cpus);
    hwloc_bitmap_free(cpus);
    hwloc_topology_destroy(topology);
    return loaded;
}
