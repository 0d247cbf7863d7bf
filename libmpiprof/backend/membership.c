#include "libmpiprof/backend/membership.h"

#include "common/base/hash.h"
#include "common/core/state_file.h"

#include <pthread.h>

static struct {
    pthread_mutex_t lock;
    struct table by_handle;
    struct table made_so_far; /* counts, by the hash of the members */
    struct block *open_block;
} known = {.lock = PTHREAD_MUTEX_INITIALIZER};

__attribute__((constructor)) static void make_tables(void)
{
    table_init(&known.by_handle);
    table_init(&known.made_so_far);
}

/* Of four members only: translating a whole group costs the square of its size in Open MPI. */
static uint64_t hash_members(struct communicator *communicator)
{
    int size = communicator->size;
    int sampled[] = {0, size > 1, size / 2, size - 1};
    uint64_t hash = hash_add(0, (uint64_t)size);
    for (size_t index = 0; index < COUNT_OF(sampled); index++)
        hash = hash_add(hash, (uint64_t)communicator_world_rank(communicator, sampled[index]));
    return hash | 1;
}

static void add_record(struct communicator *communicator, uint64_t members)
{
    /* The number must survive tools that read a saved profile's numbers as doubles. */
    const uint64_t top_bit = UINT64_C(1) << 52;
    struct table_entry *made = table_claim(&known.made_so_far, members);
    if (!made)
        return;
    made->value = (void *)((uintptr_t)made->value + 1);
    if (!communicator->membership)
        communicator->membership = state_file_add_record(&known.open_block, RECORD_MEMBERSHIP,
                                                         sizeof *communicator->membership, 0);
    if (communicator->membership)
        *communicator->membership = (struct membership_record){
            top_bit | hash_add(members, (uintptr_t)made->value) % top_bit, communicator->size, 0};
}

void membership_begin(struct communicator *communicator)
{
    if (!communicator || !this_thread)
        return;
    uint64_t members = communicator->is_inter ? 0 : hash_members(communicator);
    pthread_mutex_lock(&known.lock);
    struct table_entry *entry = table_claim(&known.by_handle, HANDLE_KEY(communicator->handle));
    if (entry)
        entry->value = communicator;
    if (members)
        add_record(communicator, members);
    pthread_mutex_unlock(&known.lock);
}

COLD struct communicator *membership_find(MPI_Comm handle)
{
    pthread_mutex_lock(&known.lock);
    struct communicator *communicator = table_find(&known.by_handle, HANDLE_KEY(handle));
    pthread_mutex_unlock(&known.lock);
    return communicator && communicator->key == HANDLE_KEY(handle) ? communicator : NULL;
}
