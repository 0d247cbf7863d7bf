#include "common/base/string_pool.h"

#include "common/base/hash.h"

#include <stdlib.h>
#include <string.h>

struct pooled_string {
    struct pooled_string *same_hash;
    char text[];
};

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
    struct table_entry *entry = table_claim(&pool->by_hash, hash_bytes(text, strlen(text)) | 1);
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
