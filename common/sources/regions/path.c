#include "common/sources/regions/path.h"

#include "common/base/hash.h"
#include "common/base/text.h"
#include "common/core/source.h"
#include "common/core/state_file.h"
#include "common/sources/regions/rows.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PATHS = 4096, ID_BITS = 53 };

static struct {
    pthread_mutex_t lock;
    struct table by_id;
    struct block *open_block;
} paths = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Half a character would have all of the name spelled as \xNN, being no longer UTF-8. */
static size_t cut_length(const char *text)
{
    enum { MOST_CONTINUATION_BYTES = 3, MOST_BYTES = REGION_NAME_BYTES - 1 };
    size_t length = MOST_BYTES;
    while (length > MOST_BYTES - MOST_CONTINUATION_BYTES && (text[length] & 0xc0) == 0x80)
        length--;
    return length;
}

uint64_t region_name_tidy(struct region_name *name)
{
    while (name->length && text_is_blank(name->text[0]))
        name->text++, name->length--;
    if (name->length >= REGION_NAME_BYTES)
        name->length = cut_length(name->text);
    while (name->length && text_is_blank(name->text[name->length - 1]))
        name->length--;
    return hash_bytes(name->text, name->length);
}

const struct named_path *named_path_find(const struct named_path *path, uint64_t name_hash)
{
    while (path && (path->name_hash != name_hash || path->repeats))
        path = path->parent;
    return path;
}

static struct named_path *add_path(struct named_path wanted, struct region_name name)
{
    if (paths.by_id.count >= MOST_PATHS || wanted.depth > NAMED_REGION_DEPTH_LIMIT) {
        source_note(NAMED_REGION_SOURCE, SOURCE_TRUNCATED,
                    "there were more than 4,096, or more than 64 names inside each other; the "
                    "later ones count as the region around them");
        return NULL;
    }
    struct table_entry *entry = table_claim(&paths.by_id, wanted.id);
    struct named_path *path = entry ? malloc(sizeof *path) : NULL;
    struct named_path_record *record =
        path ? state_file_add_record(&paths.open_block, RECORD_NAMED_PATH, sizeof *record, 0)
             : NULL;
    if (!record) {
        free(path);
        source_note_lack_of_memory();
        return NULL;
    }
    wanted.name = memcpy(record->name, name.text, name.length);
    record->parent = wanted.parent ? wanted.parent->id : NO_NAMED_REGION;
    record->region = wanted.id;
    *path = wanted;
    entry->value = path;
    return path;
}

const struct named_path *named_path_enter(const struct named_path *outer, struct region_name name,
                                          uint64_t name_hash)
{
    for (const struct named_path *same = outer; same; same = same->repeats ? same->parent : NULL)
        if (same->name_hash == name_hash)
            return same;

    struct named_path wanted = {
        .id = hash_add(outer ? outer->id : 0, name_hash) >> (64 - ID_BITS) | 1,
        .name_hash = name_hash,
        .parent = outer,
        .depth = outer ? outer->depth + 1 : 1,
        .repeats = named_path_find(outer, name_hash) != NULL,
    };
    pthread_mutex_lock(&paths.lock);
    if (!paths.by_id.entries)
        table_init(&paths.by_id);
    struct named_path *path = table_find(&paths.by_id, wanted.id);
    path = path ? path : add_path(wanted, name);
    pthread_mutex_unlock(&paths.lock);
    return path;
}
