#include "common/base/string_pool.h"

#include <stdlib.h>
#include <string.h>

struct pooled_string {
    struct pooled_string *same_hash;
    char text[];
};

/* FNV-1a, made non-zero to serve as a key. */
static uint64_t hash_text(const char *text)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return hash | 1;
}

void string_pool_init(struct string_pool *pool)
{
    table_init(&pool->by_hash);
}

void string_pool_release(struct string_pool *pool)
{
    for (size_t index = 0; index <= pool->by_hash.mask; index++) {
        struct pooled_string *string = pool->by_hash.entries[index].value;
        while (string) {
            struct pooled_string *next = string->same_hash;
            free(string);
            string = next;
        }
    }
    table_release(&pool->by_hash);
}

const char *string_pool_intern(struct string_pool *pool, const char *text)
{
    struct table_entry *entry = table_claim(&pool->by_hash, hash_text(text));
    if (!entry)
        return NULL;
    for (struct pooled_string *known = entry->value; known; known = known->same_hash)
        if (strcmp(known->text, text) == 0)
            return known->text;

    size_t bytes = strlen(text) + 1;
    struct pooled_string *added = malloc(sizeof *added + bytes);
    if (!added)
        return NULL;
    memcpy(added->text, text, bytes);
    added->same_hash = entry->value;
    entry->value = added;
    return added->text;
}
