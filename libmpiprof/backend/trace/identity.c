#include "libmpiprof/backend/trace/identity.h"

#include "common/base/hash.h"
#include "common/base/text.h"
#include "common/core/alternate_stack.h"
#include "common/core/state_file.h"
#include "common/sources/trace/format.h"

#include <pthread.h>

/* Not all members: translating a whole group costs the square of its size in Open MPI. */
enum { MOST_HASHED_MEMBERS = 64, MOST_GROUP_RECORDS = 16384 };

static struct {
    pthread_mutex_t lock;
    struct table made_so_far; /* counts, by the hash of the members */
    struct table promised;    /* origins, by handle */
    struct block *open_block;
    uint32_t record_count;
} known = {.lock = PTHREAD_MUTEX_INITIALIZER};

__attribute__((constructor)) static void make_tables(void)
{
    table_init(&known.made_so_far);
    table_init(&known.promised);
}

/* Also frees the group. */
static uint64_t hash_group(MPI_Group group, int size)
{
    int ranks[MOST_HASHED_MEMBERS], world_ranks[MOST_HASHED_MEMBERS] = {0};
    int count = size < MOST_HASHED_MEMBERS ? size : MOST_HASHED_MEMBERS;
    for (int index = 0; index < count; index++)
        ranks[index] = (int)((int64_t)index * (size - 1) / (count > 1 ? count - 1 : 1));
    REAL(Group_translate_ranks)(group, count, ranks, communicators_world(), world_ranks);
    REAL(Group_free)(&group);
    return hash_add(hash_words(world_ranks, sizeof world_ranks), (uint64_t)size);
}

static void read_name(const struct communicator *communicator)
{
    char name[MPI_MAX_OBJECT_NAME] = "";
    struct trace_group *group = communicator->traced.group;
    REAL(Comm_get_name)(communicator->handle, name, &(int){0});
    if (group)
        text_copy(group->name, sizeof group->name, name);
}

/* Inside the lock. */
static uint64_t origin_without_parent(const struct communicator *communicator, uint64_t members)
{
    /* Ranks may first use these two at any time. */
    if (communicator->handle == MPI_COMM_WORLD || communicator->handle == MPI_COMM_SELF)
        return communicator->handle == MPI_COMM_WORLD ? UINT64_MAX : UINT64_MAX - 1;
    struct table_entry *promise = table_probe(&known.promised, HANDLE_KEY(communicator->handle));
    uint64_t origin = (uintptr_t)promise->value;
    struct table_entry *made = origin ? NULL : table_claim(&known.made_so_far, members | 1);
    if (made)
        made->value = (void *)(origin = (uintptr_t)made->value + 1);
    return origin;
}

struct naming {
    struct communicator *communicator;
    uint64_t origin; /* 0 with no parent */
};

static void add_identity(const struct naming *naming, uint64_t members, bool is_second)
{
    struct communicator *communicator = naming->communicator;
    struct traced_communicator *traced = &communicator->traced;
    uint64_t origin =
        naming->origin ? naming->origin : origin_without_parent(communicator, members);
    struct table_entry *promise = table_probe(&known.promised, HANDLE_KEY(communicator->handle));
    if (promise->key)
        table_vacate(&known.promised, promise);
    uint64_t number = hash_add(members, origin) >> NUMBER_SHIFT | 1;
    traced->first_peer = communicator->is_inter && !is_second ? communicator->size : 0;
    if (known.record_count++ < MOST_GROUP_RECORDS)
        traced->group =
            state_file_add_record(&known.open_block, RECORD_TRACE_GROUP, sizeof *traced->group, 0);
    if (traced->group)
        *traced->group = (struct trace_group){number,
                                              communicator->rank,
                                              communicator->size,
                                              communicator->is_inter ? communicator->peers : 0,
                                              is_second,
                                              ""};
    traced->number = number;
}

static void give(void *argument)
{
    const struct naming *naming = argument;
    struct communicator *communicator = naming->communicator;
    MPI_Group group;
    REAL(Comm_group)(communicator->handle, &group);
    uint64_t own = hash_group(group, communicator->size), remote = 0;
    if (communicator->is_inter) {
        REAL(Comm_remote_group)(communicator->handle, &group);
        remote = hash_group(group, communicator->peers);
    }
    pthread_mutex_lock(&known.lock);
    if (!communicator->traced.number)
        add_identity(naming, own + remote, communicator->is_inter && own > remote);
    pthread_mutex_unlock(&known.lock);
    read_name(communicator);
}

void identity_give(struct communicator *communicator)
{
    alternate_stack_run(give, &(struct naming){communicator, 0});
}

/* Children are counted apart from collectives, as they are seen while the profile is stopped. */
static uint64_t next_origin(MPI_Comm handle)
{
    struct communicator *parent = identity_of(handle);
    return parent ? hash_add(parent->traced.number, parent->traced.children++) | 1 : 0;
}

void identity_note_made(MPI_Comm parent, MPI_Comm made)
{
    uint64_t origin = next_origin(parent);
    struct naming naming = {communicator_of(made), origin};
    if (naming.communicator)
        alternate_stack_run(give, &naming);
}

static void promise(void *argument)
{
    const struct table_entry *wanted = argument;
    pthread_mutex_lock(&known.lock);
    struct table_entry *entry = table_claim(&known.promised, wanted->key);
    if (entry)
        entry->value = wanted->value;
    pthread_mutex_unlock(&known.lock);
}

void identity_note_promised(MPI_Comm parent, MPI_Comm made)
{
    alternate_stack_run(promise,
                        &(struct table_entry){HANDLE_KEY(made), (void *)next_origin(parent)});
}

static void rename_group(void *communicator)
{
    read_name(communicator);
}

void identity_note_renamed(MPI_Comm handle)
{
    struct communicator *communicator = identity_of(handle);
    if (communicator)
        alternate_stack_run(rename_group, communicator);
}
