#include "common/sources/regions/path.h"

#include "common/base/hash.h"
#include "common/base/text.h"
#include "common/core/source.h"
#include "common/core/state_file.h"
#include "common/sources/regions/rows.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Labels leave some paths to the names that were written for us. */
enum { MOST_PATHS = 4096, MOST_PATHS_FOR_LABELS = 3584, CROWDED_PATHS = 1024 };

static struct {
    pthread_mutex_t lock;
    struct table by_id;
    struct table confirmed; /* by the hash of a name */
    atomic_bool are_crowded;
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

static enum path_certainty certainty_of(const struct tidy_name *name)
{
    if (name->origin != NAME_TENTATIVE)
        return PATH_CERTAIN;
    return table_find(&paths.confirmed, name->hash | 1) ? PATH_CONFIRMED : PATH_TENTATIVE;
}

static struct named_path *add_path(struct named_path wanted, const struct tidy_name *name)
{
    bool is_label = name->origin != NAME_FROM_API;
    if (paths.by_id.count >= (is_label ? MOST_PATHS_FOR_LABELS : MOST_PATHS) ||
        wanted.depth > NAMED_REGION_DEPTH_LIMIT) {
        source_note(
            NAMED_REGION_SOURCE, SOURCE_TRUNCATED,
            is_label ? "there were more than 3,584, or more than 64 names inside each "
                       "other; later labels count as the region around them"
                     : "there were more than 4,096, or more than 64 names inside each other; the "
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
    wanted.record = record;
    memcpy(record->name, name->name.text, name->name.length);
    record->certainty = certainty_of(name);
    record->parent = wanted.parent ? wanted.parent->id : NO_NAMED_REGION;
    record->region = wanted.id;
    *path = wanted;
    entry->value = path;
    paths.are_crowded = paths.by_id.count >= CROWDED_PATHS;
    return path;
}

const struct named_path *named_path_enter(const struct named_path *outer,
                                          const struct tidy_name *name)
{
    for (const struct named_path *same = outer; same; same = same->repeats ? same->parent : NULL)
        if (same->name_hash == name->hash)
            return same;

    struct named_path wanted = {
        .id = named_path_id(outer ? outer->id : NO_NAMED_REGION, name->hash),
        .name_hash = name->hash,
        .parent = outer,
        .depth = outer ? outer->depth + 1 : 1,
        .repeats = named_path_find(outer, name->hash) != NULL,
    };
    pthread_mutex_lock(&paths.lock);
    if (!paths.by_id.entries) {
        table_init(&paths.by_id);
        table_init(&paths.confirmed);
    }
    struct named_path *path = table_find(&paths.by_id, wanted.id);
    path = path ? path : add_path(wanted, name);
    pthread_mutex_unlock(&paths.lock);
    return path;
}

bool named_paths_are_crowded(void)
{
    return paths.are_crowded;
}

void named_paths_confirm(uint64_t name_hash)
{
    pthread_mutex_lock(&paths.lock);
    struct table_entry *entry = table_claim(&paths.confirmed, name_hash | 1);
    if (entry)
        entry->value = &paths;
    for (size_t index = 0; index <= paths.by_id.mask; index++) {
        const struct named_path *path = paths.by_id.entries[index].value;
        if (path && path->name_hash == name_hash)
            __atomic_store_n(&path->record->certainty, PATH_CONFIRMED, __ATOMIC_RELAXED);
    }
    pthread_mutex_unlock(&paths.lock);
}
