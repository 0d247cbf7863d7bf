#include "libmpiprof/backend/channel.h"

#include "common/base/text.h"
#include "common/core/source.h"
#include "common/profile/schema.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const struct channel other_communicators = {
    .kind = RECORD_MPI_COMMUNICATOR, .size = UNKNOWN, .name = ""};
static const struct channel other_files[DIRECTION_COUNT] = {
    {.kind = RECORD_MPI_FILE, .direction = SENT, .name = ""},
    {.kind = RECORD_MPI_FILE, .direction = RECEIVED, .name = ""}};

struct channel_list {
    struct channel *first;
    int count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct channel_list communicators, files[DIRECTION_COUNT];

static const struct channel *find_or_add(struct channel_list *list, const struct channel *wanted)
{
    for (const struct channel *known = list->first; known; known = known->next)
        if (known->size == wanted->size && known->created_at.offset == wanted->created_at.offset &&
            known->created_at.module == wanted->created_at.module &&
            strcmp(known->name, wanted->name) == 0)
            return known;

    size_t name_bytes = strlen(wanted->name) + 1;
    struct channel *added = list->count < MOST_CHANNELS ? malloc(sizeof *added + name_bytes) : NULL;
    if (!added)
        return NULL;
    *added = *wanted;
    added->name = memcpy(added + 1, wanted->name, name_bytes);
    added->next = list->first;
    list->first = added;
    list->count++;
    return added;
}

static const struct channel *intern(struct channel_list *list, const struct channel *wanted,
                                    const struct channel *other)
{
    pthread_mutex_lock(&lock);
    const struct channel *channel = find_or_add(list, wanted);
    pthread_mutex_unlock(&lock);
    if (!channel)
        source_note(wanted->kind == RECORD_MPI_FILE ? "files" : "communicators", SOURCE_TRUNCATED,
                    "a rank had more than 1,024; the later ones share a row with no name");
    return channel ? channel : other;
}

const struct channel *channel_of_communicator(const char *name, int size, struct place created_at)
{
    struct channel wanted = {.kind = RECORD_MPI_COMMUNICATOR, .size = size, .name = name};
    if (!name[0])
        wanted.created_at = created_at;
    return intern(&communicators, &wanted, &other_communicators);
}

const struct channel *channel_of_file(const char *path, enum direction direction)
{
    struct channel wanted = {.kind = RECORD_MPI_FILE, .direction = direction, .name = path};
    return intern(&files[direction], &wanted, &other_files[direction]);
}

COLD struct traffic *channel_add_traffic(struct thread *thread, const struct channel *channel)
{
    if (channel->kind == RECORD_MPI_FILE) {
        struct mpi_file_record *file =
            thread_add_record(thread, channel->kind, (uintptr_t)channel, sizeof *file);
        if (!file)
            return NULL;
        file->direction = channel->direction;
        text_copy(file->path, sizeof file->path, channel->name);
        return &file->traffic;
    }
    struct mpi_communicator_record *communicator =
        thread_add_record(thread, channel->kind, (uintptr_t)channel, sizeof *communicator);
    if (!communicator)
        return NULL;
    communicator->size = channel->size;
    communicator->created_at = channel->created_at;
    text_copy(communicator->name, sizeof communicator->name, channel->name);
    return &communicator->traffic;
}
