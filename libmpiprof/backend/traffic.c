#include "libmpiprof/backend/traffic.h"

#include "common/base/text.h"
#include "common/core/source.h"
#include "common/profile/schema.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const struct traffic_key other_communicators = {
    .kind = RECORD_MPI_COMMUNICATOR, .size = UNKNOWN, .name = ""};
static const struct traffic_key other_files[DIRECTION_COUNT] = {
    {.kind = RECORD_MPI_FILE, .direction = SENT, .name = ""},
    {.kind = RECORD_MPI_FILE, .direction = RECEIVED, .name = ""}};

struct key_list {
    struct traffic_key *first;
    int count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct key_list communicators, files[DIRECTION_COUNT];

static const struct traffic_key *find_or_add(struct key_list *list,
                                             const struct traffic_key *wanted)
{
    for (const struct traffic_key *known = list->first; known; known = known->next)
        if (known->size == wanted->size && known->created_at.offset == wanted->created_at.offset &&
            known->created_at.module == wanted->created_at.module &&
            strcmp(known->name, wanted->name) == 0)
            return known;

    size_t name_bytes = strlen(wanted->name) + 1;
    struct traffic_key *added =
        list->count < MOST_TRAFFIC_KEYS ? malloc(sizeof *added + name_bytes) : NULL;
    if (!added)
        return NULL;
    *added = *wanted;
    added->name = memcpy(added + 1, wanted->name, name_bytes);
    added->next = list->first;
    list->first = added;
    list->count++;
    return added;
}

static const struct traffic_key *intern(struct key_list *list, const struct traffic_key *wanted,
                                        const struct traffic_key *other)
{
    pthread_mutex_lock(&lock);
    const struct traffic_key *key = find_or_add(list, wanted);
    pthread_mutex_unlock(&lock);
    if (!key)
        source_note(wanted->kind == RECORD_MPI_FILE ? "files" : "communicators", SOURCE_TRUNCATED,
                    "a rank had more than 1,024; the later ones share a row with no name");
    return key ? key : other;
}

const struct traffic_key *traffic_key_of_communicator(const char *name, int size,
                                                      struct place created_at)
{
    struct traffic_key wanted = {.kind = RECORD_MPI_COMMUNICATOR, .size = size, .name = name};
    if (!name[0])
        wanted.created_at = created_at;
    return intern(&communicators, &wanted, &other_communicators);
}

const struct traffic_key *traffic_key_of_file(const char *path, enum direction direction)
{
    struct traffic_key wanted = {.kind = RECORD_MPI_FILE, .direction = direction, .name = path};
    return intern(&files[direction], &wanted, &other_files[direction]);
}

COLD struct traffic *traffic_add_record(struct thread *thread, const struct traffic_key *key)
{
    if (key->kind == RECORD_MPI_FILE) {
        struct mpi_file_record *file =
            thread_add_record(thread, key->kind, (uintptr_t)key, sizeof *file);
        if (!file)
            return NULL;
        file->direction = key->direction;
        text_copy(file->path, sizeof file->path, key->name);
        return &file->traffic;
    }
    struct mpi_communicator_record *communicator =
        thread_add_record(thread, key->kind, (uintptr_t)key, sizeof *communicator);
    if (!communicator)
        return NULL;
    communicator->size = key->size;
    communicator->created_at = key->created_at;
    text_copy(communicator->name, sizeof communicator->name, key->name);
    return &communicator->traffic;
}
