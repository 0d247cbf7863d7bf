#include "tests/unit/mpi/fake_mpi.h"

#include "common/core/process.h"
#include "libmpiprof/backend/requests.h"

#include <stdio.h>
#include <stdlib.h>

/* More than the cache has slots. A group has the handle of its communicator. */
enum { MOST_COMMS = 2048, WORLD_GROUP = MOST_COMMS };

int fake_translations;
MPI_Count fake_reused_type_bytes;

static struct fake_comm comms[MOST_COMMS];
static MPI_Comm_delete_attr_function *delete_attribute;
static struct call latest;

static struct fake_comm *comm_of(MPI_Comm comm)
{
    if (HANDLE_KEY(comm) >= MOST_COMMS || !comms[HANDLE_KEY(comm)].size)
        abort();
    return &comms[HANDLE_KEY(comm)];
}

static int answer(int *out, int value)
{
    *out = value;
    return MPI_SUCCESS;
}

static int fake_Type_size_x(MPI_Datatype type, MPI_Count *bytes)
{
    CU_ASSERT(type != IGNORED);
    *bytes = type == THREE_GIB ? (MPI_Count)3 << 30 : (MPI_Count)(HANDLE_KEY(type) % BUILT_IN);
    if (type == REUSED)
        *bytes = fake_reused_type_bytes;
    return MPI_SUCCESS;
}

static int fake_Type_get_envelope(MPI_Datatype type, int *integers, int *addresses, int *types,
                                  int *combiner)
{
    *integers = *addresses = *types = 0;
    return answer(combiner, HANDLE_KEY(type) >= BUILT_IN ? MPI_COMBINER_NAMED : MPI_COMBINER_DUP);
}

static int fake_Comm_rank(MPI_Comm comm, int *rank)
{
    return answer(rank, comm_of(comm)->rank);
}

static int fake_Comm_size(MPI_Comm comm, int *size)
{
    return answer(size, comm_of(comm)->size);
}

static int fake_Comm_remote_size(MPI_Comm comm, int *size)
{
    return answer(size, comm_of(comm)->remote_size);
}

static int fake_Comm_test_inter(MPI_Comm comm, int *is_inter)
{
    return answer(is_inter, comm_of(comm)->remote_size > 0);
}

static int fake_Comm_group(MPI_Comm comm, MPI_Group *group)
{
    bool is_world = !comm_of(comm)->world_ranks || comm_of(comm)->remote_size;
    *group = HANDLE(MPI_Group, is_world ? WORLD_GROUP : HANDLE_KEY(comm));
    return MPI_SUCCESS;
}

static int fake_Comm_remote_group(MPI_Comm comm, MPI_Group *group)
{
    CU_ASSERT(comm_of(comm)->remote_size > 0);
    *group = HANDLE(MPI_Group, HANDLE_KEY(comm));
    return MPI_SUCCESS;
}

static int fake_Group_free(MPI_Group *group)
{
    *group = HANDLE(MPI_Group, 0);
    return MPI_SUCCESS;
}

static int fake_Group_translate_ranks(MPI_Group from, int count, const int *ranks, MPI_Group to,
                                      int *translated)
{
    CU_ASSERT(count == 1 && HANDLE_KEY(to) == WORLD_GROUP);
    fake_translations++;
    return answer(translated, comms[HANDLE_KEY(from)].world_ranks[*ranks]);
}

static int fake_Comm_get_name(MPI_Comm comm, char *name, int *length)
{
    const char *given = comm_of(comm)->name;
    return answer(length, snprintf(name, MPI_MAX_OBJECT_NAME, "%s", given ? given : ""));
}

static int fake_Comm_create_keyval(MPI_Comm_copy_attr_function *on_copy,
                                   MPI_Comm_delete_attr_function *on_delete, int *keyval,
                                   void *state)
{
    (void)on_copy, (void)state;
    delete_attribute = on_delete;
    return answer(keyval, 1);
}

static int fake_Comm_set_attr(MPI_Comm comm, int keyval, void *value)
{
    (void)keyval;
    comm_of(comm)->attribute = value;
    return MPI_SUCCESS;
}

static int fake_Comm_get_attr(MPI_Comm comm, int keyval, void *value, int *found)
{
    (void)keyval;
    *(void **)value = comm_of(comm)->attribute;
    return answer(found, comm_of(comm)->attribute != NULL);
}

static int fake_Topo_test(MPI_Comm comm, int *topology)
{
    return answer(topology, comm_of(comm)->topology);
}

static int fake_Cartdim_get(MPI_Comm comm, int *dimensions)
{
    CU_ASSERT_EQUAL(comm_of(comm)->topology, MPI_CART);
    return answer(dimensions, 1);
}

static int fake_Cart_shift(MPI_Comm comm, int dimension, int step, int *below, int *above)
{
    const struct fake_comm *line = comm_of(comm);
    CU_ASSERT(dimension == 0 && step == 1);
    *below = line->rank > 0 ? line->rank - 1 : MPI_PROC_NULL;
    return answer(above, line->rank + 1 < line->size ? line->rank + 1 : MPI_PROC_NULL);
}

static int fake_Dist_graph_neighbors_count(MPI_Comm comm, int *sources, int *destinations,
                                           int *weighted)
{
    *sources = comm_of(comm)->sources;
    *destinations = comm_of(comm)->destinations;
    return answer(weighted, 0);
}

static int fake_Dist_graph_neighbors(MPI_Comm comm, int most_sources, int *sources,
                                     int *source_weights, int most_destinations, int *destinations,
                                     int *destination_weights)
{
    CU_ASSERT(most_sources == comm_of(comm)->sources &&
              most_destinations == comm_of(comm)->destinations);
    for (int index = 0; index < most_sources; index++)
        sources[index] = source_weights[index] = 1;
    for (int index = 0; index < most_destinations; index++)
        destinations[index] = destination_weights[index] = 1;
    return MPI_SUCCESS;
}

/* Open MPI's predefined handles need only be distinct. */
static void *find_data(const char *name)
{
    return strcmp(name, "ompi_request_functions") == 0 ? NULL : strdup(name);
}

void fake_supply(enum mpi_function function, void *definition)
{
    mpi_library.next[function] = mpi_library.pmpi[function] = definition;
}

/* The compiler checks each fake against mpi.h. */
#define SUPPLY(name) fake_supply(FUNCTION_##name, (void *)(__typeof__(PMPI_##name) *){fake_##name})

void fake_start(void)
{
    static const struct mpi_library library = {.find_data = find_data};
    abi_open(&library);
    SUPPLY(Type_size_x);
    SUPPLY(Type_get_envelope);
    SUPPLY(Comm_rank);
    SUPPLY(Comm_size);
    SUPPLY(Comm_remote_size);
    SUPPLY(Comm_test_inter);
    SUPPLY(Comm_group);
    SUPPLY(Comm_remote_group);
    SUPPLY(Group_free);
    SUPPLY(Group_translate_ranks);
    SUPPLY(Comm_get_name);
    SUPPLY(Comm_create_keyval);
    SUPPLY(Comm_set_attr);
    SUPPLY(Comm_get_attr);
    SUPPLY(Topo_test);
    SUPPLY(Cartdim_get);
    SUPPLY(Cart_shift);
    SUPPLY(Dist_graph_neighbors);
    SUPPLY(Dist_graph_neighbors_count);
    CU_ASSERT(process_start());
    communicators_open(HANDLE(MPI_Group, WORLD_GROUP));
}

MPI_Comm fake_comm(struct fake_comm description)
{
    int number = 1;
    while (comms[number].size)
        number++;
    comms[number] = description;
    return HANDLE(MPI_Comm, number);
}

void fake_comm_free(MPI_Comm comm)
{
    if (comm_of(comm)->attribute)
        delete_attribute(comm, 1, comm_of(comm)->attribute, NULL);
    comm_of(comm)->size = 0;
}

void fake_comm_rename(MPI_Comm comm, const char *name)
{
    comm_of(comm)->name = name;
}

MPI_Status fake_status(uint64_t bytes, bool cancelled)
{
#if defined OPEN_MPI
    return (MPI_Status){._ucount = bytes, ._cancelled = cancelled};
#else
    return (MPI_Status){.count_lo = (int)(uint32_t)bytes,
                        .count_hi_and_cancelled = (int)(bytes >> 32) * 2 + cancelled};
#endif
}

struct call *fresh_call(void)
{
    static int calls;
    latest = (struct call){0};
    if (!call_enter(&latest, FUNCTION_Barrier, SITE(++calls)))
        abort();
    call_leave(&latest);
    return &latest;
}

bool moved(uint64_t sent, uint64_t received)
{
    return latest.site->bytes[SENT] == sent && latest.site->bytes[RECEIVED] == received;
}

struct mpi_site_record *site_at(enum mpi_function function, const void *return_address)
{
    return site_find(this_thread, RECORD_MPI_SITE, mpi_site_key(function, return_address));
}

uint64_t messages_at(const struct mpi_site_record *site)
{
    uint64_t messages = 0;
    for (int bar = 0; bar < SIZE_BARS; bar++)
        messages += site->messages[bar];
    return messages;
}

struct mpi_pair_record pair_with(int world_rank)
{
    const struct table *pairs = &this_thread->records[RECORD_MPI_PAIR];
    for (size_t index = 0; index <= pairs->mask; index++) {
        const struct mpi_pair_record *pair = pairs->entries[index].value;
        if (pair && pair->world_rank == (uint64_t)world_rank)
            return *pair;
    }
    return (struct mpi_pair_record){0};
}
