/* The other sources' records as items, and the scan that puts what they have gained into the bins.
 * Each record notes how much of it is there already. Its owner may be writing it meanwhile. */
#ifndef MPIPROF_SOURCES_TIMELINE_ITEMS_H
#define MPIPROF_SOURCES_TIMELINE_ITEMS_H

#include "common/sources/timeline/bins.h"

/* ITEM_KIND_COUNT for records that are no items. */
enum item_kind item_kind_in(const struct block *block);

struct item {
    enum item_kind kind;
    void *record;
    uint32_t thread; /* of its block */
};

/* Of the measured time. That of a sample is in nanoseconds. */
struct item_figures item_figures_of(struct item item);

/* The same for all records that share a row; 0 for one that has no place on the timeline. */
uint64_t item_key_of(struct item item);

bool item_is_of_main_thread(struct item item);

/* Adds the item's bytes to the sums. */
void item_add_bytes(struct item item, const struct item_figures *figures,
                    uint64_t bytes[BYTE_KIND_COUNT]);

/* As the measured time begins anew. */
void item_restart(struct item item);

struct scan {
    struct bins *bins;
    uint64_t now_ticks;
    /* Since the last scan. They end when this one was due, as any later work would have made it. */
    struct stretch of_sites, of_samples;
    uint64_t bytes[BYTE_KIND_COUNT];
};

struct scan scan_begin(struct bins *bins, uint64_t now_ticks) CORE_SYMBOL(scan_begin);

/* `is_open` says that the item's time includes a call or visit that has lasted until now. */
void scan_item(struct scan *scan, struct item item, bool is_open) CORE_SYMBOL(scan_item);

void scan_end(struct scan *scan) CORE_SYMBOL(scan_end);

#endif
