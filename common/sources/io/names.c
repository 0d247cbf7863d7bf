#include "common/sources/io/names.h"

#include "common/base/hash.h"
#include "common/core/state_file.h"
#include "common/sources/io/slow_work.h"

#include <stdatomic.h>

enum {
    MOST_FILES = 4096,
    MOST_UNWRITTEN_FILES = 3072,
    MOST_FILES_IN_FOLDER = 1024,
    MOST_RECORDS_FOR_FILES = 256,
    MOST_FOLDERS = 512,
    SLOTS = 8192,
    FOLDER_COUNTERS = 1024, /* folders that share one are only grouped sooner */
};

/* Readers take no lock. */
static struct {
    pthread_mutex_t lock;
    atomic_uint files, folders, records;
    struct io_names_record *record;
    size_t bytes_used;
    _Atomic uint16_t in_folder[FOLDER_COUNTERS];
    _Atomic uint16_t slots[SLOTS]; /* an index in `known`, plus one */
    struct known_name {
        const char *path;
        uint32_t hash;
        uint32_t number;
    } known[MOST_FILES + MOST_FOLDERS + 1];
} names;

struct search {
    const char *path;
    size_t length;
    unsigned level; /* 0 for the file, 1 for its folder, and so on up */
    bool will_write;
    uint32_t hash;
    uint32_t number; /* 0 until it is found */
};

/* Returns the slot that has the name, or the free one where it would go. */
static _Atomic uint16_t *look_up(struct search *search)
{
    for (uint32_t index = search->hash;; index++) {
        _Atomic uint16_t *slot = &names.slots[index % SLOTS];
        uint16_t taken = *slot;
        if (!taken)
            return slot;
        const struct known_name *name = &names.known[taken - 1];
        if (name->hash == search->hash && strncmp(name->path, search->path, search->length) == 0 &&
            !name->path[search->length]) {
            search->number = name->number;
            return slot;
        }
    }
}

static _Atomic uint16_t *files_beside(const struct search *search)
{
    size_t length = io_folder_length(search->path, search->length);
    return &names.in_folder[hash_bytes(search->path, length) % FOLDER_COUNTERS];
}

/* Each level up has half of the room that those below it leave, and the root always has some. */
static bool has_room(const struct search *search)
{
    if (search->level > 0)
        return search->length == 1 ||
               names.folders <
                   MOST_FOLDERS - (uint64_t)(MOST_FOLDERS >> min_u64(search->level, 16));
    return names.files < (search->will_write ? MOST_FILES : MOST_UNWRITTEN_FILES) &&
           names.records < MOST_RECORDS_FOR_FILES && *files_beside(search) < MOST_FILES_IN_FOLDER;
}

static bool make_space(size_t bytes)
{
    if (names.record && names.bytes_used + bytes <= sizeof names.record->text)
        return true;
    names.record = state_file_add_single(RECORD_IO_NAMES, sizeof *names.record);
    names.bytes_used = 0;
    if (names.record)
        names.record->number = ++names.records;
    return names.record != NULL;
}

static void add(void *argument)
{
    struct search *search = argument;
    pthread_mutex_lock(&names.lock);
    _Atomic uint16_t *slot = look_up(search);
    if (!search->number && has_room(search) && make_space(search->length + 1)) {
        char *path = memcpy(names.record->text + names.bytes_used, search->path, search->length);
        search->number = names.record->number * IO_NAMES_STRIDE + (uint32_t)names.bytes_used;
        names.bytes_used += search->length + 1;
        names.known[names.files + names.folders] =
            (struct known_name){path, search->hash, search->number};
        if (search->level > 0) {
            names.folders++;
        } else {
            names.files++;
            ++*files_beside(search);
        }
        *slot = (uint16_t)(names.files + names.folders);
    }
    pthread_mutex_unlock(&names.lock);
}

uint32_t io_name_number(const char *path, bool will_write)
{
    /* The root itself must not read as all that is under it. */
    path = path[1] ? path : "/.";
    struct search search = {path, strlen(path), io_path_is_folder(path), .will_write = will_write};
    for (;; search.level++) {
        search.hash = (uint32_t)hash_add(0, hash_bytes(path, search.length));
        look_up(&search);
        if (!search.number && has_room(&search))
            io_run_slowly(add, &search);
        if (search.number || search.length == 1)
            return search.number ? search.number : IO_NO_FILE;
        search.length = io_folder_length(path, search.length);
    }
}

void io_names_forget(void)
{
    /* Only the child of a fork has any, and others need not touch the pages. */
    if (names.records)
        memset(&names, 0, sizeof names);
    pthread_mutex_init(&names.lock, NULL);
}
