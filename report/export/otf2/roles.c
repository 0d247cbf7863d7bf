#include "report/export/otf2/roles.h"

#include "common/base/text.h"

#include <string.h>
#include <strings.h>

#define COLLECTIVE(name, operation, role)                                                          \
    {                                                                                              \
        name, OTF2_COLLECTIVE_OP_##operation, OTF2_REGION_ROLE_##role                              \
    }

static const struct collective_kind collectives[] = {
    COLLECTIVE("barrier", BARRIER, BARRIER),
    COLLECTIVE("bcast", BCAST, COLL_ONE2ALL),
    COLLECTIVE("scatter", SCATTER, COLL_ONE2ALL),
    COLLECTIVE("scatterv", SCATTERV, COLL_ONE2ALL),
    COLLECTIVE("gather", GATHER, COLL_ALL2ONE),
    COLLECTIVE("gatherv", GATHERV, COLL_ALL2ONE),
    COLLECTIVE("reduce", REDUCE, COLL_ALL2ONE),
    COLLECTIVE("allgather", ALLGATHER, COLL_ALL2ALL),
    COLLECTIVE("allgatherv", ALLGATHERV, COLL_ALL2ALL),
    COLLECTIVE("alltoall", ALLTOALL, COLL_ALL2ALL),
    COLLECTIVE("alltoallv", ALLTOALLV, COLL_ALL2ALL),
    COLLECTIVE("alltoallw", ALLTOALLW, COLL_ALL2ALL),
    COLLECTIVE("allreduce", ALLREDUCE, COLL_ALL2ALL),
    COLLECTIVE("reduce_scatter", REDUCE_SCATTER, COLL_ALL2ALL),
    COLLECTIVE("reduce_scatter_block", REDUCE_SCATTER_BLOCK, COLL_ALL2ALL),
    COLLECTIVE("scan", SCAN, COLL_OTHER),
    COLLECTIVE("exscan", EXSCAN, COLL_OTHER),
    COLLECTIVE("neighbor_allgather", ALLGATHER, COLL_OTHER),
    COLLECTIVE("neighbor_allgatherv", ALLGATHERV, COLL_OTHER),
    COLLECTIVE("neighbor_alltoall", ALLTOALL, COLL_OTHER),
    COLLECTIVE("neighbor_alltoallv", ALLTOALLV, COLL_OTHER),
    COLLECTIVE("neighbor_alltoallw", ALLTOALLW, COLL_OTHER),
};

static const struct collective_kind creation = COLLECTIVE("", CREATE_HANDLE, COLL_OTHER);

static const struct {
    const char *names;
    OTF2_RegionRole role, wait_role;
} constructs[] = {
    {"parallel teams", OTF2_REGION_ROLE_PARALLEL, OTF2_REGION_ROLE_IMPLICIT_BARRIER},
    {"loop distribute", OTF2_REGION_ROLE_LOOP, OTF2_REGION_ROLE_IMPLICIT_BARRIER},
    {"sections", OTF2_REGION_ROLE_SECTIONS, OTF2_REGION_ROLE_IMPLICIT_BARRIER},
    {"single", OTF2_REGION_ROLE_SINGLE, OTF2_REGION_ROLE_IMPLICIT_BARRIER},
    {"workshare", OTF2_REGION_ROLE_WORKSHARE, OTF2_REGION_ROLE_IMPLICIT_BARRIER},
    {"scope", OTF2_REGION_ROLE_CODE, OTF2_REGION_ROLE_IMPLICIT_BARRIER},
    {"master", OTF2_REGION_ROLE_MASTER, OTF2_REGION_ROLE_MASTER},
    {"barrier", OTF2_REGION_ROLE_BARRIER, OTF2_REGION_ROLE_BARRIER},
    {"critical lock", OTF2_REGION_ROLE_CRITICAL_SBLOCK, OTF2_REGION_ROLE_CRITICAL},
    {"ordered", OTF2_REGION_ROLE_ORDERED_SBLOCK, OTF2_REGION_ROLE_ORDERED},
    {"atomic", OTF2_REGION_ROLE_ATOMIC, OTF2_REGION_ROLE_ATOMIC},
    {"task", OTF2_REGION_ROLE_TASK, OTF2_REGION_ROLE_TASK_WAIT},
    {"taskloop", OTF2_REGION_ROLE_TASK_CREATE, OTF2_REGION_ROLE_TASK_WAIT},
    {"taskwait taskgroup", OTF2_REGION_ROLE_TASK_WAIT, OTF2_REGION_ROLE_TASK_WAIT},
    {"copy update enter_data exit_data", OTF2_REGION_ROLE_DATA_TRANSFER,
     OTF2_REGION_ROLE_DATA_TRANSFER},
    {"alloc", OTF2_REGION_ROLE_ALLOCATE, OTF2_REGION_ROLE_ALLOCATE},
    {"free", OTF2_REGION_ROLE_DEALLOCATE, OTF2_REGION_ROLE_DEALLOCATE},
};

static const char *without_prefix(const char *name)
{
    return text_starts_with(name, "MPI_") ? name + strlen("MPI_") : name;
}

static bool is_among(const char *name, const char *names)
{
    return text_has_word(names, name, strlen(name));
}

static const struct collective_kind *listed_kind(const char *name)
{
    name = without_prefix(name);
    name += name[0] == 'I';
    for (size_t index = 0; index < COUNT_OF(collectives); index++)
        if (strcasecmp(name, collectives[index].name) == 0)
            return &collectives[index];
    return NULL;
}

const struct collective_kind *collective_kind_of(const char *name)
{
    const struct collective_kind *kind = listed_kind(name);
    return kind || text_starts_with(name, "MPI_Start") ? kind : &creation;
}

static OTF2_RegionRole role_in_mpi(const char *name)
{
    const struct collective_kind *kind = listed_kind(name);
    if (kind)
        return kind->role;
    name = without_prefix(name);
    if (text_starts_with_any(name, "Send Isend Bsend Ibsend Ssend Issend Rsend Irsend Recv Irecv "
                                   "Mrecv Imrecv Psend Precv Probe Iprobe Mprobe Improbe"))
        return OTF2_REGION_ROLE_POINT2POINT;
    if (is_among(name, "Put Rput Get Rget Accumulate Raccumulate Get_accumulate Rget_accumulate "
                       "Fetch_and_op Compare_and_swap"))
        return OTF2_REGION_ROLE_RMA;
    if (text_starts_with_any(name, "File_read File_iread File_write File_iwrite File_sync"))
        return OTF2_REGION_ROLE_FILE_IO;
    if (is_among(name, "File_open File_close File_delete"))
        return OTF2_REGION_ROLE_FILE_IO_METADATA;
    if (text_starts_with_any(name,
                             "Comm_dup Comm_idup Comm_split Cart_create Cart_sub Graph_create "
                             "Dist_graph_create Intercomm_") ||
        is_among(name, "Comm_create Comm_create_group Win_fence"))
        return OTF2_REGION_ROLE_COLL_OTHER;
    return OTF2_REGION_ROLE_FUNCTION;
}

OTF2_RegionRole role_of(const struct trace_site *site, const struct exported_site *names,
                        bool is_wait)
{
    if (site->kind == TRACED_MPI)
        return role_in_mpi(site->name);
    if (site->kind == TRACED_IO)
        return is_among(names->io_operation, "open close seek metadata")
                   ? OTF2_REGION_ROLE_FILE_IO_METADATA
                   : OTF2_REGION_ROLE_FILE_IO;
    for (size_t index = 0; site->kind == TRACED_OPENMP && index < COUNT_OF(constructs); index++)
        if (is_among(site->name, constructs[index].names))
            return is_wait ? constructs[index].wait_role : constructs[index].role;
    return OTF2_REGION_ROLE_CODE;
}
