#include "libmpiprof/backend/rules/file_io.h"

#include "common/sources/mpi/source.h"
#include "libmpiprof/backend/file_waits.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct open_file {
    const struct traffic_key *traffic_keys[DIRECTION_COUNT]; /* NULL until that direction is used */
    struct pending split; /* a file has at most one split collective at a time */
    uint64_t split_lead_ticks;
    struct file_group group;
    char path[];
};

static const struct file_group unknown_group = {NO_WORLD_RANK, 0};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table open_files;

static void lock_files(void)
{
    pthread_mutex_lock(&lock);
    if (!open_files.entries)
        table_init(&open_files);
}

void rule_arriving(const struct call *call)
{
    file_waits_arrive(call);
}

void rule_opened(const struct call *call, MPI_Comm comm, const char *path, const MPI_File *file)
{
    int program_errno = errno;
    struct communicator *communicator = communicator_of(comm);
    struct file_group group = unknown_group;
    if (communicator)
        group = (struct file_group){communicator_world_rank(communicator, 0), communicator->size};
    file_waits_leave(call, group, NULL, 0);
    size_t path_bytes = strlen(path) + 1;
    lock_files();
    struct table_entry *entry = table_claim(&open_files, HANDLE_KEY(*file));
    if (entry) {
        free(entry->value);
        struct open_file *opened = entry->value = calloc(1, sizeof *opened + path_bytes);
        if (opened) {
            opened->group = group;
            memcpy(opened->path, path, path_bytes);
        }
    }
    pthread_mutex_unlock(&lock);
    errno = program_errno;
}

/* NULL for a file whose opening we did not see. */
static struct open_file *find_file(MPI_File handle)
{
    lock_files();
    struct open_file *file = table_find(&open_files, HANDLE_KEY(handle));
    pthread_mutex_unlock(&lock);
    return file;
}

static struct file_group group_of(MPI_File handle)
{
    const struct open_file *file = find_file(handle);
    return file ? file->group : unknown_group;
}

void rule_closing(const struct call *call, const MPI_File *file)
{
    file_waits_arrive(call);
    struct file_group group = file ? group_of(*file) : unknown_group;
    mpi_file_call.first_world_rank = group.first_world_rank;
    mpi_file_call.ranks = group.ranks;
    lock_files();
    struct table_entry *entry = table_probe(&open_files, file ? HANDLE_KEY(*file) : 0);
    if (entry->key) {
        free(entry->value);
        table_vacate(&open_files, entry);
    }
    pthread_mutex_unlock(&lock);
}

void rule_closed(const struct call *call)
{
    file_waits_leave(call, (struct file_group){mpi_file_call.first_world_rank, mpi_file_call.ranks},
                     NULL, 0);
}

void rule_on_file(const struct call *call, MPI_File file)
{
    file_waits_leave(call, group_of(file), NULL, 0);
}

static const struct traffic_key *traffic_key_for(MPI_File handle, enum direction direction)
{
    int program_errno = errno;
    lock_files();
    struct open_file *file = table_find(&open_files, HANDLE_KEY(handle));
    const struct traffic_key *traffic_key = file ? file->traffic_keys[direction] : NULL;
    if (!traffic_key)
        traffic_key = traffic_key_of_file(file ? file->path : "", direction);
    if (file)
        file->traffic_keys[direction] = traffic_key;
    pthread_mutex_unlock(&lock);
    errno = program_errno;
    return traffic_key;
}

static struct pending post(const struct call *call, enum direction direction, MPI_File file,
                           MPI_Count count, MPI_Datatype type)
{
    struct transfer transfer = transfer_on(traffic_key_for(file, direction));
    transfer.bytes[direction] = bytes_of(count, type);
    transfer.awaited = (uint8_t)(1 << direction);
    if (mpi_file_call.site == call->site) {
        struct file_group group = group_of(file);
        transfer.is_collective_io = group.ranks > 1;
        file_waits_leave(call, group, transfer.traffic_key, transfer.bytes[direction]);
    }
    transfer_post(call, &transfer);
    return (struct pending){transfer, call->site_key, .active = true};
}

void rule_access(const struct call *call, enum direction direction, MPI_File file, MPI_Count count,
                 MPI_Datatype type, const MPI_Status *status)
{
    struct pending access = post(call, direction, file, count, type);
    pending_arrived(call->thread, &access, status);
}

void rule_post_access(const struct call *call, enum direction direction, MPI_File file,
                      MPI_Count count, MPI_Datatype type)
{
    post(call, direction, file, count, type);
}

void rule_begin_access(const struct call *call, enum direction direction, MPI_File file,
                       MPI_Count count, MPI_Datatype type)
{
    struct pending access = post(call, direction, file, count, type);
    struct open_file *opened = find_file(file);
    if (opened) {
        opened->split = access;
        opened->split_lead_ticks = mpi_file_call.lead_ticks;
    }
}

/* For a collective call that is part of a transfer, and counts no bytes of its own. */
static void add_time(const struct call *call, enum direction direction, MPI_File file)
{
    const struct traffic_key *traffic_key = traffic_key_for(file, direction);
    traffic_add_time(call->thread, traffic_key, call->ticks);
    file_waits_leave(call, group_of(file), traffic_key, 0);
}

void rule_end_access(const struct call *call, enum direction direction, MPI_File file,
                     const MPI_Status *status)
{
    struct open_file *opened = find_file(file);
    /* A rank that was late to begin is late to end. */
    mpi_file_call.lead_ticks += opened ? opened->split_lead_ticks : 0;
    add_time(call, direction, file);
    if (opened) {
        pending_arrived(call->thread, &opened->split, status);
        opened->split.active = false;
    }
}

void rule_flush(const struct call *call, MPI_File file)
{
    add_time(call, SENT, file);
}
