#include "libmpiprof/backend/communicator.h"

#include "common/core/alternate_stack.h"
#include "common/core/module.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum { STORED_RANK_BIAS = 2 };

struct communicator *_Atomic communicator_cache[1 << COMMUNICATOR_CACHE_BITS];

static struct {
    bool open;
    int keyval;
    MPI_Group world;
    pthread_mutex_t adding;
    /* Apart from `adding`, because MPI holds locks of its own when it deletes an attribute. */
    pthread_mutex_t unused_lock;
    struct communicator *unused;
} registry = {.adding = PTHREAD_MUTEX_INITIALIZER, .unused_lock = PTHREAD_MUTEX_INITIALIZER};

int decline_attribute_copy(MPI_Comm handle, int keyval, void *state, void *value, void *copy,
                           int *copied)
{
    (void)handle, (void)keyval, (void)state, (void)value, (void)copy;
    *copied = 0;
    return MPI_SUCCESS;
}

static int forget(MPI_Comm handle, int keyval, void *value, void *state)
{
    (void)handle, (void)keyval, (void)state;
    struct communicator *communicator = value;
    communicator->key = 0;
    if (communicator->membership)
        communicator->membership->communicator = 0;
    free((void *)atomic_exchange(&communicator->world_ranks, NULL));
    free(atomic_exchange(&communicator->neighbours, NULL));
    pthread_mutex_lock(&registry.unused_lock);
    communicator->next_unused = registry.unused;
    registry.unused = communicator;
    pthread_mutex_unlock(&registry.unused_lock);
    return MPI_SUCCESS;
}

void communicators_open(MPI_Group world)
{
    registry.world = world;
    registry.open = REAL(Comm_create_keyval)(decline_attribute_copy, forget, &registry.keyval,
                                             NULL) == MPI_SUCCESS;
}

MPI_Group communicators_world(void)
{
    return registry.world;
}

static struct communicator *allocate(void)
{
    pthread_mutex_lock(&registry.unused_lock);
    struct communicator *communicator = registry.unused;
    if (communicator)
        registry.unused = communicator->next_unused;
    pthread_mutex_unlock(&registry.unused_lock);
    return communicator ? communicator : calloc(1, sizeof *communicator);
}

static MPI_Group peer_group(const struct communicator *communicator)
{
    MPI_Group group;
    (communicator->is_inter ? REAL(Comm_remote_group) : REAL(Comm_group))(communicator->handle,
                                                                          &group);
    return group;
}

static void describe(struct communicator *communicator, MPI_Comm handle, uintptr_t created_at)
{
    int is_inter = 0;
    REAL(Comm_test_inter)(handle, &is_inter);
    REAL(Comm_rank)(handle, &communicator->rank);
    REAL(Comm_size)(handle, &communicator->size);
    (is_inter ? REAL(Comm_remote_size) : REAL(Comm_size))(handle, &communicator->peers);
    communicator->is_inter = is_inter;
    communicator->handle = handle;
    communicator->created_at = created_at;
    communicator->traced = (struct traced_communicator){0};

    MPI_Group peers = peer_group(communicator);
    communicator->ranks_are_world_ranks = peers == registry.world;
    REAL(Group_free)(&peers);
}

static void choose_traffic_key(struct communicator *communicator)
{
    char name[MPI_MAX_OBJECT_NAME] = "";
    REAL(Comm_get_name)(communicator->handle, name, &(int){0});
    struct place created_at = {0};
    if (communicator->created_at && !name[0])
        created_at = module_place_of(communicator->created_at);
    int processes = communicator->size + (communicator->is_inter ? communicator->peers : 0);
    communicator->traffic_key = traffic_key_of_communicator(name, processes, created_at);
}

static struct communicator *attribute_of(MPI_Comm handle)
{
    void *value = NULL;
    int found = 0;
    REAL(Comm_get_attr)(handle, registry.keyval, &value, &found);
    return found ? value : NULL;
}

/* Our first MPI calls on a communicator run on the alternate stack, as the loader may bind symbols
 * during them, which takes 3 KiB of stack. */
struct first_use {
    MPI_Comm handle;
    uintptr_t created_at;
    struct communicator *communicator;
    int peer, world_rank;
};

static void register_communicator(void *argument)
{
    struct first_use *use = argument;
    MPI_Comm handle = use->handle;
    int program_errno = errno;
    pthread_mutex_lock(&registry.adding);
    struct communicator *communicator = attribute_of(handle);
    if (!communicator && (communicator = allocate()) != NULL) {
        describe(communicator, handle, use->created_at);
        choose_traffic_key(communicator);
        communicator->key = HANDLE_KEY(handle);
        REAL(Comm_set_attr)(handle, registry.keyval, communicator);
    }
    pthread_mutex_unlock(&registry.adding);
    errno = program_errno;
    use->communicator = communicator;
}

struct communicator *communicator_add(MPI_Comm handle, uintptr_t created_at)
{
    if (!registry.open || handle == MPI_COMM_NULL)
        return NULL;
    struct first_use use = {.handle = handle, .created_at = created_at};
    alternate_stack_run_quick(register_communicator, &use);
    return use.communicator;
}

struct communicator *communicator_look_up(MPI_Comm handle)
{
    if (!registry.open || handle == MPI_COMM_NULL)
        return NULL;
    struct communicator *communicator = attribute_of(handle);
    if (!communicator)
        communicator = communicator_add(handle, 0);
    atomic_store_explicit(communicator_slot(handle), communicator, memory_order_release);
    return communicator;
}

void communicator_renamed(MPI_Comm handle)
{
    int program_errno = errno;
    struct communicator *communicator = communicator_of(handle);
    if (communicator)
        choose_traffic_key(communicator);
    errno = program_errno;
}

/* One rank at a time: translating a whole group costs the square of its size in Open MPI. */
static void translate(void *argument)
{
    struct first_use *use = argument;
    struct communicator *communicator = use->communicator;
    int program_errno = errno, peer = use->peer;
    int world_rank = MPI_UNDEFINED;
    MPI_Group peers = peer_group(communicator);
    REAL(Group_translate_ranks)(peers, 1, &peer, registry.world, &world_rank);
    REAL(Group_free)(&peers);
    if (world_rank == MPI_UNDEFINED)
        world_rank = NO_WORLD_RANK;

    pthread_mutex_lock(&registry.adding);
    if (!communicator->world_ranks)
        communicator->world_ranks = calloc((size_t)communicator->peers, sizeof(atomic_int));
    if (communicator->world_ranks)
        communicator->world_ranks[peer] = world_rank + STORED_RANK_BIAS;
    pthread_mutex_unlock(&registry.adding);
    errno = program_errno;
    use->world_rank = world_rank;
}

COLD static int translate_first_time(struct communicator *communicator, int peer)
{
    struct first_use use = {.communicator = communicator, .peer = peer};
    alternate_stack_run_quick(translate, &use);
    return use.world_rank;
}

int communicator_translate(struct communicator *communicator, int peer)
{
    if (peer < 0 || peer >= communicator->peers)
        return NO_WORLD_RANK;
    atomic_int *world_ranks = communicator->world_ranks;
    int stored = world_ranks ? world_ranks[peer] : 0;
    return LIKELY(stored) ? stored - STORED_RANK_BIAS : translate_first_time(communicator, peer);
}

static struct neighbours *neighbours_of_degree(int destinations, int sources)
{
    struct neighbours *neighbours =
        calloc(1, sizeof *neighbours + (size_t)destinations + (size_t)sources);
    if (neighbours) {
        neighbours->degree[SENT] = destinations;
        neighbours->degree[RECEIVED] = sources;
    }
    return neighbours;
}

static struct neighbours *neighbours_in_grid(MPI_Comm handle)
{
    int dimensions = 0;
    REAL(Cartdim_get)(handle, &dimensions);
    int degree = 2 * dimensions;
    struct neighbours *neighbours = neighbours_of_degree(degree, degree);
    for (int index = 0; neighbours && index < degree; index += 2) {
        int below, above;
        REAL(Cart_shift)(handle, index / 2, 1, &below, &above);
        bool *absent = neighbours->absent + index;
        absent[0] = absent[degree] = below == MPI_PROC_NULL;
        absent[1] = absent[degree + 1] = above == MPI_PROC_NULL;
    }
    return neighbours;
}

static struct neighbours *neighbours_in_distributed_graph(MPI_Comm handle)
{
    int sources = 0, destinations = 0;
    REAL(Dist_graph_neighbors_count)(handle, &sources, &destinations, &(int){0});
    size_t count = (size_t)destinations + (size_t)sources;
    int *ranks = calloc(2 * count + 1, sizeof *ranks);
    struct neighbours *neighbours = ranks ? neighbours_of_degree(destinations, sources) : NULL;
    if (neighbours) {
        int *weights = ranks + count;
        REAL(Dist_graph_neighbors)
        (handle, sources, ranks + destinations, weights + destinations, destinations, ranks,
         weights);
        for (size_t index = 0; index < count; index++)
            neighbours->absent[index] = ranks[index] == MPI_PROC_NULL;
    }
    free(ranks);
    return neighbours;
}

static struct neighbours *find_neighbours(const struct communicator *communicator)
{
    MPI_Comm handle = communicator->handle;
    int topology = MPI_UNDEFINED, degree = 0;
    REAL(Topo_test)(handle, &topology);
    if (topology == MPI_CART)
        return neighbours_in_grid(handle);
    if (topology == MPI_DIST_GRAPH)
        return neighbours_in_distributed_graph(handle);
    if (topology == MPI_GRAPH)
        REAL(Graph_neighbors_count)(handle, communicator->rank, &degree);
    return neighbours_of_degree(degree, degree);
}

/* No lock: two threads may not start collectives on one communicator at once. */
const struct neighbours *communicator_neighbours(struct communicator *communicator)
{
    if (!communicator->neighbours) {
        int program_errno = errno;
        communicator->neighbours = find_neighbours(communicator);
        errno = program_errno;
    }
    return communicator->neighbours;
}
