#include "common/sources/heap/accounts.h"

#include "common/base/hash.h"
#include "common/base/table.h"
#include "common/core/control/control.h"
#include "common/core/state_file.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_HEAP_SITES = 16384 };

unsigned char accounts_filter[1 << FILTER_BITS];

static struct {
    pthread_mutex_t lock;
    bool is_published;
    const char *problem;
    struct heap_record *heap, private_heap;
    struct table counted, uncounted; /* blocks by address; a value is a packed heap_block */
    struct table site_numbers;       /* by origin; a value is the number plus one */
    struct block *open_block;
    size_t site_count;
    struct heap_site_record *sites[MOST_HEAP_SITES + 1]; /* with one for the overflow */
} accounts;

union packed_block {
    struct heap_block block;
    void *value;
};

/* In the child of a fork, the old tables may be half changed, so they are left. Their counts in the
 * filter do no harm. */
void accounts_open(size_t exact_bytes)
{
    accounts.lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    accounts.is_published = false;
    accounts.problem = NULL;
    accounts.open_block = NULL;
    accounts.site_count = 0;
    accounts.private_heap = (struct heap_record){.exact_bytes = exact_bytes};
    accounts.heap = &accounts.private_heap;
    table_init(&accounts.counted);
    table_init(&accounts.uncounted);
    table_init(&accounts.site_numbers);
}

static void note_lack_of_memory(void)
{
    accounts.problem = "memory ran out, so some blocks were not tracked";
}

static struct heap_site_record *new_site_record(void)
{
    size_t bytes = sizeof(struct heap_site_record);
    return accounts.is_published
               ? state_file_add_record(&accounts.open_block, RECORD_HEAP_SITE, bytes, 0)
               : calloc(1, bytes);
}

/* The private records are not freed: free() might come back for the lock. */
void accounts_publish(void)
{
    pthread_mutex_lock(&accounts.lock);
    accounts.is_published = true;
    struct heap_record *heap = state_file_add_single(RECORD_HEAP, sizeof *heap);
    if (heap)
        accounts.heap = memcpy(heap, accounts.heap, sizeof *heap);
    else
        note_lack_of_memory();
    for (size_t number = 0; number < accounts.site_count; number++) {
        struct heap_site_record *site = new_site_record();
        if (site)
            accounts.sites[number] = memcpy(site, accounts.sites[number], sizeof *site);
        else
            note_lack_of_memory();
    }
    pthread_mutex_unlock(&accounts.lock);
}

static uint64_t key_of(const struct heap_origin *origin)
{
    uint64_t key = 0;
    for (size_t depth = 0; depth < origin->frame_count; depth++)
        key = hash_add(hash_add(key, origin->frames[depth].module), origin->frames[depth].offset);
    return key | 1;
}

/* The site's number plus one, or 0 when out of memory. */
static uintptr_t find_or_add_site(const struct heap_origin *origin)
{
    static const struct heap_origin unknown;
    if (accounts.site_count >= MOST_HEAP_SITES &&
        !table_find(&accounts.site_numbers, key_of(origin))) {
        accounts.problem = "a rank had more than 16,384 sites; the later ones have no place";
        origin = &unknown;
    }
    struct table_entry *entry = table_claim(&accounts.site_numbers, key_of(origin));
    struct heap_site_record *site = entry && !entry->value ? new_site_record() : NULL;
    if (site) {
        site->frame_count = origin->frame_count;
        memcpy(site->frames, origin->frames, origin->frame_count * sizeof *origin->frames);
        accounts.sites[accounts.site_count++] = site;
        entry->value = (void *)accounts.site_count;
    }
    return entry ? (uintptr_t)entry->value : 0;
}

static void change(struct heap_site_record *site, int64_t bytes)
{
    struct heap_record *heap = accounts.heap;
    site->at_peak_bytes = heap_site_at_peak_bytes(site, heap);
    if (site->live_bytes == site->peak_bytes)
        site->peak_until_step = heap->step;
    site->changed_step = ++heap->step;
    site->live_bytes += (uint64_t)bytes;
    heap->live_bytes += (uint64_t)bytes;
    if (site->live_bytes >= site->peak_bytes) {
        site->peak_bytes = site->live_bytes;
        site->peak_from_step = heap->step;
    }
    if (heap->live_bytes > heap->peak_bytes) {
        heap->peak_bytes = heap->live_bytes;
        heap->peak_step = heap->step;
    }
}

/* A count that has reached its limit stays there. */
static void count_in_filter(const void *address, int blocks)
{
    unsigned char *slot = accounts_slot(address);
    if (*slot < UCHAR_MAX)
        __atomic_store_n(slot, (unsigned char)(*slot + blocks), __ATOMIC_RELAXED);
}

static bool is_sampled(struct heap_block block)
{
    return block.bytes < accounts.heap->exact_bytes;
}

/* The bytes that it stands for. */
static uint64_t weight_of(struct heap_block block)
{
    return is_sampled(block) ? accounts.heap->exact_bytes << block.picked_twice : block.bytes;
}

static struct heap_block erase(void *address)
{
    struct table *table = &accounts.counted;
    struct table_entry *entry = table_probe(table, (uintptr_t)address);
    if (!entry->key)
        entry = table_probe(table = &accounts.uncounted, (uintptr_t)address);
    struct heap_block block = (union packed_block){.value = entry->value}.block;
    if (!block.bytes)
        return block;
    table_vacate(table, entry);
    count_in_filter(address, -1);
    if (block.is_counted)
        change(accounts.sites[block.site], -(int64_t)weight_of(block));
    return block;
}

static void count_allocation(struct heap_block block)
{
    struct heap_site_record *site = accounts.sites[block.site];
    uint64_t bytes = block.bytes, weight = weight_of(block);
    uint64_t sampled_bytes = is_sampled(block) ? weight : 0;
    site->allocated_bytes += weight;
    site->blocks += (weight + bytes / 2) / bytes;
    site->sampled_bytes += sampled_bytes;
    accounts.heap->sampled_bytes += sampled_bytes;
}

/* Puts a block in the table that fits it, and in the sums unless profiling is stopped. */
static bool file_block(uintptr_t address, struct heap_block block)
{
    struct heap_site_record *site = accounts.sites[block.site];
    /* A block that is put back has been counted, unless a reset came in between. */
    bool was_counted =
        block.is_counted && site->live_bytes + weight_of(block) <= site->allocated_bytes;
    block.is_counted = was_counted || !profiling_is_stopped;
    struct table_entry *entry =
        table_claim(block.is_counted ? &accounts.counted : &accounts.uncounted, address);
    if (!entry) {
        note_lack_of_memory();
        return false;
    }
    entry->value = (union packed_block){block}.value;
    if (block.is_counted && !was_counted)
        count_allocation(block);
    if (block.is_counted)
        change(site, (int64_t)weight_of(block));
    return true;
}

static void insert(void *address, struct heap_block block)
{
    /* The address's last block may have been freed unseen, through an allocator's own API. */
    erase(address);
    if (file_block((uintptr_t)address, block))
        count_in_filter(address, 1);
}

void accounts_add(void *address, const struct heap_origin *origin, size_t bytes, size_t weight)
{
    pthread_mutex_lock(&accounts.lock);
    uintptr_t found = find_or_add_site(origin);
    bool picked_twice = weight > max_u64(bytes, accounts.heap->exact_bytes);
    if (found)
        insert(address, (struct heap_block){bytes, picked_twice, found - 1, false});
    else
        note_lack_of_memory();
    pthread_mutex_unlock(&accounts.lock);
}

struct heap_block accounts_remove(void *address)
{
    pthread_mutex_lock(&accounts.lock);
    struct heap_block block = erase(address);
    pthread_mutex_unlock(&accounts.lock);
    return block;
}

void accounts_put_back(void *address, struct heap_block block)
{
    pthread_mutex_lock(&accounts.lock);
    insert(address, block);
    pthread_mutex_unlock(&accounts.lock);
}

/* Empties one of the two tables into the other. */
static void refile_blocks(struct table *table)
{
    for (size_t index = 0; index <= table->mask; index++) {
        struct heap_block block = (union packed_block){.value = table->entries[index].value}.block;
        block.is_counted = false;
        if (block.bytes)
            file_block(table->entries[index].key, block);
    }
    table_release(table);
}

void accounts_start(void)
{
    pthread_mutex_lock(&accounts.lock);
    refile_blocks(&accounts.uncounted);
    pthread_mutex_unlock(&accounts.lock);
}

void accounts_reset(void)
{
    pthread_mutex_lock(&accounts.lock);
    *accounts.heap = (struct heap_record){.exact_bytes = accounts.heap->exact_bytes};
    for (size_t number = 0; number < accounts.site_count; number++)
        memset(accounts.sites[number], 0, offsetof(struct heap_site_record, frame_count));
    refile_blocks(&accounts.counted);
    pthread_mutex_unlock(&accounts.lock);
}

const char *accounts_problem(void)
{
    return accounts.problem;
}
