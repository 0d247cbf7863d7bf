/* Turns addresses into places that are the same in every process: a module and an offset. */
#ifndef MPIPROF_CORE_MODULE_H
#define MPIPROF_CORE_MODULE_H

#include "common/core/code/image.h"
#include "common/profile/records.h"

enum { MOST_MODULES = 4096 };

/* The place of an address, with module 0 if no loaded module holds it. Slow: it walks the
 * loader's list. The process must have started. Keeps errno. */
struct place module_place_of(uintptr_t address) CORE_SYMBOL(module_place_of);

/* The path of a module that a place names. */
const char *module_path(uint32_t number) CORE_SYMBOL(module_path);

/* The number of a module that is a script, with no code in memory; 0 if there is no room. Only
 * inside surroundings_hold(). */
uint32_t module_of_script(const char *path);

bool module_is_script(uint32_t number) CORE_SYMBOL(module_is_script);

/* A script's lines have no addresses, by which sites are known. So from now on the address of each
 * of these places stands in for that place. */
void module_set_stand_ins(const struct place *places, size_t count);

/* The place that an address stands in for, or NULL. Async-signal-safe. */
const struct place *module_stand_in(uintptr_t address);

struct module_search {
    const struct module_record *record; /* NULL if the address is no module's code */
    struct image image;
    uintptr_t mapping_start, mapping_end; /* around the address; empty if nothing is mapped */
};

/* For the handler of a sample, which may not ask the loader. Slower still. Keeps errno. */
struct module_search module_search_mappings(uintptr_t address);

/* Lets modules be found before the process has started. Their records stay out of the state until
 * the second call, which is made inside surroundings_hold(). */
void modules_keep_private(void);
void modules_publish(void);

/* In the child of a fork that is to start afresh. */
void modules_forget(void);

#endif
