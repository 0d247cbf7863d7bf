#include "report/symbols/entries.h"

#include "common/base/system_library.h"
#include "common/profile/registry.h"
#include "common/sources/samples/stacks.h"
#include "report/base/arena.h"
#include "report/base/figures.h"
#include "report/symbols/demangle.h"
#include "report/symbols/elf_files.h"
#include "report/symbols/imports.h"

#include <stdlib.h>

/* A frame whose caller is in another module. */
struct crossing {
    struct stack_row inner, outer;
    uint64_t slot;
    const char *name; /* of the function that `outer` called; NULL if that is unknown */
    uint64_t address; /* of that function in the module of `inner`, or 0 */
    bool is_chosen;   /* by the loader, so that the address is that of the code that chooses */
    bool has_frame;
};

struct crossings {
    struct crossing *items;
    size_t count;
    struct arena *arena;
};

static const struct module_row *module_of(const struct profile *profile, const char *module)
{
    return module ? profile_find(profile, ROWS_MODULES, &(struct module_row){.module = module})
                  : NULL;
}

static int by_slot(const void *left, const void *right)
{
    const struct crossing *a = left, *b = right;
    return (a->slot > b->slot) - (a->slot < b->slot);
}

static int by_name(const void *left, const void *right)
{
    return name_order(((const struct crossing *)left)->name,
                      ((const struct crossing *)right)->name);
}

static void name_slot(uint64_t slot, const char *name, void *context)
{
    struct crossings *calls = context;
    size_t at = first_not_before(&(struct crossing){.slot = slot}, calls->items, calls->count,
                                 sizeof *calls->items, by_slot);
    for (; slot && at < calls->count && calls->items[at].slot == slot; at++)
        calls->items[at].name = arena_copy_text(calls->arena, name);
}

static void name_calls(Elf *elf, struct crossings calls)
{
    for (struct crossing *call = calls.items; call < calls.items + calls.count; call++)
        call->slot = import_slot_of_call(elf, (uint64_t)call->outer.offset);
    qsort(calls.items, calls.count, sizeof *calls.items, by_slot);
    imports_list(elf, name_slot, &calls);
}

/* A name may have several versions. */
static void find_functions(Elf *elf, struct crossings calls)
{
    qsort(calls.items, calls.count, sizeof *calls.items, by_name);
    for (struct symbol_walk walk = {.elf = elf}; symbol_walk_next(&walk);) {
        const GElf_Sym *symbol = &walk.symbol;
        int type = GELF_ST_TYPE(symbol->st_info);
        if (walk.table.sh_type != SHT_DYNSYM || symbol->st_shndx == SHN_UNDEF ||
            (type != STT_FUNC && type != STT_GNU_IFUNC) || symbol->st_size == 0)
            continue;
        struct crossing key = {.name = symbol_walk_name(&walk)};
        for (size_t at = first_not_before(&key, calls.items, calls.count, sizeof key, by_name);
             at < calls.count && by_name(&key, &calls.items[at]) == 0; at++) {
            struct crossing *call = &calls.items[at];
            call->has_frame |= (uint64_t)call->inner.offset - symbol->st_value < symbol->st_size;
            if (!call->is_chosen)
                call->address = symbol->st_value;
            call->is_chosen |= type == STT_GNU_IFUNC;
        }
    }
}

static int by_outer_module(const void *left, const void *right)
{
    return name_order(((const struct crossing *)left)->outer.module,
                      ((const struct crossing *)right)->outer.module);
}

static int by_inner_module(const void *left, const void *right)
{
    return name_order(((const struct crossing *)left)->inner.module,
                      ((const struct crossing *)right)->inner.module);
}

/* Reads each module on one side of the crossings once. */
static void read_modules(const struct profile *profile, struct crossings all, bool is_inner,
                         void (*read)(Elf *, struct crossings))
{
    int (*order)(const void *, const void *) = is_inner ? by_inner_module : by_outer_module;
    qsort(all.items, all.count, sizeof *all.items, order);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        struct crossing *call = &all.items[first];
        bool any_named = false;
        for (; end < all.count && order(call, &all.items[end]) == 0; end++)
            any_named |= all.items[end].name != NULL;
        if (is_inner && !any_named)
            continue;
        struct elf_files files;
        elf_files_open(&files, module_of(profile, (is_inner ? call->inner : call->outer).module));
        if (files.code.elf)
            read(files.code.elf, (struct crossings){call, end - first, all.arena});
        elf_files_close(&files);
    }
}

static struct crossings list_crossings(const struct profile *profile, struct arena *arena)
{
    struct crossings all = {.arena = arena};
    FOR_EACH_ROW (stack_row, inner, profile, ROWS_STACKS) {
        const struct stack_row *outer = stack_find(profile, inner->caller);
        if (!outer || outer->module == inner->module || !module_of(profile, inner->module))
            continue;
        const struct module_row *module = module_of(profile, outer->module);
        if (module && !is_system_library(module->path))
            ARENA_APPEND(arena, all.items, all.count, (struct crossing){*inner, .outer = *outer});
    }
    return all;
}

/* `depths` has an item for each stack, which is 0 until it is known. */
static int depth_of(const struct profile *profile, const struct stack_row *row, int *depths)
{
    if (!row)
        return 0;
    int *depth = &depths[row - (const struct stack_row *)profile->sets[ROWS_STACKS].rows];
    if (!*depth) {
        *depth = STACK_DEPTH_LIMIT; /* for a stack that is among its own callers */
        *depth = 1 + depth_of(profile, stack_find(profile, row->caller), depths);
    }
    return *depth;
}

/* For an entry beside every frame. */
static bool stacks_have_room(const struct profile *profile, struct arena *arena)
{
    int *depths = arena_array(arena, profile->sets[ROWS_STACKS].count, sizeof *depths);
    FOR_EACH_ROW (stack_row, row, profile, ROWS_STACKS)
        if (!depths || depth_of(profile, row, depths) > STACK_DEPTH_LIMIT / 2)
            return false;
    return true;
}

static void add_entry(struct profile *profile, const struct crossing *call, struct profile *added)
{
    const char *module = call->inner.module;
    struct stack_row entry = {(int64_t)stack_id((uint64_t)call->outer.stack,
                                                hash_bytes(module, strlen(module)), call->address),
                              call->outer.stack, module, (int64_t)call->address};
    profile_add(added, ROWS_STACKS, &entry);
    char *name = call->is_chosen ? demangle(call->name) : NULL;
    if (name)
        profile_add(added, ROWS_LOCATIONS,
                    &(struct location_row){module, entry.offset, name, .line = UNKNOWN});
    free(name);
    ((struct stack_row *)stack_find(profile, call->inner.stack))->caller = entry.stack;
}

void entries_restore(struct profile *profile)
{
    struct arena arena = {0};
    struct crossings all = list_crossings(profile, &arena);
    if (all.count && stacks_have_room(profile, &arena)) {
        read_modules(profile, all, false, name_calls);
        read_modules(profile, all, true, find_functions);
    }
    struct profile added;
    profile_init(&added);
    for (size_t index = 0; index < all.count; index++)
        if (all.items[index].address && !all.items[index].has_frame)
            add_entry(profile, &all.items[index], &added);
    if (added.sets[ROWS_STACKS].count > 0 || added.out_of_memory)
        profile_merge(profile, &added);
    profile_release(&added);
    arena_release(&arena);
}
